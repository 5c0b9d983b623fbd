import { describe, expect, test } from 'vitest';
import { MAX_NESTING } from '../../../src/numerical/model/limits.js';
import { hasGpu, inProcess, run, stoppedClock, xml, yaml } from '../../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../../support/xml.js';

const scenario = (object, options) => run(yaml(JSON.stringify({ steps: 1, ...object })), options);
const population = async (section, options) =>
  (await scenario({ populations: { p: section } }, options)).state.p;
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

test.each([
  ['1 + 2 * 3 - 4 / 8', 6.5],
  ['2 ^ 3 ^ 2', 512],
  ['-x ^ 2', -4],
  ['x ^ -2', 0.25],
  ['x ^ 3', -8],
  ['x ^ x', 0.25],
  ['x % 3', 1],
  ['5 % x', -1],
  ['5.5 % 0.1', 5.5 % 0.1],
  ['1e-3 * 1_000', 1],
  ['not x < 0 or 1 and 0', 0],
  ['(x < 0) + (x <= -2) + (x > 0) + (x >= 0) + (x == -2) + (x != -2)', 3],
  ['if(x > 0, log(x), 7)', 7],
  ['if(nan, 1, 2)', 2],
  ['not nan', 1],
  ['(nan < 1) + (nan >= 1) + (nan == nan) + 10 * (nan != nan)', 10],
  ['min(1, nan)', NaN],
  ['max(nan, 1, 2)', NaN],
  ['clamp(x, -1, 1) + sign(x) + abs(x) + floor(-0.5) + ceil(0.5)', 0],
  ['isfinite(1 / 0) + 2 * isfinite(x)', 2],
  ['atan2(0, x)', Math.PI],
  ['count(p) + step + id + pi', 2 + Math.PI],
  [`${'('.repeat(MAX_NESTING - 1)}x${')'.repeat(MAX_NESTING - 1)}`, -2],
  [`${'abs('.repeat(MAX_NESTING - 1)}x${')'.repeat(MAX_NESTING - 1)}`, 2],
  [Array(MAX_NESTING).fill('x').join('+'), -2 * MAX_NESTING],
])('expression %#', async (expression, value) => {
  const state = await population({
    count: 1,
    variables: { x: -2, nan: '0 / 0', y: 0 },
    inputs: { y: expression },
  });
  expect(state['p.y']).toEqual([value]);
});

describe('a step', () => {
  const after = async (variables, programs, constants) => {
    const state = await population({ count: 1, variables, programs, constants });
    return Object.values(state).flat();
  };

  test('needs an enzyme above the smallest absolute value', async () => {
    expect(await after({ e: 2, a: -3, b: 2, out: 0 }, ['a + b [e ->] out'])).toEqual([2, -3, 2, 0]);
    expect(await after({ e: 2, a: -3, b: -1, out: 0 }, ['a + b [e ->] out'])).toEqual([2, 0, 0, -4]);
    expect(await after({ e: 2, out: 0 }, ['1 [e ->] out'])).toEqual([2, 0]);
  });

  test('passes over NaN when it looks for the smallest value', async () => {
    expect(await after({ e: 2, a: '0 / 0', out: 0 }, ['a [e ->] out'])).toEqual([2, NaN, 0]);
    expect(await after({ e: 2, a: '0 / 0', b: 1, out: 0 }, ['a + b [e ->] out'])).toEqual([2, 0, 0, NaN]);
  });

  test('consumes what is named, even where it is not evaluated, but no constant', async () => {
    expect(await after({ k: 2, a: 3, out: 1 }, ['if(k, k, a) -> out'], ['k'])).toEqual([2, 0, 3]);
  });

  test('takes negative and computed coefficients', async () => {
    expect(await after({ a: 0, b: 0 }, ['6 -> -1|a + 3 * count(p)|b'])).toEqual([-3, 9]);
  });

  test('shows replicas the skin after its inputs and before its programs', async () => {
    const { state, values } = await scenario({
      skin: {
        variables: { s: 0, total: 0 },
        inputs: { s: 'sum(p.x)' },
        programs: ['s -> 2|total + 1|p.gift'],
      },
      populations: {
        p: {
          count: 4,
          variables: { x: 'id', seen: 0, gift: 0 },
          inputs: { seen: 'skin.s', x: 'seen + x' },
          programs: ['x -> skin.total'],
        },
      },
    });
    expect(state.p).toEqual({ 'p.x': [0, 0, 0, 0], 'p.seen': [6, 6, 6, 6], 'p.gift': [1, 1, 1, 1] });
    expect(values).toEqual({ 'skin.s': 0, 'skin.total': 2 + 30 });
  });

  test('is known to an aggregate: the one to come in an input, and the one just run in a record', async () => {
    const { values, records } = await scenario({
      steps: 3,
      skin: { variables: { s: 0 }, inputs: { s: 'sum(p.id * step)' } },
      populations: { p: { count: 2 } },
      stop: 'sum(p.id * step) > 5',
      record: { values: { r: 'sum(p.id * step)' } },
    });
    expect([values['skin.s'], ...records.map((row) => row.values[0])]).toEqual([3, 0, 1, 2, 3]);
  });
});

describe('draws', () => {
  const section = {
    count: 5000,
    variables: {
      u: 'uniform(2, 4)',
      n: 'normal(1, 3)',
      twice: 'uniform(0, 1) - uniform(0, 1)',
      luck: 'uniform(0, 1, id % 2)',
    },
  };

  test('have their distributions', async () => {
    const { 'p.u': u, 'p.n': n, 'p.twice': twice, 'p.luck': luck } = await population(section);
    expect([Math.min(...u), mean(u), Math.max(...u)]).toEqual(
      [2, 3, 4].map((each) => expect.closeTo(each, 1)),
    );
    expect(Math.abs(mean(n) - 1)).toBeLessThan(0.15);
    expect(Math.abs(Math.sqrt(mean(n.map((x) => (x - 1) ** 2))) - 3)).toBeLessThan(0.1);
    expect(mean(twice.map((x) => x * x))).toBeCloseTo(1 / 6, 1);
    expect(new Set(luck).size).toBe(2);
  });

  test('are fixed by the seed and the names, not by the count or by other variables', async () => {
    const first = (await population(section))['p.n'].slice(0, 3);
    const alone = { count: 3, variables: { n: 'normal(1, 3)' } };
    expect((await population(alone))['p.n']).toEqual(first);
    expect((await population(alone, { seed: 1 }))['p.n']).not.toEqual(first);
    expect((await population(alone, { precision: 'f32' }))['p.n']).toEqual(
      first.map((x) => expect.closeTo(x, 4)),
    );
    expect(first).toMatchInlineSnapshot(`
      [
        2.489490875059803,
        0.5879664474269246,
        2.398622870636543,
      ]
    `);
  });

  test('are new in every step', async () => {
    const { records } = await scenario({
      steps: 9,
      populations: { p: { count: 1, variables: { x: 0 }, inputs: { x: 'uniform(0, 1)' } } },
      record: { values: { x: 'sum(x)' } },
    });
    expect(new Set(records.map(({ values }) => values[0])).size).toBe(10);
  });
});

describe('--randomize', () => {
  const production = op('times', cn(0.5), op('pow', ci('x'), cn(2)));
  const seed = system(
    membrane('m', { x: 0, a: 0, b: 0 }, [
      rule(production, [
        [1, 'a'],
        [1, 'b'],
      ]),
    ]),
  );
  const options = { replicas: ['2000'], randomize: true };

  test('gives each replica whole numbers from 1 to 10, exponents aside', async () => {
    const [before, after] = await Promise.all(
      [0, 1].map(async (steps) => (await run(xml(seed), { ...options, steps })).state.replica),
    );
    const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    const distinct = (values) =>
      [...new Set(values.map((value) => Number(value.toFixed(9))))].sort((a, b) => a - b);
    const [gainA, gainB] = ['m.a', 'm.b'].map((name) =>
      after[name].map((value, id) => value - before[name][id]),
    );
    expect(distinct(before['m.x'])).toEqual(digits);
    expect(distinct(gainA.map((gain, id) => (gain + gainB[id]) / before['m.x'][id] ** 2))).toEqual(digits);
    expect(distinct(gainA.map((gain, id) => gain / gainB[id]))).toEqual(
      distinct(digits.flatMap((a) => digits.map((b) => a / b))),
    );
  });

  test.skipIf(!hasGpu)('draws the same numbers on the GPU', async () => {
    const [cpu, gpu] = [
      await run(xml(seed), { ...options, steps: 1 }),
      await run(xml(seed), { ...options, steps: 1, backend: 'gpu' }),
    ];
    expect(gpu.state.replica['m.a']).toEqual(
      cpu.state.replica['m.a'].map((value) => expect.closeTo(value, 3)),
    );
  });

  test('yields to the scenario and to --set', async () => {
    const path = yaml(
      'populations: { p: { model: m.xml, count: 50, randomize: true, variables: { a: 0.5 } } }',
      { 'm.xml': seed },
    );
    const { p } = (await run(path, { steps: 0, set: ['b=0.25'] })).state;
    expect([new Set(p['m.a']), new Set(p['m.b']), new Set(p['m.x']).size]).toEqual([
      new Set([0.5]),
      new Set([0.25]),
      10,
    ]);
  });
});

test('--set replaces a value in place, and --replicas a count', async () => {
  const { state, values } = await scenario(
    {
      steps: 0,
      skin: { variables: { x: 1, n: 'count(q)' } },
      populations: { p: { count: 1, variables: { x: 1, y: '2 * x' } }, q: { count: 1, variables: { z: 0 } } },
    },
    { set: ['p.x=5', 'skin.x=6', 'z=9', 'z=id + 1'], replicas: ['q=2'] },
  );
  expect(state).toEqual({ p: { 'p.x': [5], 'p.y': [10] }, q: { 'q.z': [1, 2] } });
  expect(values).toEqual({ 'skin.x': 6, 'skin.n': 2 });
});

test('a model may call its own outermost membrane "skin"', async () => {
  const text =
    'steps: 1\nskin: { variables: { s: 7 } }\npopulations: { p: { model: m.xml, count: 1, inputs: { x: skin.s + 10 * skin.x + 100 * p.skin.s } } }';
  const { state } = await run(yaml(text, { 'm.xml': system(membrane('skin', { x: 1, s: 2 })) }));
  expect(state.p['skin.x']).toEqual([217]);
});

test('YAML anchors and every spelling of a count are read', async () => {
  const text =
    'steps: 0\npopulations:\n  a: &same { count: 1_000, variables: { x: 1 } }\n  b: *same\n  c: { count: 1e3 }';
  expect((await run(yaml(text))).populations.map(({ count }) => count)).toEqual([1000, 1000, 1000]);
});

describe('records and stop', () => {
  const counting = { populations: { p: { count: 600, variables: { x: 'id' }, programs: ['x + 1 -> x'] } } };
  const record = {
    every: 4,
    values: { least: 'min(p.x)' },
    traces: { p: { replicas: [599, 3], variables: ['x'] } },
  };

  test.each([
    [{ steps: 10 }, 'steps', [0, 4, 8, 10], 2],
    [{ steps: 8 }, 'steps', [0, 4, 8], 2],
    [{ steps: 0 }, 'steps', [0], 0],
    [{ steps: 100, stop: 'step == 6' }, 'stop', [0, 4, 6], 2],
    [{ steps: undefined, stop: 'min(p.x) >= 5' }, 'stop', [0, 4, 5], 5],
    [{ steps: 3, stop: '0 / 0' }, 'steps', [0, 3], 2],
  ])('%j', async (length, ended, steps, rounds) => {
    const result = await scenario(
      { ...counting, record, ...length },
      { agents: inProcess(2), clock: stoppedClock },
    );
    expect(result.records).toEqual(
      steps.map((step) => ({ step, values: [step], traces: [[3 + step, 599 + step]] })),
    );
    expect([result.ended, result.steps, result.time.rounds]).toEqual([ended, steps.at(-1), rounds]);
  });

  test('the skin does not look ahead of what reaches it late', async () => {
    const { time, steps } = await scenario(
      {
        steps: 50,
        skin: { variables: { a: 0, b: 0, c: 0 }, programs: ['a -> b', 'b -> c'] },
        populations: { p: { count: 2, programs: ['1 -> skin.a'] } },
        stop: 'c > 4',
      },
      { clock: stoppedClock },
    );
    expect([steps, time.rounds]).toEqual([5, 5]);
  });
});

describe.each([
  ['reference', 'f64'],
  ['reference', 'f32'],
  ['gpu', 'f32'],
])('statistics on %s in %s', (backend, precision) => {
  test.skipIf(backend === 'gpu' && !hasGpu)('cover the finite values, and do not overflow', async () => {
    const huge = precision === 'f64' ? 1e308 : 3e38;
    const variables = {
      some: 'if(id == 300, 1 / 0, if(id == 700, 0 / 0, id % 2))',
      none: '0 / 0',
      huge: `${huge} * (id % 2)`,
    };
    const { populations } = await scenario(
      { populations: { p: { count: 1000, variables } } },
      { backend, precision, agents: inProcess(2) },
    );
    const [some, none, large] = populations[0].variables.values();
    expect(some).toEqual({ min: 0, mean: 500 / 998, max: 1, nonFinite: 2, lowestNonFiniteId: 300 });
    expect(none).toEqual({ min: NaN, mean: NaN, max: NaN, nonFinite: 1000, lowestNonFiniteId: 0 });
    expect(large.mean / huge).toBeCloseTo(0.5, 5);
  });
});

test('the digest tells apart what statistics cannot, but not two NaNs', async () => {
  const digest = async (x) =>
    (await scenario({ steps: 0, populations: { p: { count: 512, variables: { z: 0, x } } } })).digest;
  const states = ['id == 1', 'id == 2', 'id == 257', '0', '-0', '1e-320 * (id == 1)', '0 / z'];
  expect(new Set(await Promise.all(states.map(digest))).size).toBe(states.length);
  expect(await digest('-(0 / z)')).toBe(await digest('0 / z'));
});
