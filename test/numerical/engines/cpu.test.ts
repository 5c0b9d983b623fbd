import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operatorValues } from '../../../bench/operator-errors.js';
import { loadJob, runSwarm } from '../../../bench/runs.js';
import { OPERATORS } from '../../../src/kernel/operators.js';
import { compile } from '../../../src/numerical/compiler/compile.js';
import { openCpuPartition } from '../../../src/numerical/engines/cpu/cpu-engine.js';
import { openCpuTables } from '../../../src/numerical/engines/cpu/cpu-tables.js';
import { NUMERICAL_ENGINES } from '../../../src/numerical/engines/open.js';
import { openTablePartition } from '../../../src/numerical/engines/tables/table-engine.js';
import { apply, variable } from '../../../src/numerical/model/expression.js';
import { anySize, between, OPERANDS, signed, SPECIAL } from '../../support/operands.js';
import { check, expectOneOutcome, outcome } from '../../support/properties.js';
import { richScenarios } from '../../support/random-models.js';
import { cli, COMMAND, inProcess, openedBy, run, yaml } from '../../support/run.js';

const fromTables = () =>
  openedBy((setup) => openTablePartition(setup, (shards) => openCpuTables(setup, shards)));

/** An operator's value for each pair of operands, as a replica computes it. */
async function evaluateOn(options, name, pairs) {
  const operands = [variable(0), variable(1)].slice(0, OPERATORS[name].operands.length);
  const empty = { variables: [], parameters: [], initial: [], inputs: [], programs: [] };
  const population = {
    ...empty,
    name: 'p',
    count: pairs.length,
    variables: ['a', 'b'].map((each) => ({ membrane: 'p', name: each })),
    presets: {
      columns: [0, 1],
      load: (first, count) =>
        Float64Array.from(
          [0, 1].flatMap((at) => pairs.slice(first, first + count).map((pair) => pair[at] ?? 0)),
        ),
    },
    inputs: [{ index: 0, value: apply(name, ...operands) }],
  };
  const found = [];
  const onFinished = async (reader) => {
    for await (const { count, values } of reader.readState(0)) found.push(...values.subarray(0, count));
  };
  await runSwarm(
    {
      swarm: { skin: empty, populations: [population] },
      steps: 1,
      csvFiles: [],
      recorded: { populations: [] },
    },
    { backend: 'cpu', ...options, onFinished },
  );
  return found;
}

describe.each(['f64', 'f32'])('in %s, cpu has the bits of reference', (precision) => {
  test('for every operator', async () => {
    expect(await operatorValues('cpu', precision)).toEqual(await operatorValues('reference', precision));
  });

  const any = signed(fc.oneof(anySize, between(0, 10), between(0, 1e9)));
  const nearMultiples = fc
    .tuple(any, fc.integer({ min: -(2 ** 27), max: 2 ** 27 }), fc.integer({ min: -2, max: 2 }))
    .map(([b, times, nudge]) => [b * times * (1 + nudge * Number.EPSILON), b]);
  const round = precision === 'f32' ? Math.fround : (value) => value;

  // So the bounds that math.test.ts finds for the reference hold for the vectors too.
  test.each([...Object.entries(OPERANDS), ['mod', fc.oneof(fc.tuple(any, any), nearMultiples)]])(
    'for %s, compiled and from tables',
    async (name, operands) => {
      const special = [...SPECIAL, 5e-324, 1e22].flatMap((a) => SPECIAL.map((b) => [a, b]));
      const pairs = [
        ...special,
        ...fc.sample(operands, { seed: 2, numRuns: name === 'mod' ? 20_000 : 2000 }),
      ];
      const expected = pairs.map((pair) => round(OPERATORS[name].evaluate(...pair.map(round))));
      expect(await evaluateOn({ precision }, name, pairs)).toEqual(expected);
      expect(await evaluateOn({ precision, agents: fromTables() }, name, pairs)).toEqual(expected);
    },
  );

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
