// Through CUDA the GPU has the bits of the CPU. CUDA_RUNS=10 tries ten times as many random swarms.
import { describe, expect, test } from 'vitest';
import { operatorValues } from '../../bench/operator-errors.js';
import { openGpu } from '../../src/devices/gpu/registry.js';
import { openGpuPartition } from '../../src/numerical/engines/gpu/gpu-engine.js';
import { openGpuSensing } from '../../src/numerical/engines/gpu/gpu-sensing.js';
import { openGpuTables } from '../../src/numerical/engines/gpu/gpu-tables.js';
import { openTablePartition } from '../../src/numerical/engines/tables/table-engine.js';
import { probed, restless } from '../support/forces.js';
import { expectBitsOf, FUNCTIONS } from '../support/functions.js';
import { check, expectOneOutcome, outcome } from '../support/properties.js';
import { richScenarios, richScenariosUpTo } from '../support/random-models.js';
import { scenarioOf, worlds } from '../support/random-neighbours.js';
import { clouds, scenarioOf as scenarioInSpace, spaces } from '../support/random-space.js';
import { inProcess, openedBy, run, sensingBy, yaml } from '../support/run.js';
import { sensing, throngs, wildSums } from '../support/small-swarms.js';

const RUNS = Number(process.env.CUDA_RUNS ?? 1);

const fromTables = () =>
  openedBy((setup, timer) => openTablePartition(setup, (shards) => openGpuTables(setup, shards, timer)));

function besideCpu() {
  const group = inProcess(2);
  return {
    ...group,
    agents: group.agents.map((agent, rank) => ({ ...agent, backend: ['gpu', 'cpu'][rank] })),
  };
}

describe.each(['f64', 'f32'])('in %s', (precision) => {
  const cuda = { backend: 'gpu', gpuApi: 'cuda', precision };

  async function expectAsOnCpu(path, options = {}, more = {}) {
    const expected = outcome(await run(path, { ...options, backend: 'cpu', precision }));
    expect(outcome(await run(path, { ...options, ...cuda, ...more }))).toEqual(expected);
  }

  test('for every operator', async () => {
    expect(await operatorValues('gpu', precision)).toEqual(await operatorValues('cpu', precision));
  });

  test.each(FUNCTIONS)('for %s', (name) => expectBitsOf(name, cuda));

  test('for random swarms, alone and beside a CPU agent', () =>
    check(richScenarios, 4 * RUNS, (scenario) =>
      expectOneOutcome(scenario, { backend: 'cpu', precision }, [
        () => cuda,
        () => ({ backend: 'auto', agents: besideCpu(), mostStepsPerRound: 1 }),
      ]),
    ));

  // A workgroup for each replica is much work for the mock.
  test('for small random swarms from tables', () =>
    check(richScenariosUpTo(6), 3 * RUNS, (scenario) =>
      expectOneOutcome(scenario, { backend: 'cpu', precision }, [() => ({ ...cuda, agents: fromTables() })]),
    ));

  test('for every operator from tables', () =>
    expectAsOnCpu('test/cases/operators.yaml', {}, { agents: fromTables() }));

  test('for sums that overflow, subnormals, zeros of either sign and blocks with nothing finite', () => {
    const [huge, tiny] = precision === 'f32' ? [3e38, 1e-42] : [1e308, 1e-320];
    const variables = {
      big: `${huge} * uniform(0.5, 1)`,
      small: `${tiny} * uniform(0, 9)`,
      zero: '0 * (id % 3 - 1)',
      odd: 'if(id < 300, 0 / 0, 1 / (id % 7))',
    };
    const values = Object.fromEntries(
      Object.keys(variables).flatMap((name) =>
        ['sum', 'min', 'max'].map((how) => [how + name, `${how}(p.${name})`]),
      ),
    );
    return expectAsOnCpu(
      yaml(JSON.stringify({ steps: 1, populations: { p: { count: 700, variables } }, record: { values } })),
    );
  });

  test('for whole numbers that f32 cannot hold', () => {
    const inputs = { x: '(id * 2654435761 + step) % 1000003', y: 'uniform(0, 1, floor(id * 1e9 / 7))' };
    return expectAsOnCpu(
      yaml(
        JSON.stringify({ steps: 2, populations: { p: { count: 300, variables: { x: 0, y: 0 }, inputs } } }),
      ),
    );
  });

  test('for random grids and graphs, alone and beside a CPU agent', () =>
    check(worlds, 3 * RUNS, async (world) => {
      const path = scenarioOf(world);
      await expectAsOnCpu(path);
      await expectAsOnCpu(path, {}, { backend: 'auto', agents: besideCpu() });
    }));

  test('for sensing in reals, and with several sites to a thread', async () => {
    await expectAsOnCpu(sensing({ isCoupled: true }), { steps: 4 }, { agents: inProcess(2) });
    await expectAsOnCpu('examples/shock-tube.yaml', { steps: 3, set: ['cells=60'] });
    const inputs = { u: 'u + sum(next.u - u) / 7 + (uniform(0, 1) < exp(-u))' };
    const p = {
      grid: [1030, 5],
      variables: { u: 'id % 13 / 3' },
      neighbours: { next: { offsets: 'moore' } },
      inputs,
    };
    await expectAsOnCpu(yaml(JSON.stringify({ steps: 3, populations: { p } })));
  });

  test('for random swarms in space, alone and beside a CPU agent', () =>
    check(spaces, 3 * RUNS, async (world) => {
      const path = scenarioInSpace(world);
      await expectAsOnCpu(path);
      await expectAsOnCpu(path, {}, { backend: 'auto', agents: besideCpu() });
    }));

  test('for clouds at any scale', () =>
    check(clouds, 5 * RUNS, (scenario) => expectAsOnCpu(yaml(JSON.stringify(scenario)))));

  test('for forces, alone and beside a CPU agent', async () => {
    for (const path of [
      restless({ count: 2400, steps: 1 }),
      probed({ sources: 3000, wrap: true, steps: 1, error: 0.01 }),
    ]) {
      await expectAsOnCpu(path);
      await expectAsOnCpu(path, {}, { backend: 'auto', agents: besideCpu() });
    }
  });

  test('for crowded cells', () => expectAsOnCpu(throngs()));

  test('for exact sums of wild values', () => expectAsOnCpu(wildSums(precision)));

  test('for replicas that move, and sense all others and the ground', () => {
    const p = {
      count: 40,
      position: ['x', 'y'],
      variables: { x: 'normal(0, 9)', y: 'normal(1, 1)' },
      neighbours: { other: { all: true }, here: { of: 'ground', at: ['x + 0.3', 'y'], within: 0.6 } },
      inputs: { x: 'x + sum((other.x - x) / distance(other))', y: 'y + if(count(here), here.u, 0.1)' },
    };
    const populations = { p, ground: { grid: [7, 5], variables: { u: 'sin(id)' } } };
    return expectAsOnCpu(
      yaml(JSON.stringify({ steps: 3, space: { size: [3.3, 2], wrap: [true, false] }, populations })),
    );
  });

  test('for comparisons with exp, however near or far', () => {
    const variables = {
      y: 'if(id < 6, (id - 3) / (id % 2) * (id != 2), uniform(-1, 1) ^ 3 * 800)',
      x: 'if(id % 11, exp(y) * (1 + (id % 5 - 2) * 2 ^ -(id % 57)), id % 3 - 1)',
      ...{ lt: 0, ge: 0, eq: 0 },
    };
    const inputs = { lt: 'x < exp(y)', ge: 'exp(y) >= x', eq: 'x == exp(y)' };
    return expectAsOnCpu(
      yaml(JSON.stringify({ steps: 1, populations: { p: { count: 6000, variables, inputs } } })),
    );
  });

  test('for the arena, with its traces, in several chunks', async () => {
    const device = Object.assign(await openGpu(), { maxBufferBytes: 2 ** 16 });
    const agents = openedBy((setup, timer) => openGpuPartition(setup, timer, device));
    await expectAsOnCpu('examples/arena.yaml', { replicas: ['900'], steps: 12 }, { agents });
  });
});

test('the card measures a force in f32 against the sums that the host does', async () => {
  const agents = sensingBy(async (setup, timer) => {
    const engine = await openGpuSensing(setup, timer);
    const { openSummer } = engine;
    return Object.assign(engine, { openSummer: (method) => openSummer(method, Infinity) });
  });
  const [path, precision] = [probed({ sources: 2200, wrap: true, steps: 1 }), 'f32'];
  const { forces } = await run(path, { backend: 'gpu', gpuApi: 'cuda', precision, agents });
  expect(forces).toEqual((await run(path, { backend: 'cpu', precision })).forces);
});
