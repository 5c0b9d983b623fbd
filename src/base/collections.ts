// Lists by key, and sets that merge.

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** A union-find. Each member names another of its set, or itself. The lowest leads a merged set. */
export class DisjointSets {
  constructor(private readonly leaders: Uint32Array) {}

  leaderOf(member: number): number {
    const { leaders } = this;
    let leader = member;
    while (leaders[leader] !== leader) leader = leaders[leader] = leaders[leaders[leader]];
    return leader;
  }

  merge(a: number, b: number): void {
    const [first, second] = [this.leaderOf(a), this.leaderOf(b)];
    this.leaders[Math.max(first, second)] = Math.min(first, second);
  }
}
