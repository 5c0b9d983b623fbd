// Runs with forces meet the faults of test/simulation, and end as if undisturbed.
import { expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { outcomeOf, trial } from '../simulation/trial.js';
import { probed } from '../support/forces.js';
import { scratchFolder } from '../support/run.js';

const RUNS = Number(process.env.FORCE_RUNS ?? 1);

test.each([
  ['directly', 40, 40],
  ['by a tree', 2100, 24],
])('summed %s', async (_, sources, seeds) => {
  const job = await loadJob(probed({ sources }), {}, () => undefined);
  const [undisturbed, events] = [(await outcomeOf(job, scratchFolder())).outcome, new Set()];
  for (let seed = 1; seed <= seeds * RUNS; seed++) {
    const { outcome, log } = await trial(seed, [job]);
    expect(JSON.parse(outcome), `seed ${seed}`).toEqual(JSON.parse(undisturbed));
    for (const event of log) events.add(event);
  }
  expect([...events]).toEqual(expect.arrayContaining(['fatal in round', 'resume', 'move']));
});
