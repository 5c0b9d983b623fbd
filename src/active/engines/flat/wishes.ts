// The send-ins that the skin's objects allow in one step, as the kernels are given them.
import { firstServed, lotOf, type Key } from '../../model/random-choice.js';
import type { RuleBook } from '../../model/rule-book.js';
import { kindOf } from '../../model/system.js';
import { NONE, type Turn } from '../engine.js';
import { GIVEN, WISH } from './machine.js';

export function givenFor(
  { total, key }: Turn,
  cutoffs: ReadonlyMap<number, number>,
  book: RuleBook,
): Uint32Array {
  const wishes = [...cutoffs]
    .flatMap(([object, cutoff]) =>
      book.sendInsOf(object).map((rule) => [kindOf(book.rules[rule]), rule, cutoff]),
    )
    .sort((a, b) => a[WISH.kind] - b[WISH.kind] || a[WISH.rule] - b[WISH.rule]);
  const given = new Uint32Array(GIVEN.words + wishes.length * WISH.words);
  given.set(key ?? [], GIVEN.key);
  given[GIVEN.total] = total;
  given[GIVEN.firstServed] = firstServed(key, total);
  given[GIVEN.wishes] = wishes.length;
  given.set(wishes.flat(), GIVEN.words);
  return given;
}

export const wishAt = (wish: number): number => GIVEN.words + wish * WISH.words;

/** The wish that a membrane prefers to its own best rule, or -1. `rank` is its place in the order of service. */
export function grantedWish(given: Uint32Array, kind: number, best: number, rank: number, key?: Key): number {
  const count = given[GIVEN.wishes];
  let wish = 0;
  for (let end = count; wish < end;) {
    const middle = (wish + end) >> 1;
    if (given[wishAt(middle) + WISH.kind] < kind) wish = middle + 1;
    else end = middle;
  }
  let granted = -1;
  let lowest = best === NONE ? Infinity : lotOf(key, best);
  for (; wish < count && given[wishAt(wish) + WISH.kind] === kind; wish++) {
    if (rank >= given[wishAt(wish) + WISH.cutoff]) continue;
    const lot = lotOf(key, given[wishAt(wish) + WISH.rule]);
    if (lot < lowest) {
      granted = wish;
      lowest = lot;
    }
    if (!key) break;
  }
  return granted;
}
