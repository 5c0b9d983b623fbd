// `npm run test:faults` runs 10,000 seeds. SEED=n runs one, and prints its story.
import { beforeAll, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { foraging, loadActive } from '../support/active.js';
import { scratchFolder } from '../support/run.js';
import { coupled, folded, independent, roaming, sensing } from '../support/small-swarms.js';
import { FATAL_FAULTS, LINK_FAULTS, PASSING_FAULTS } from './agents.js';
import { outcomeOf, trial } from './trial.js';

const BATCH = 100;
const SEEDS = import.meta.env.MODE === 'long' ? 10_000 : 300;
const only = process.env.SEED && Number(process.env.SEED);

const [jobs, undisturbed, batches] = [[], [], new Map()];

beforeAll(async () => {
  for (const make of [
    coupled,
    independent,
    folded,
    sensing,
    () => sensing({ isCoupled: true }),
    roaming,
    () => roaming({ isCoupled: true }),
  ]) {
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

/** A batch is run once, by whichever test needs it first. */
async function eventsOfBatch(first) {
  if (batches.has(first)) return batches.get(first);
  const events = new Set();
  for (let seed = first; seed < first + BATCH; seed++)
    for (const event of await expectUndisturbed(seed)) if (!/^\d/.test(event)) events.add(event);
  return batches.set(first, events).get(first);
}

test.runIf(only)('one seed', async () => console.log((await expectUndisturbed(only)).join('\n')));

test.skipIf(only).each(Array.from({ length: SEEDS / BATCH }, (_, batch) => 1 + batch * BATCH))(
  `${BATCH} runs with faults, from seed %i on, end as if undisturbed`,
  async (first) => expect((await eventsOfBatch(first)).size).toBeGreaterThan(0),
);

test.skipIf(only)('the first 300 runs meet every fault, and lose agents in every part of a run', async () => {
  const seen = new Set([
    ...(await eventsOfBatch(1)),
    ...(await eventsOfBatch(1 + BATCH)),
    ...(await eventsOfBatch(1 + 2 * BATCH)),
  ]);
  const parts = ['round', 'load', 'read', 'write', 'stage', 'settle', 'summarize', 'recovery'];
  parts.push(
    ...['links', 'wants', 'listen', 'expect', 'connect', 'route'],
    ...['leaving', 'bearing', 'populate', 'addRows', 'readRows', 'writeRows', 'sample', 'regions', 'survey'],
    ...['gather', 'gatherRows'],
    'step',
    'claim',
    ...['load', 'read', 'insert', 'keep', 'hash'].map((verb) => `${verb}Membranes`),
  );
  const expected = [
    ...FATAL_FAULTS,
    ...PASSING_FAULTS,
    ...LINK_FAULTS,
    ...['halo', 'migration', 'births'].map((kind) => `link fault in ${kind}`),
    'link made anew',
    'dropped for its link',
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
