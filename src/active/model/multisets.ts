// Counts objects, and throws where a count would no longer be exact.
import { OverflowError } from '../../base/errors.js';
import type { Multiset } from './system.js';

export const none = (): Multiset => new Map();

export function add(to: Multiset, object: number, count: number): void {
  const sum = (to.get(object) ?? 0) + count;
  // Rounding never brings a larger number back to this one.
  if (sum > Number.MAX_SAFE_INTEGER) throw new OverflowError(object, Number.MAX_SAFE_INTEGER);
  if (sum === 0) to.delete(object);
  else to.set(object, sum);
}

export function addAll(to: Multiset, counts: Iterable<readonly [number, number]>, times = 1): void {
  for (const [object, count] of counts) add(to, object, count * times);
}

/** Where a send-in or another rule gets its one object. */
export interface Stock {
  has(object: number): boolean;
  take(object: number): void;
}

export const stockOf = (objects: Multiset): Stock => ({
  has: (object) => objects.has(object),
  take: (object) => add(objects, object, -1),
});

/** A multiset on the wire. */
export interface Counts {
  readonly keys: Uint32Array;
  readonly counts: Float64Array;
}

export const countsOf = (multiset: ReadonlyMap<number, number>): Counts => ({
  keys: Uint32Array.from(multiset.keys()),
  counts: Float64Array.from(multiset.values()),
});

export const multisetOf = ({ keys, counts }: Counts): Multiset =>
  new Map(Array.from(keys, (key, rank) => [key, counts[rank]]));
