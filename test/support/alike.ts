// Compares engines for active membranes with a plain stepping of the whole tree, at every step.
import fc from 'fast-check';
import { expect } from 'vitest';
import { skinKey } from '../../src/active/model/random-choice.js';
import { RuleBook } from '../../src/active/model/rule-book.js';
import { Stepper } from '../../src/active/model/step.js';
import { configurationText, history, tinyAgents } from './active.js';
import { check } from './properties.js';

export const RUNS = Number(process.env.ACTIVE_RUNS ?? 1);

/** The whole tree in one place: no agents, and no contest to settle. */
function wholeHistory({ system, choice, seed, steps }, seen) {
  const stepper = new Stepper(new RuleBook(system.rules), {
    onSelection: (_, applied) => applied.forEach(([rule]) => seen.add(system.rules[rule].type)),
  });
  let skin = stepper.copy(system.skin);
  const gains = new Map();
  const configurations = [configurationText(skin, gains, system)];
  for (let step = 1; step <= steps && stepper.isLive(skin); step++) {
    [skin] = stepper.step(skin, { gains }, choice === 'random' ? skinKey(seed, step) : undefined);
    configurations.push(configurationText(skin, gains, system));
  }
  return configurations;
}

export async function expectAlike(jobs, runs, variants) {
  const seen = new Set();
  await check(jobs, RUNS * runs, async (job) => {
    const expected = wholeHistory(job, seen);
    const results = [];
    for (const variant of variants()) results.push(await history(job, variant()));
    for (const { configurations, digest, time, steps, membranes } of results) {
      expect(configurations).toEqual(expected);
      expect([digest, membranes]).toEqual([results[0].digest, expected.at(-1).split('[').length - 1]);
      if (time.rounds > steps) seen.add('contest');
      if (time.rounds > 2 * steps) seen.add('long contest');
      if (time.moves.count > 0) seen.add('move');
    }
  });
  return [...seen].sort();
}

export const on =
  (backend, agents, more = {}) =>
  () => ({ backend, threads: 1, agents: tinyAgents(agents), ...more });

/** Around the largest count of a narrow entry, and of a bundle. */
export const large = fc.oneof(
  fc.integer({ min: 1, max: 600 }),
  fc.integer({ min: 2 ** 13, max: 2 ** 17 }),
  fc.integer({ min: 2 ** 24, max: 2 ** 25 }),
);
