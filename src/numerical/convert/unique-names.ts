// Makes names unique in the whole file, as PeP and ENPSGPU need them to be.

export interface Named {
  /** From the shortest to the longest. */
  readonly candidates: readonly string[];
  /** True for a replica's name, which will have "_" and the id appended. */
  readonly isNumbered: boolean;
}

/** Each item gets its first candidate that no other has. `legal` mends a name that the format cannot take. */
export function uniqueNames(items: readonly Named[], legal: (name: string) => string): string[] {
  const lists = items.map(({ candidates }) => [...new Set(candidates.map(legal))]);
  const claims = new Map<string, number>();
  for (const name of lists.flat()) claims.set(name, (claims.get(name) ?? 0) + 1);
  // Names that would clash with another item's once "_" and an id are appended.
  const stems = new Set(
    items.flatMap(({ isNumbered }, rank) =>
      isNumbered ? [] : lists[rank].flatMap((name) => /^(.*)_\d+$/.exec(name)?.[1] ?? []),
    ),
  );
  const taken = new Set<string>();
  const lastTries = new Map<string, number>();
  return items.map(({ isNumbered }, rank) => {
    const isFree = (name: string): boolean => !taken.has(name) && !(isNumbered && stems.has(name));
    const longest = lists[rank][lists[rank].length - 1];
    let name =
      lists[rank].find((each) => claims.get(each) === 1 && isFree(each)) ??
      (isFree(longest) ? longest : undefined);
    while (name === undefined) {
      const tries = (lastTries.get(longest) ?? 1) + 1;
      lastTries.set(longest, tries);
      const next = `${longest}_no${tries}`;
      if (!claims.has(next) && isFree(next)) name = next;
    }
    taken.add(name);
    return name;
  });
}
