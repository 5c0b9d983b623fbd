import { describe, expect, test } from 'vitest';
import { estimateOf } from '../../coordinator/experiments/statistics.js';
import { build } from '../../src/index.js';
import { OPERATORS } from '../../src/kernel/operators.js';

// From SciPy 1.18.1: the mean, the std of the sample, the ends of t.interval(0.95), and the std over n.
const SCIPY = [
  [
    [2.5, 3.5],
    [3.0, 0.7071067811865476, -3.353102368087347, 9.353102368087347, 0.5],
  ],
  [
    [9.8, 10.4, 10.1, 9.6, 10.9],
    [10.16, 0.5128352561983235, 9.523230925368939, 10.796769074631062, 0.4586937976471887],
  ],
  [
    [1e9 + 0.25, 1e9 - 0.5, 1e9 + 1.75, 1e9],
    [1000000000.375, 0.9682458365518543, 999999998.8343048, 1000000001.9156952, 0.8385254915624212],
  ],
  [
    Array.from({ length: 200 }, (_, k) => ((k * k) % 17) / 4),
    [2.0025, 1.4175386517290203, 1.804840700486834, 2.2001592995131656, 1.413990364182161],
  ],
];

describe.each(SCIPY)('data set %#', (x, [mean, std, low, high, overAll]) => {
  test("has SciPy's interval", () => {
    const found = estimateOf(x);
    for (const [name, value] of Object.entries({ mean, std, low, high }))
      expect(found[name] / value, name).toBeCloseTo(1, 13);
  });

  test("has SciPy's std in a record, in the skin and among neighbours", async () => {
    const system = await build({
      steps: 3,
      skin: { variables: { spread: 0 }, inputs: { spread: 'std(p.x)' } },
      populations: {
        p: {
          table: { values: { x } },
          variables: { near: 0 },
          neighbours: { all: { all: true, self: true } },
          inputs: { near: 'std(all.x)' },
        },
      },
      record: { values: { own: 'std(p.x)', fed: 'spread', sensed: 'max(p.near)' } },
    });
    for (const value of Object.values((await system.run({ backend: 'cpu' })).recorded))
      expect(value / overAll).toBeCloseTo(1, 13);
  });
});

test('one value has no interval, and equal ones have no spread', () => {
  expect(estimateOf([3])).toEqual({ mean: 3, std: NaN, low: NaN, high: NaN });
  expect(estimateOf([0.1, 0.1, 0.1])).toEqual({ mean: 0.1, std: 0, low: 0.1, high: 0.1 });
  expect(estimateOf([]).mean).toBeNaN();
});

test('std keeps its digits in f32, at every recorded step, and a round is still many steps', async () => {
  const system = await build({
    steps: 100,
    precision: 'f32',
    populations: { p: { count: 3000, variables: { x: 0 }, inputs: { x: '1e6 + step * (id % 2)' } } },
    record: { every: 30, values: { spread: 'std(p.x)' } },
  });
  const rows = [];
  const { timing } = await system.run({
    backend: 'cpu',
    agents: 2,
    onRecord: ({ step, values }) => rows.push([step, values.spread]),
  });
  expect(rows).toEqual([0, 30, 60, 90, 100].map((step) => [step, expect.closeTo(step / 2, 4)]));
  expect(timing.rounds).toBeLessThan(100);
});

test('round takes halves away from zero', () =>
  expect(
    [0.5, 1.5, 2.5, -0.5, -2.5, 0.49999999999999994, -0.2, 2 ** 52 + 1].map((x) =>
      OPERATORS.round.evaluate(x),
    ),
  ).toEqual([1, 2, 3, -1, -3, 0, -0, 2 ** 52 + 1]));

test("a scenario's own function hides one of these", async () => {
  const system = await build({
    steps: 0,
    define: { 'tanh(x)': '2 * x', round: 7 },
    skin: {},
    record: { values: { a: 'tanh(1) + round(round / 2) + hypot(2, 3, 6)' } },
  });
  expect((await system.run()).recorded.a).toBeCloseTo(13, 14);
});
