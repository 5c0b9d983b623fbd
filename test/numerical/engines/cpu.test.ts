import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { operatorValues } from '../../../bench/operator-errors.js';
import { loadJob } from '../../../bench/runs.js';
import { compile } from '../../../src/numerical/compiler/compile.js';
import { openCpuPartition } from '../../../src/numerical/engines/cpu/cpu-engine.js';
import { openCpuTables } from '../../../src/numerical/engines/cpu/cpu-tables.js';
import { NUMERICAL_ENGINES } from '../../../src/numerical/engines/open.js';
import { openTablePartition } from '../../../src/numerical/engines/tables/table-engine.js';
import { expectBitsOf, FUNCTIONS } from '../../support/functions.js';
import { check, expectOneOutcome, outcome } from '../../support/properties.js';
import { richScenarios } from '../../support/random-models.js';
import { cli, COMMAND, inProcess, openedBy, run, yaml } from '../../support/run.js';

const fromTables = () =>
  openedBy((setup) => openTablePartition(setup, (shards) => openCpuTables(setup, shards)));

describe.each(['f64', 'f32'])('in %s, cpu has the bits of reference', (precision) => {
  test('for every operator', async () => {
    expect(await operatorValues('cpu', precision)).toEqual(await operatorValues('reference', precision));
  });

  // So the bounds that transcendentals.test.ts finds for the reference hold for the vectors too.
  test.each(FUNCTIONS)('for %s, compiled and from tables', async (name) => {
    await expectBitsOf(name, { backend: 'cpu', precision });
    await expectBitsOf(name, { backend: 'cpu', precision, agents: fromTables() });
  });

  test('for random swarms, on any threads and agents', () =>
    check(richScenarios, 8, (scenario) =>
      expectOneOutcome(scenario, { precision }, [
        () => ({ backend: 'cpu', threads: 1 }),
        () => ({ backend: 'cpu', threads: 2, mostStepsPerRound: 1 }),
        () => ({ backend: 'cpu', threads: 5 }),
        () => ({ backend: 'cpu', threads: 2, agents: inProcess(3), codec: 'json' }),
      ]),
    ));

  test('when many steps are fused and nothing is summed', async () => {
    const path = yaml(`steps: 40
skin: { variables: { tide: 0 }, inputs: { tide: sin(step) } }
populations:
  ring:
    model: ${process.cwd()}/bench/workloads/ring24.xml
    count: 601
    randomize: true
    inputs:
      e0: skin.tide + id % 5 + uniform(0, step)`);
    expect(outcome(await run(path, { precision, backend: 'cpu' }))).toEqual(
      outcome(await run(path, { precision })),
    );
  });
});

test('a partition gives the same result in several memories as in one', async () => {
  const options = { replicas: ['2500'], steps: 12, threads: 3 };
  // Three blocks of the arena's 26 variables, and the threads' own space.
  const agents = openedBy((setup) => openCpuPartition(setup, 3 * 26 * 1024 + 20_000));
  expect(outcome(await run('examples/arena.yaml', { ...options, backend: 'cpu', agents }))).toEqual(
    outcome(await run('examples/arena.yaml', options)),
  );
});

test('keeps id and step exact at the top of their range', async () => {
  const lastBlockOn = async (backend) => {
    const path = yaml(
      'steps: 1\npopulations: { p: { count: 4294967295, variables: { x: 0 }, inputs: { x: "id % 1000 + step % 7 + uniform(0, 1)" } } }',
    );
    const range = { first: 2 ** 24 - 1, end: 2 ** 24 };
    const { agents } = compile((await loadJob(path, {}, () => undefined)).swarm, 'f64');
    const partition = await NUMERICAL_ENGINES[backend]({ plan: agents, ranges: [range], agentsOnHost: 1 });
    await partition.run(
      [{ population: 0, task: 'step', firstStep: 2 ** 32 - 2, steps: 2, givenOffset: 0 }],
      new Float64Array(0),
    );
    const values = await partition.read(0, range, 1);
    partition.close();
    return values;
  };
  const values = await lastBlockOn('cpu');
  expect([values.length, Math.floor(values[254])]).toEqual([255, 294 + ((2 ** 32 - 1) % 7)]);
  expect(values).toEqual(await lastBlockOn('reference'));
});

test('--threads is for each agent, and no more start than there are blocks', () => {
  const devices = (...flags) =>
    cli(['run', 'examples/fireflies.yaml', '-n', '1', '--backend', 'cpu', ...flags]).stdout;
  expect(devices('--threads', '3', '--agents', '2')).toContain('(WebAssembly SIMD, 3 threads)');
  expect(devices('--threads', '64', '--replicas', '300')).toContain('(WebAssembly SIMD, 2 threads)');
});

test.skipIf(process.platform !== 'linux' || process.arch !== 'x64')(
  'under "ulimit -v" it says what to do, and that works',
  () => {
    const command = [process.execPath, COMMAND, 'run', 'examples/two-membranes.xml', '--backend', 'cpu'];
    const limited = (env) =>
      spawnSync('sh', ['-c', 'ulimit -v 6000000; exec "$@"', 'sh', ...command], {
        encoding: 'utf8',
        env: { ...process.env, ...env },
      });
    const { status, stderr } = limited({});
    // Some releases of Node.js need no telling.
    const advice = status === 0 ? '' : /NODE_OPTIONS=(\S+)\./.exec(stderr)[1];
    expect(limited({ NODE_OPTIONS: advice }).stdout).toMatch(/inner\.y +8/);
  },
);
