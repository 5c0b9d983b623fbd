// Each row of a sweep is its single run. SWEEP_RUNS=10 tries ten times as many random swarms.
import { describe, expect, test } from 'vitest';
import { load } from '../../src/index.js';
import { expectHardCase, expectRowsAsRuns, HARD_CASES, SWARMS, VARIED } from '../support/experiments.js';
import { check, distance } from '../support/properties.js';
import { hasGpu, yaml } from '../support/run.js';

const RUNS = Number(process.env.SWEEP_RUNS ?? 1);

const ON_CPU = [{ backend: 'cpu' }, { backend: 'reference' }];

describe.each(['f64', 'f32'])('in %s', (precision) => {
  test.each(Object.keys(SWARMS))('of random swarms %s', (name) =>
    check(
      SWARMS[name],
      2 * RUNS,
      async (path) => void (await expectRowsAsRuns(path, { precision, ...VARIED }, ON_CPU)),
    ),
  );

  test.each(Object.keys(HARD_CASES))('with %s', (name) =>
    expectHardCase(name, precision, precision === 'f64' ? [...ON_CPU, { agents: 3 }] : ON_CPU),
  );
});

test('of runs that are too large for one agent', async () => {
  const path = yaml(`steps: 2
define: { n: 1 }
populations: { p: { count: n, variables: { x: 'uniform(0, 1)' }, inputs: { x: x * x } } }
record: { values: { x: sum(p.x) } }`);
  await expectRowsAsRuns(path, { vary: { n: [70_000, 5] }, seeds: 2 }, [{ agents: 2 }]);
});

test('on several threads', async () => {
  const system = await load('examples/vicsek.yaml', { steps: 150, set: { side: 5 } });
  const [one, several] = [
    await system.sweep({ seeds: 60, threads: 1 }),
    await system.sweep({ seeds: 60, threads: 3 }),
  ];
  expect(several.rows).toEqual(one.rows);
});

describe.skipIf(!hasGpu)(
  'through WebGPU, the rows are the same for any batching and spread, and near the CPU',
  () => {
    async function expectOneTable(path, asked) {
      const [system, gpu] = [await load(path), { precision: 'f32', backend: 'gpu', gpuApi: 'webgpu' }];
      const { rows } = await system.sweep({ ...asked, ...gpu });
      const last = rows.at(-1);
      expect((await system.evaluate([last.set], { ...gpu, seed: last.seed, agents: 2 })).rows).toEqual([
        last,
      ]);
      (await system.sweep({ ...asked, precision: 'f32', backend: 'cpu' })).rows.forEach(
        ({ values, ...others }, rank) => {
          expect(rows[rank]).toMatchObject(others);
          for (const [name, value] of Object.entries(values))
            if (!Number.isNaN(value))
              expect(distance(rows[rank].values[name], value), name).toBeLessThan(1e-4);
        },
      );
    }

    test.each(['on grids and graphs', 'in space'])('for random swarms %s', (name) =>
      check(SWARMS[name], RUNS, (path) => expectOneTable(path, VARIED)),
    );

    test.each(['stop conditions, and the late aggregates', 'colonies that outgrow their room'])(
      'with %s',
      (name) => expectOneTable(yaml(HARD_CASES[name][0]), { vary: HARD_CASES[name][1], seeds: 2 }),
    );
  },
);
