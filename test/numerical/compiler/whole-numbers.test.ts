// Arithmetic on id, step and count, the keys of draws, and whole exponents.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../../bench/runs.js';
import { systemClock } from '../../../src/base/timing/clock.js';
import { PhaseTimer } from '../../../src/base/timing/phases.js';
import { compile } from '../../../src/numerical/compiler/compile.js';
import { openCpuTables } from '../../../src/numerical/engines/cpu/cpu-tables.js';
import { NUMERICAL_ENGINES } from '../../../src/numerical/engines/open.js';
import { openTablePartition } from '../../../src/numerical/engines/tables/table-engine.js';
import { hasGpu, refusal, run, yaml } from '../../support/run.js';

const COUNT = 4_000_000_001;

const OPENERS = {
  reference: NUMERICAL_ENGINES.reference,
  cpu: NUMERICAL_ENGINES.cpu,
  tables: (setup) => openTablePartition(setup, (shards) => openCpuTables(setup, shards)),
  ...(hasGpu && { gpu: NUMERICAL_ENGINES.gpu }),
};

async function planOf(formulas, precision) {
  const [variables, inputs] = [() => 0, (text) => text].map((valueOf) =>
    Object.fromEntries(formulas.map((text, rank) => [`v${rank}`, valueOf(text)])),
  );
  const path = yaml(JSON.stringify({ steps: 1, populations: { p: { count: COUNT, variables, inputs } } }));
  return compile((await loadJob(path, {}, () => undefined)).swarm, precision).agents;
}

/** Steps one block of a huge population, and gives [formula][replica]. */
async function valuesIn(block, steps, formulas, engine, precision = 'f32') {
  const range = { first: block, end: block + 1 };
  const setup = { plan: await planOf(formulas, precision), ranges: [range], agentsOnHost: 1, threads: 1 };
  const partition = await OPENERS[engine](setup, new PhaseTimer(systemClock));
  const found = [];
  for (const firstStep of steps) {
    await partition.run(
      [{ population: 0, task: 'step', firstStep, steps: 1, givenOffset: 0 }],
      new Float64Array(0),
    );
    const values = await partition.read(0, range, formulas.length);
    found.push(formulas.map((_, rank) => [...values.subarray(256 * rank, 256 * (rank + 1))]));
  }
  partition.close();
  return found;
}

const floorDivision = (a, b) => a / b - BigInt(a % b !== 0n && a < 0n !== b < 0n);

/** Each is its text, and its value on big integers. */
const FORMS = [
  [(a, b) => `(${a} + ${b})`, (a, b) => a + b],
  [(a, b) => `(${a} - ${b})`, (a, b) => a - b],
  [(a, b) => `(${a} * ${b})`, (a, b) => a * b],
  [(a, b) => `(${a} % ${b})`, (a, b) => a - b * floorDivision(a, b)],
  [(a, b) => `floor(${a} / ${b})`, floorDivision],
  [(a, b) => `ceil(${a} / ${b})`, (a, b) => -floorDivision(-a, b)],
  [(a, b) => `(${a} * ${b} / ${b})`, (a, b) => (a * b) / b],
  [(a, b) => `min(${a}, ${b})`, (a, b) => (a < b ? a : b)],
  [(a, b) => `max(${a}, -${b})`, (a, b) => (a > -b ? a : -b)],
  [(a, b) => `abs(${a} - ${b})`, (a, b) => (a < b ? b - a : a - b)],
  [(a, b) => `if(${a} < ${b}, ${a}, ${b} + id)`, (a, b, { id }) => (a < b ? a : b + id)],
  [(a, b) => `(id + (${a} >= ${b}))`, (a, b, { id }) => id + BigInt(a >= b)],
  [(a, b) => `((${a} % 70001) ^ 2 - ${b})`, (a, b) => (a - 70001n * floorDivision(a, 70001n)) ** 2n - b],
];

const counters = fc.constantFrom('id', 'step', 'count(p)');
const constants = fc.oneof(
  fc.constantFrom(1, 2, 3, -7, 1000, 16777217, 2654435761, -5e9, 999999999989),
  fc.integer(),
);
const above = (inner) =>
  fc.oneof(
    fc.tuple(fc.constantFrom(...FORMS), inner, fc.oneof(inner, constants)),
    fc.tuple(fc.constantFrom(...FORMS.slice(0, 6)), constants, inner),
  );
const trees = fc.oneof(above(counters), above(fc.oneof(counters, above(counters))));

const textOf = (tree) => (Array.isArray(tree) ? tree[0][0](textOf(tree[1]), textOf(tree[2])) : `(${tree})`);

/** Throws after a division by 0, and where a part is too large to be promised. */
function exactValue(tree, known) {
  if (!Array.isArray(tree)) return known[tree] ?? BigInt(tree);
  const [a, b] = [exactValue(tree[1], known), exactValue(tree[2], known)];
  const value = tree[0][1](a, b, known);
  const parts = [value, tree[0] === FORMS[6] ? a * b : 0n];
  if (parts.some((part) => Math.abs(Number(part)) >= 2 ** 53)) throw new RangeError();
  return value;
}

describe.each(Object.keys(OPENERS))('on %s', (engine) => {
  test('a comparison or a sign of id keeps the constants beside it whole', async () => {
    const formulas = [
      '((id > 1) + 16777217) % 2',
      '((id > 1 and id < 3) + 16777217) % 2',
      '(if(id > 1, 16777217, 16777218) + id) % 2',
      '(sign(id) * 16777217 + id) % 2',
    ];
    const [found] = await valuesIn(0, [1], formulas, engine);
    expect(found.map((values) => values.slice(0, 4).join(''))).toEqual(['1100', '1101', '0110', '0010']);
  });

  test.each(['id > 1', 'v0 + id > 1.5'])('a key that is chosen by %s is not rounded', async (condition) => {
    const drawsOf = async (key) =>
      (await valuesIn(0, [1], [`uniform(0, 1, ${key})`], engine))[0][0].slice(1, 3);
    expect(await drawsOf(`if(${condition}, 20240101, 20240100)`)).toEqual([
      (await drawsOf('20240100'))[0],
      (await drawsOf('20240101'))[1],
    ]);
  });

  test('random formulas of id, step and count are exact in f32', () => {
    const [steps, isSlow] = [[3, 2 ** 24 + 1, 2 ** 32 - 1], engine === 'gpu'];
    const chosen = fc.sample(trees, {
      seed: 12,
      numRuns: Number(process.env.WHOLE_RUNS ?? (isSlow ? 10 : 60)),
    });
    // The rest shows the lowest bits, which f32 would not hold.
    const formulas = chosen.flatMap((tree) => [textOf(tree), `${textOf(tree)} % 4099`]);
    return Promise.all(
      (isSlow ? [2 ** 16] : [0, 2 ** 16, 15_624_999]).map(async (block) => {
        const found = await valuesIn(block, steps, formulas, engine);
        let checked = 0;
        for (const [turn, step] of steps.entries()) {
          for (const [rank, tree] of chosen.entries()) {
            for (let lane = 0; lane < 256; lane += 15) {
              const known = { id: BigInt(256 * block + lane), step: BigInt(step), 'count(p)': BigInt(COUNT) };
              let exact;
              try {
                exact = exactValue(tree, known);
              } catch {
                continue;
              }
              const [value, rest] = [found[turn][2 * rank][lane], found[turn][2 * rank + 1][lane]];
              const isRight =
                rest === Number(exact - 4099n * floorDivision(exact, 4099n)) &&
                Math.abs(value - Number(exact)) <= Math.abs(Number(exact)) / 2 ** 23;
              if (!isRight)
                expect.fail(`${textOf(tree)} is ${exact} at ${known.id}, ${step}: ${value}, ${rest}`);
              checked++;
            }
          }
        }
        expect(checked).toBeGreaterThan(20 * chosen.length);
      }),
    );
  });

  test('ids and steps past 2^24 are told apart, and what is past exactness is still near', async () => {
    const formulas = [
      '(id + 1) % 2',
      'id == 16777220',
      'id == v0 * 0 + 16777220',
      'step > 16777216',
      'id * step * count(p)',
      'id % (step - step)',
      '1 / (id * (step - step - 1) * 0)',
    ];
    const [[odd, one, asReal, late, huge, undefinedRest, signed]] = await valuesIn(
      2 ** 16,
      [2 ** 24 + 1],
      formulas,
      engine,
    );
    expect(odd.slice(0, 4)).toEqual([1, 0, 1, 0]);
    for (const found of [one, asReal]) expect(found.slice(0, 7)).toEqual([0, 0, 0, 0, 1, 0, 0]);
    expect([late[0], undefinedRest[0], signed[0]]).toEqual([1, NaN, -Infinity]);
    expect(huge[0] / (2 ** 48 * COUNT)).toBeCloseTo(1, 5);
  });

  test('any whole key has draws of its own, and any other gives NaN', async () => {
    const keys = [
      'id - 3',
      '5e9 + id',
      '2 ^ 53 - id',
      'id - 2 ^ 53',
      'id % 256 * 2 ^ 32',
      '(v0 * 0 + 1e3) * 1e9 + id',
    ];
    const formulas = [...keys, 'v0 * 0 + id / 4', '(v0 * 0 + 2) ^ 60'].map((key) => `uniform(0, 1, ${key})`);
    const [draws] = await valuesIn(0, [1], formulas, engine);
    for (const own of draws.slice(0, keys.length))
      expect(new Set(own.filter(Number.isFinite)).size).toBe(256);
    expect(draws.at(-2).slice(0, 5).map(Number.isNaN)).toEqual([false, true, true, true, false]);
    expect(draws.at(-1)[0]).toBeNaN();
    // A draw in f32 is the first 24 bits of that in f64.
    const [long] = await valuesIn(0, [1], formulas, engine === 'gpu' ? 'reference' : engine, 'f64');
    expect(draws).toEqual(long.map((own) => own.map((draw) => Math.floor(draw * 2 ** 24) / 2 ** 24)));
  });
});

test('formulas that f32 holds exactly cost no more than the plain operations', async () => {
  const path = yaml(
    'steps: 1\npopulations: { p: { count: 1000, variables: { x: 0 }, inputs: { x: "(id + 1) * 3 - 2" } } }',
  );
  const { swarm } = await loadJob(path, {}, () => undefined);
  expect(compile(swarm, 'f32').agents.populations[0].step.codes).toHaveLength(8);
});

const drawing = (key) => yaml(`steps: 0\npopulations:\n  p:\n    count: 4\n    variables:\n      x: ${key}`);

test('keys below 2^32 have the draws that they always had', async () => {
  expect((await run(drawing('uniform(0, 1, 4294967292 + id)'))).state.p['p.x']).toEqual([
    0.14338443871869655, 0.8501030412269838, 0.41385409430569886, 0.26918784223859427,
  ]);
});

test('a key that is seen not to be whole is refused, unless an if may pass it over', async () => {
  expect(await refusal(drawing('uniform(0, 1, id / 4)'))).toMatch(
    /^s.yaml:6:\d+: the third argument of a draw must be a whole number .* is 0.25 in replica 1\n[^]*floor\(id \/ 4\)/,
  );
  expect(await refusal(drawing('normal(0, 1, 1e16)'))).toContain(
    'up to 2^53 in size, and is 10000000000000000\n',
  );
  const { state } = await run(drawing('if(id % 2 == 0, uniform(1, 2, id / 2), 0)'));
  expect(state.p['p.x'].map(Math.floor)).toEqual([1, 0, 1, 0]);
});

test.each(['reference', 'cpu'])('a large whole exponent is as accurate as any on %s', async (backend) => {
  const path = yaml(`steps: 0
precision: f32
populations: { p: { count: 1, variables: { x: 1.0001, n: 100000, a: x ^ 100000, b: x ^ n, c: (-x) ^ -1001, d: x ^ 3 } } }`);
  const x = Math.fround(1.0001);
  expect((await run(path, { backend })).state.p).toMatchObject({
    'p.a': [Math.fround(x ** 100000)],
    'p.b': [Math.fround(x ** 100000)],
    'p.c': [Math.fround((-x) ** -1001)],
    'p.d': [Math.fround(x * Math.fround(x * x))],
  });
});
