import { describe, expect, test } from 'vitest';
import { evaluationsFor, TEST_FUNCTIONS } from '../../bench/experiments.js';
import { build, load } from '../../src/index.js';
import { hasGpu } from '../support/run.js';

const ofCost = (cost, more = {}) =>
  build({ steps: 0, define: { a: 0, b: 0 }, skin: {}, record: { values: { cost } }, ...more });

const RANGES = { a: { low: -1, high: 3 }, b: { low: 2, high: 5 } };

const foundIn = ({ rows, best, fitness, ended }) => ({ rows, best, fitness, ended });

test('CMA-ES takes the sphere and Rosenbrock below 1e-8, in ten dimensions', async () => {
  expect(await evaluationsFor(TEST_FUNCTIONS.sphere, 0)).toBeLessThan(2500);
  const counts = [];
  for (const seed of [0, 1, 2]) counts.push(await evaluationsFor(TEST_FUNCTIONS.Rosenbrock, seed));
  expect(counts.sort((a, b) => a - b)[1]).toBeLessThan(10_000);
});

describe.each(['cma-es', 'genetic'])('%s', (method) => {
  const asked = { method, vary: RANGES, population: 20, generations: 40 };

  test('keeps to the bounds, and finds a best that lies on them', async () => {
    const system = await ofCost('if(a < -1 or a > 3 or b < 2 or b > 5, 0 / 0, a - (b - 3) ^ 2)');
    const { failed, best } = await system.evolve({ ...asked, maximize: 'cost' });
    expect({ failed, best }).toEqual({
      failed: 0,
      best: { a: expect.closeTo(3, 2), b: expect.closeTo(3, 1) },
    });
  });

  test('ranks by failures first', async () => {
    const system = await ofCost('if(a < 1 and uniform(0, 1) < 0.9, 0 / 0, a + b)');
    const { failed, best } = await system.evolve({ ...asked, seeds: 4, minimize: 'cost' });
    expect(failed).toBeGreaterThan(0);
    expect(best.a).toBeGreaterThanOrEqual(1);
    expect(best.a).toBeLessThan(1.1);
  });

  test('repeats for one seed on any agents, and gives the fitness of seeds that it never saw', async () => {
    const [system, own] = [
      await ofCost('a ^ 2 + b + normal(0, 1)'),
      { ...asked, generations: 5, seeds: 3, minimize: 'cost' },
    ];
    const found = foundIn(await system.evolve(own));
    expect(foundIn(await system.evolve({ ...own, agents: 3, backend: 'reference' }))).toEqual(found);
    expect((await system.evolve({ ...own, seed: 1 })).best).not.toEqual(found.best);
    const { firstSeed, runs, failed, ...estimate } = found.fitness;
    expect(firstSeed).toBeGreaterThanOrEqual(5 * 3);
    expect((await system.evaluate([found.best], { seed: firstSeed, seeds: runs })).summary).toMatchObject([
      { failed, values: { cost: estimate } },
    ]);
    const { generation, set, best } = found.rows[2];
    expect(
      (await system.evaluate([set], { seed: (generation - 1) * 3, seeds: 3 })).summary[0].values.cost.mean,
    ).toBeCloseTo(best, 12);
  });
});

test('a search in which every run fails has no best', async () => {
  const found = await (
    await ofCost('a', { steps: 'b' })
  ).evolve({ vary: RANGES, minimize: 'cost', generations: 2 });
  expect(found).toMatchObject({ ended: 'failed', best: undefined, fitness: undefined });
});

test('a sweep runs the settings that the system takes, however few', async () => {
  const { rows } = await (await ofCost('b', { steps: 'b' })).sweep({ vary: { b: [0.5, 1, 1.5, 2.25, 2.5] } });
  expect(rows.map(({ ended }) => ended)).toEqual(['failed', 'steps', 'failed', 'failed', 'failed']);
});

test('CMA-ES ends when nothing is left to search', async () => {
  const found = await (
    await ofCost('(a - 1) ^ 2 + (b - 3) ^ 2')
  ).evolve({ vary: RANGES, minimize: 'cost', generations: 5000 });
  expect(found).toMatchObject({
    ended: 'converged',
    best: { a: expect.closeTo(1, 10), b: expect.closeTo(3, 10) },
  });
});

test('the candidates are the same where the coordinator must breed them', async () => {
  const asked = { vary: { a: RANGES.a, b: [1, 2, 3] }, minimize: 'cost', population: 8, generations: 4 };
  const [free, compiled] = [await ofCost('a * b'), await ofCost('a * b', { steps: 'b' })];
  expect(foundIn(await compiled.evolve(asked))).toEqual(foundIn(await free.evolve(asked)));
});

test.skipIf(!hasGpu)('a GPU breeds as the host does', async () => {
  const names = Array.from({ length: 40 }, (_, rank) => `b${rank}`);
  const system = await ofCost(names.join(' + '), {
    precision: 'f32',
    define: Object.fromEntries(names.map((name) => [name, 0])),
  });
  const asked = {
    vary: Object.fromEntries(names.map((name) => [name, [-1, 0, 1]])),
    minimize: 'cost',
    population: 300,
    generations: 25,
  };
  const found = foundIn(await system.evolve({ ...asked, backend: 'gpu' }));
  expect(found).toEqual(foundIn(await system.evolve({ ...asked, backend: 'cpu' })));
  expect(found.fitness.mean).toBe(-40);
});

test('evolved weights collide less in the crowd than the present ones, on new seeds', async () => {
  const [system, range] = [await load('examples/crowd.yaml'), { low: -4, high: 4 }];
  const vary = { front: range, corner: range, flank: range, rear: range, back: range };
  const { fitness } = await system.evolve({ vary, minimize: 'collisions', seeds: 2, generations: 15 });
  const [present] = (await system.sweep({ seed: fitness.firstSeed, seeds: fitness.runs })).summary;
  expect(fitness.high).toBeLessThan(present.values.collisions.low);
});

test.each([
  [(system) => system.sweep({ vary: { a: { low: 0, high: 1 } } }), /how many points/],
  [(system) => system.sweep({ vary: { a: [] } }), /vary.a must be a list of one or more numbers/],
  [(system) => system.sweep({ vary: { c: [1] } }), /unknown variable "c"/],
  [
    async () => (await ofCost('a', { seed: 'b + 1' })).sweep({ vary: { b: [1, 2] } }),
    /seed cannot follow[^]*--seeds/,
  ],
  [(system) => system.evolve({ vary: RANGES }), /one goal/],
  [(system) => system.evolve({ vary: RANGES, minimize: 'cots' }), /unknown recorded value "cots"[^]*cost/],
  [(system) => system.evolve({ vary: { a: [1, 2] }, minimize: 'cost', method: 'cma-es' }), /"a" has a list/],
  [(system) => system.evaluate([{ a: 1 }, { b: 1 }]), /setting 1 has other names/],
  [
    () => build({ steps: 1, populations: { p: { table: { values: { x: [1, 2], y: [1] } } } } }),
    /"y" of "table" has 1 values, and "x" has 2/,
  ],
])('a bad call is refused with its cause: %#', async (call, message) =>
  expect(call(await ofCost('a + b'))).rejects.toThrow(message),
);
