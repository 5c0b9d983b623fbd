// Objects in the order that people expect: by name, and then by the values of their indices.
import type { ActiveSystem } from './system.js';

type Names = Pick<ActiveSystem, 'objects'>;

function compareParts(a: readonly string[], b: readonly string[]): number {
  if (a[0] !== b[0]) return a[0] < b[0] ? -1 : 1;
  const differing = a.findIndex((part, rank) => rank < b.length && part !== b[rank]);
  return differing < 0 ? a.length - b.length : Number(a[differing]) - Number(b[differing]);
}

export function inNaturalOrder(some: Iterable<number>, { objects }: Names): number[] {
  return [...some]
    .map((object) => ({ object, parts: objects[object].split(/[{,}]/).filter(Boolean) }))
    .sort((a, b) => compareParts(a.parts, b.parts))
    .map(({ object }) => object);
}

export const sortedEntries = (multiset: ReadonlyMap<number, number>, names: Names): [number, number][] =>
  inNaturalOrder(multiset.keys(), names).map((object) => [object, multiset.get(object) ?? 0]);

export const byName = (multiset: ReadonlyMap<number, number>, names: Names): Map<string, number> =>
  new Map(sortedEntries(multiset, names).map(([object, count]) => [names.objects[object], count]));
