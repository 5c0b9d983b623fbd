// On random systems every engine and every split equals the reference, at every step.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { history, loadActive } from '../support/active.js';
import { expectAlike, large, on, RUNS } from '../support/alike.js';
import { check } from '../support/properties.js';
import { activeJobs, crowdedJobs } from '../support/random-systems.js';
import { hasGpu, inProcess, write } from '../support/run.js';

const ALL = ['contest', 'dissolution', 'division', 'evolution', 'long contest', 'move', 'sendIn', 'sendOut'];

test('the reference on any split, at any depth', async () => {
  const variants = () => [on('reference', 1), on('reference', 2, { codec: 'json' }), on('reference', 5)];
  expect(await expectAlike(activeJobs({ depth: 3, steps: 4, children: 7 }), 60, variants)).toEqual(ALL);
});

test('the cpu engine', async () => {
  const variants = () => [
    on('reference', 1),
    on('cpu', 1),
    on('cpu', 3),
    () => ({ backend: 'cpu', codec: 'msgpack' }),
  ];
  expect(await expectAlike(activeJobs(), 100, variants)).toEqual(ALL);
});

test('the cpu engine, with counts that outgrow one word of an entry', async () => {
  const variants = () => [on('reference', 1), on('cpu', 2)];
  expect(await expectAlike(activeJobs({ count: large, steps: 2 }), 40, variants)).toContain('division');
});

test('the cpu engine on threads', async () => {
  const variants = () => [on('cpu', 1, { threads: 3 })];
  expect(await expectAlike(activeJobs({ children: 400, steps: 4 }), 4, variants)).toContain('contest');
});

test.skipIf(!hasGpu)('the gpu engine', async () => {
  let turn = 0;
  const variants = () => [on('reference', 1), on('gpu', 1 + (turn++ % 2))];
  expect(await expectAlike(activeJobs({ children: 600, steps: 4 }), 5, variants)).toContain('contest');
  expect(await expectAlike(activeJobs({ count: large, steps: 2 }), 3, variants)).toContain('division');
});

test('the fast engines, on membranes with long runs of like objects', async () => {
  const variants = () => [on('reference', 1), on('cpu', 1), ...(hasGpu ? [on('gpu', 1)] : [])];
  expect(await expectAlike(crowdedJobs({ children: 40, steps: 5 }), 6, variants)).toContain('division');
});

test('the recognizer agrees with brute force on random formulas', async () => {
  const example = readFileSync('examples/sat.pli', 'utf8');
  const formulas = fc.integer({ min: 1, max: 6 }).chain((n) => {
    const literal = fc
      .tuple(fc.integer({ min: 1, max: n }), fc.constantFrom(1, -1))
      .map(([i, sign]) => i * sign);
    return fc.tuple(
      fc.constant(n),
      fc.array(fc.tuple(literal, literal, literal), { maxLength: 24, size: 'max' }),
    );
  });
  const answers = new Set();
  await check(fc.noBias(formulas), 25 * RUNS, async ([n, clauses]) => {
    const literals = clauses.flatMap((clause, c) =>
      clause.map((l, k) => `literal{${c + 1},${k + 1}} = ${l};`),
    );
    const text = example.replace(
      /^n = [^]*?\n\n/m,
      `n = ${n}; m = ${clauses.length}; ${literals.join(' ')}\n`,
    );
    const job = await loadActive(write({ 'sat.pli': text }), { choice: n % 2 ? 'first' : 'random' });
    const { environment, membranes, ended } = await history(job, {
      backend: 'cpu',
      agents: inProcess(2),
      watch: undefined,
    });

    const models = [...Array(2 ** n).keys()].filter((bits) =>
      clauses.every((clause) => clause.some((l) => ((bits >> (Math.abs(l) - 1)) & 1) === (l > 0 ? 1 : 0))),
    );
    expect([[...environment], membranes - 1, ended]).toEqual([
      [[models.length > 0 ? 'Yes' : 'No', 1]],
      models.length,
      'halted',
    ]);
    answers.add(models.length > 0);
  });
  expect(answers.size).toBe(2);
});
