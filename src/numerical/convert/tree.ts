// The tree of a part's membranes.

/** Groups items by their membrane. */
export const groupedBy = <Item>(
  items: readonly Item[],
  count: number,
  homeOf: (item: Item) => number,
): Item[][] => {
  const groups = Array.from({ length: count }, (): Item[] => []);
  for (const item of items) groups[homeOf(item)]?.push(item);
  return groups;
};

/** Yields each membrane in file order, once where it starts and once where it ends. */
export function* walk(children: readonly (readonly number[])[]): Generator<[home: number, isEnd: boolean]> {
  const stack: [number, boolean][] = [[0, false]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    yield next;
    if (next[1]) continue;
    stack.push([next[0], true]);
    for (const child of children[next[0]].toReversed()) stack.push([child, false]);
  }
}
