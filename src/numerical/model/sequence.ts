// A list whose items may be made as they are read, so that a large model's are never all in memory.

export interface Sequence<Item> extends Iterable<Item> {
  readonly length: number;
}

export const mapped = <From, To>(
  items: Sequence<From>,
  change: (item: From, rank: number) => To,
): Sequence<To> => ({
  length: items.length,
  *[Symbol.iterator]() {
    let rank = 0;
    for (const item of items) yield change(item, rank++);
  },
});

export const joined = <Item>(first: Sequence<Item>, second: Sequence<Item>): Sequence<Item> => ({
  length: first.length + second.length,
  *[Symbol.iterator]() {
    yield* first;
    yield* second;
  },
});
