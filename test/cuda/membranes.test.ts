// Active membranes through CUDA, against the reference at every step.
import { expect, test } from 'vitest';
import { expectAlike, large, on } from '../support/alike.js';
import { activeJobs, crowdedJobs } from '../support/random-systems.js';

let turn = 0;

const variants = () => [on('reference', 1), on('gpu', 1 + (turn++ % 2), { gpuApi: 'cuda' })];

test('on random systems', async () => {
  expect(await expectAlike(activeJobs({ children: 600, steps: 4 }), 5, variants)).toContain('contest');
});

test('with counts that outgrow one word of an entry', async () => {
  expect(await expectAlike(activeJobs({ count: large, steps: 2 }), 3, variants)).toContain('division');
});

test('with long runs of like objects', async () => {
  expect(await expectAlike(crowdedJobs({ children: 40, steps: 5 }), 6, variants)).toContain('division');
});
