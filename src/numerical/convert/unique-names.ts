// Names that are each the only one of their file, as PeP and ENPSGPU need them.

export interface Named {
  /** From the shortest to the longest. */
  readonly candidates: readonly string[];
  /** It is a replica's, and will have "_" and the id after it. */
  readonly isNumbered: boolean;
}

/** Each gets its first candidate that no other has. `legal` mends a name that the format cannot take. */
export function uniqueNames(items: readonly Named[], legal: (name: string) => string): string[] {
  const lists = items.map(({ candidates }) => [...new Set(candidates.map(legal))]);
  const claims = new Map<string, number>();
  for (const name of lists.flat()) claims.set(name, (claims.get(name) ?? 0) + 1);
  // What a number after it would turn into another's name.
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
