// Lists by key, sets that merge, and arrays of numbers.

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

export type Numbers = Uint32Array | Float32Array | Float64Array;

export function concatenated<Whole extends Numbers>(
  Kind: new (length: number) => Whole,
  parts: readonly ArrayLike<number>[],
): Whole {
  const all = new Kind(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
  return all;
}

/** The numbers at these ranks. A typed array's own `map` is several times slower. */
export function takenFrom(numbers: Uint32Array, ranks: Uint32Array): Uint32Array {
  const taken = new Uint32Array(ranks.length);
  for (let at = 0; at < ranks.length; at++) taken[at] = numbers[ranks[at]];
  return taken;
}

/** The whole numbers from `first` up to, but not including, `end`. */
export function counting(first: number, end: number): Uint32Array<ArrayBuffer> {
  const numbers = new Uint32Array(end - first);
  for (let rank = 0; rank < numbers.length; rank++) numbers[rank] = first + rank;
  return numbers;
}

export function highestOf(numbers: Uint32Array): number {
  let highest = 0;
  for (let rank = 0; rank < numbers.length; rank++) if (numbers[rank] > highest) highest = numbers[rank];
  return highest;
}

/** Whether each is one more than the last. */
export function isCounting(numbers: Uint32Array): boolean {
  for (let rank = 1; rank < numbers.length; rank++) if (numbers[rank] !== numbers[rank - 1] + 1) return false;
  return true;
}
