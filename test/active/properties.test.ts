// On random systems every engine and every split equals the reference, at every step.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { skinKey } from '../../src/active/model/random-choice.js';
import { RuleBook } from '../../src/active/model/rule-book.js';
import { Stepper } from '../../src/active/model/step.js';
import { configurationText, history, loadActive, tinyAgents } from '../support/active.js';
import { check } from '../support/properties.js';
import { activeJobs, crowdedJobs } from '../support/random-systems.js';
import { hasGpu, inProcess, write } from '../support/run.js';

const RUNS = Number(process.env.ACTIVE_RUNS ?? 1);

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

async function expectAlike(jobs, runs, variants) {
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

const ALL = ['contest', 'dissolution', 'division', 'evolution', 'long contest', 'move', 'sendIn', 'sendOut'];

const on =
  (backend, agents, more = {}) =>
  () => ({ backend, threads: 1, agents: tinyAgents(agents), ...more });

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

/** Around the largest count of a narrow entry, and of a bundle. */
const large = fc.oneof(
  fc.integer({ min: 1, max: 600 }),
  fc.integer({ min: 2 ** 13, max: 2 ** 17 }),
  fc.integer({ min: 2 ** 24, max: 2 ** 25 }),
);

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
