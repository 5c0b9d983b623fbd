// The send-ins that the skin's objects allow in one step, as the kernels are given them.
import { firstServed, priorityOf, type Key } from '../../model/random-choice.js';
import type { RuleBook } from '../../model/rule-book.js';
import { kindOf } from '../../model/system.js';
import { NONE, type Turn } from '../engine.js';
import { GIVEN, SEND_IN } from './machine.js';

export function givenFor(
  { total, key }: Turn,
  cutoffs: ReadonlyMap<number, number>,
  book: RuleBook,
): Uint32Array {
  const sendIns = [...cutoffs]
    .flatMap(([object, cutoff]) =>
      book.sendInsOf(object).map((rule) => [kindOf(book.rules[rule]), rule, cutoff]),
    )
    .sort((a, b) => a[SEND_IN.kind] - b[SEND_IN.kind] || a[SEND_IN.rule] - b[SEND_IN.rule]);
  const given = new Uint32Array(GIVEN.words + sendIns.length * SEND_IN.words);
  given.set(key ?? [], GIVEN.key);
  given[GIVEN.total] = total;
  given[GIVEN.firstServed] = firstServed(key, total);
  given[GIVEN.sendIns] = sendIns.length;
  given.set(sendIns.flat(), GIVEN.words);
  return given;
}

export const sendInAt = (sendIn: number): number => GIVEN.words + sendIn * SEND_IN.words;

/** The send-in that a membrane prefers to its own best rule, or -1. `rank` is its place in the order of service. */
export function chosenSendIn(
  given: Uint32Array,
  kind: number,
  best: number,
  rank: number,
  key?: Key,
): number {
  const count = given[GIVEN.sendIns];
  let sendIn = 0;
  for (let end = count; sendIn < end;) {
    const middle = (sendIn + end) >> 1;
    if (given[sendInAt(middle) + SEND_IN.kind] < kind) sendIn = middle + 1;
    else end = middle;
  }
  let chosen = -1;
  let lowest = best === NONE ? Infinity : priorityOf(key, best);
  for (; sendIn < count && given[sendInAt(sendIn) + SEND_IN.kind] === kind; sendIn++) {
    if (rank >= given[sendInAt(sendIn) + SEND_IN.cutoff]) continue;
    const priority = priorityOf(key, given[sendInAt(sendIn) + SEND_IN.rule]);
    if (priority < lowest) {
      chosen = sendIn;
      lowest = priority;
    }
    if (!key) break;
  }
  return chosen;
}
