// Runs that lie side by side on a card have the bits of single runs, and a card breeds as the host does.
import { describe, expect, test } from 'vitest';
import { build } from '../../src/index.js';
import { expectHardCase, expectRowsAsRuns, HARD_CASES, SWARMS, VARIED } from '../support/experiments.js';
import { check } from '../support/properties.js';
import { yaml } from '../support/run.js';

const RUNS = Number(process.env.CUDA_RUNS ?? 1);

const CUDA = { backend: 'gpu', gpuApi: 'cuda' };

describe.each(['f64', 'f32'])('in %s', (precision) => {
  test.each(Object.entries(SWARMS))('of random swarms %s', (_, swarms) =>
    check(
      swarms,
      2 * RUNS,
      async (path) => void (await expectRowsAsRuns(path, { precision, ...VARIED }, [CUDA])),
    ),
  );

  test.each(Object.keys(HARD_CASES))('with %s', (name) => expectHardCase(name, precision, [CUDA]));
});

test('sums are exact, also at ties and past the largest f64', async () => {
  const path = yaml(`steps: 0
define: { top: 1 }
populations:
  p:
    count: 9
    dies: 0
    variables:
      wild: 'top * uniform(-1, 1) * 2 ^ floor(uniform(-200, 0))'
      tie: 'if(id == 0, 1, if(id == 1, 2 ^ -53, if(id == 2, 2 ^ -200 * uniform(-1, 1), 0)))'
      huge: 'if(id < 4, top, -top * (id < 8))'
record: { values: { wild: sum(p.wild), tie: sum(p.tie), huge: sum(p.huge) } }`);
  await expectRowsAsRuns(path, { vary: { top: [1, 1e308] }, seeds: 6 }, [CUDA]);
});

test('a genetic search is that of the CPU', async () => {
  const system = await build({
    steps: 0,
    define: { a: 0, b: 0, c: 0 },
    skin: { variables: { x: 0 } },
    record: { values: { cost: 'sqrt(a) * b + c ^ 2 + uniform(0, 0.1)' } },
  });
  const asked = {
    vary: { a: { low: -1, high: 3 }, b: [-2, 0.1, 5], c: { low: -5, high: 5 } },
    minimize: 'cost',
    population: 40,
    generations: 5,
    seeds: 2,
  };
  const [{ rows, best, fitness }, onCard] = [
    await system.evolve({ ...asked, backend: 'cpu' }),
    await system.evolve({ ...asked, ...CUDA }),
  ];
  expect(onCard).toMatchObject({ rows, best, fitness });
});
