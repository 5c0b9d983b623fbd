// `npm run test:faults` runs 10,000 seeds. SEED=n runs one, and prints its story.
import { beforeAll, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { foraging, loadActive } from '../support/active.js';
import { scratchFolder } from '../support/run.js';
import { coupled, folded, independent } from '../support/small-swarms.js';
import { FATAL_FAULTS, PASSING_FAULTS } from './agents.js';
import { outcomeOf, trial } from './trial.js';

const BATCH = 100;
const SEEDS = import.meta.env.MODE === 'long' ? 10_000 : 200;
const only = process.env.SEED && Number(process.env.SEED);

const [jobs, undisturbed, seen] = [[], [], new Set()];

beforeAll(async () => {
  for (const make of [coupled, independent, folded]) {
    jobs.push(await loadJob(make(), {}, () => undefined));
  }
  for (const choice of ['first', 'random']) jobs.push(await loadActive(foraging(), { choice, steps: 24 }));
  for (const job of jobs) undisturbed.push((await outcomeOf(job, scratchFolder())).outcome);
});

async function expectUndisturbed(seed) {
  const { which, outcome, log } = await trial(seed, jobs).catch((cause) => {
    throw new Error(`seed ${seed} failed`, { cause });
  });
  if (outcome !== undisturbed[which])
    expect(JSON.parse(outcome), `seed ${seed}`).toEqual(JSON.parse(undisturbed[which]));
  return log;
}

test.runIf(only)('one seed', async () => console.log((await expectUndisturbed(only)).join('\n')));

test.skipIf(only).each(Array.from({ length: SEEDS / BATCH }, (_, batch) => 1 + batch * BATCH))(
  `${BATCH} runs with faults, from seed %i on, end as if undisturbed`,
  async (first) => {
    for (let seed = first; seed < first + BATCH; seed++)
      for (const event of await expectUndisturbed(seed)) if (!/^\d/.test(event)) seen.add(event);
  },
);

test.skipIf(only)('those runs met every fault, and lost agents in every part of a run', () => {
  const parts = ['round', 'load', 'read', 'write', 'stage', 'settle', 'summarize', 'recovery'];
  parts.push(
    'step',
    'claim',
    ...['load', 'read', 'insert', 'keep', 'hash'].map((verb) => `${verb}Membranes`),
  );
  const expected = [
    ...FATAL_FAULTS,
    ...PASSING_FAULTS,
    ...parts.map((part) => `fatal in ${part}`),
    'crash',
    'interrupt',
    'resume',
    'damage',
    'move',
  ];
  expect(expected.filter((event) => !seen.has(event))).toEqual([]);
});

test.skipIf(only)('a seed repeats its story, to the moment', async () => {
  for (const seed of [1, 2, 3]) expect(await expectUndisturbed(seed)).toEqual(await expectUndisturbed(seed));
});
