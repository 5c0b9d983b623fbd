import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as library from '../../src/index.js';
import { returnContext, takeContext } from '../../src/wire/contexts.js';
import { cli, hasGpu, pepText, scratchFolder, yaml } from '../support/run.js';
import { coupled, folded, logged } from '../support/small-swarms.js';

const { build, load, parse, VesicleError } = library;

async function opened(system, options) {
  const simulation = await (await system).open({ backend: 'reference', ...options });
  onTestFinished(() => simulation.close());
  return simulation;
}

const COUNTER = {
  skin: { variables: { total: 0, bonus: 0 } },
  populations: {
    p: {
      count: 600,
      variables: { x: 'id', y: 0 },
      inputs: { y: 'y + skin.bonus' },
      programs: ['2 * x -> y + skin.total'],
    },
  },
};

test('these are all its exports, and all that its objects have', async () => {
  const system = await build(COUNTER);
  expect([library, system, await opened(system)].map((each) => Object.keys(each).sort().join())).toEqual([
    'VesicleError,build,check,load,parse',
    'check,evaluate,evolve,open,run,steps,sweep,warnings',
    'close,get,getAll,reset,set,step,steps,stopped',
  ]);
});

test('a run gives what the command gives, as often as it is asked, also into one folder', async () => {
  const [path, out] = [coupled(), scratchFolder()];
  const flags = [
    '--steps',
    '5',
    '--seed',
    '2',
    '--replicas',
    'q=4',
    '--set',
    'z=-1.5',
    '--backend',
    'cpu',
    '--digest',
    '--json',
  ];
  const expected = { ...JSON.parse(cli(['run', path, ...flags]).stdout), timing: expect.any(Object) };
  const system = await load(path, { steps: 5, seed: 2, replicas: { q: 4 }, set: { z: -1.5 } });
  expect(await system.run({ backend: 'cpu', digest: true, out })).toEqual(expected);
  expect(await system.run({ backend: 'cpu', digest: true, out, overwrite: true, agents: 2 })).toEqual({
    ...expected,
    agents: 2,
  });
  expect(existsSync(join(out, 'run.json'))).toBe(true);
});

test('a run tells its progress and its records, and ends when it is aborted', async () => {
  const record = {
    every: 2,
    values: { top: 'max(p.y)' },
    traces: { p: { replicas: [5], variables: ['y'] } },
  };
  const [controller, steps, rows] = [new AbortController(), [], []];
  const result = await (
    await build({ ...COUNTER, stop: 'total < 0', record })
  ).run({
    signal: controller.signal,
    onProgress: (step) => steps.push(step) === 4 && controller.abort(),
    onRecord: (row) => rows.push(row),
  });
  expect([result.ended, result.steps, steps, rows.map(({ step }) => step)]).toEqual([
    'interrupted',
    3,
    [0, 1, 2, 3],
    [0, 2, 3],
  ]);
  expect(rows[1]).toEqual({
    step: 2,
    values: { top: 599 },
    traces: [{ population: 'p', id: 5, values: { y: 5 } }],
  });
});

describe('a simulation', () => {
  test.each([
    {},
    { backend: 'cpu', agents: 2 },
    ...(hasGpu ? [{ backend: 'gpu', gpuApi: 'webgpu', precision: 'f32' }] : []),
  ])('is set, stepped and read on %o', async (options) => {
    const simulation = await opened(build(COUNTER), options);
    const xs = Array.from({ length: 600 }, (_, id) => id % 7);
    // Not awaited, they still come in order.
    void simulation.set({ x: xs, y: 1, bonus: 10 });
    void simulation.step(2);
    expect([...(await simulation.getAll('p.y'))]).toEqual(xs.map((x) => x + 21));
    expect([await simulation.get('total'), simulation.steps]).toEqual([xs.reduce((a, b) => a + b), 2]);
    await simulation.reset();
    expect([(await simulation.getAll('x'))[599], await simulation.get('total'), simulation.steps]).toEqual([
      599, 0, 0,
    ]);
  });

  test('that is stepped in pieces ends as a run does, and no later than its series', async () => {
    const system = await load(logged());
    const [{ populations }, simulation] = [await system.run(), await opened(system)];
    for (const count of [1, 0, 4, 7]) await simulation.step(count);
    expect(Math.max(...(await simulation.getAll('y')))).toBe(populations.p.variables['m.y'].max);
    await expect(simulation.step()).rejects.toThrow('has 12 rows');
  });

  test("shows what was set to the skin's aggregates", async () => {
    const skin = { variables: { top: 0, mean: 0 }, inputs: { top: 'max(p.x + step)', mean: 'mean(p.x)' } };
    const simulation = await opened(build({ skin, populations: { p: { count: 2, variables: { x: 0 } } } }));
    for (const step of [1, 2]) {
      await simulation.set({ x: [step, 10 * step] });
      await simulation.step();
      expect([await simulation.get('top'), await simulation.get('mean')]).toEqual([11 * step, 5.5 * step]);
    }
  });

  test('ends a long call when its signal says so', async () => {
    const simulation = await opened(build(COUNTER));
    await simulation.step(4e9, { signal: AbortSignal.timeout(50) });
    expect(simulation.steps).toBeLessThan(4e9);
  });

  test('of a folded model has the names of its file', async () => {
    const simulation = await opened(load(folded()));
    await simulation.set({ 'c450.a': 50 });
    await simulation.step();
    expect([await simulation.get('c450.a'), await simulation.get('c9.a')]).toEqual([90, 9]);
  });

  test('halts at its stop condition, and can go on', async () => {
    const simulation = await opened(
      build({ skin: { variables: { n: 0 }, programs: ['1 -> n'] }, stop: 'n == 3' }),
    );
    await simulation.step(10);
    expect([simulation.steps, simulation.stopped]).toEqual([3, true]);
    await simulation.step(2);
    expect([await simulation.get('n'), simulation.stopped]).toEqual([5, false]);
  });

  test('refuses what is wrong, sets nothing then, and goes on until it is closed', async () => {
    const simulation = await opened(build(COUNTER));
    await expect(simulation.set({ total: 5, x: [1, 2] })).rejects.toThrow('"x" takes 600 values, not 2');
    await expect(simulation.set({ total: '5' })).rejects.toThrow('takes a number');
    await expect(simulation.get('totl')).rejects.toThrow('Did you mean "total"?');
    await expect(simulation.get('x')).rejects.toThrow('Use getAll');
    await expect(simulation.step(1.5)).rejects.toThrow('whole number');
    expect(await simulation.get('total')).toBe(0);
    await simulation.close();
    await expect(simulation.step()).rejects.toThrow('closed');
  });
});

test('NaN is not silent', async () => {
  const notices = [];
  await (
    await build({ steps: 0, populations: { p: { count: 2, variables: { x: '0 / (1 - id)' } } } })
  ).run({ onNotice: (each) => notices.push(each) });
  expect(notices.at(-1)).toContain('p.x ended as NaN or Infinity in replica 1 of p');
});

test('a ZeroMQ context is used again, so that many runs do not use up the descriptors', () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const context = takeContext();
  returnContext(context);
  vi.runOnlyPendingTimers();
  expect(takeContext()).toBe(context);
});

test('errors and warnings are located, and a callback keeps its own', async () => {
  const error = await parse(pepText({ m: 'var = {x}; pr = {xx -> x};' }), 'pep').catch((thrown) => thrown);
  expect(error).toBeInstanceOf(VesicleError);
  expect(error).toMatchObject({
    kind: 'input',
    location: { line: 3, column: 24 },
    message: '<text>.pep:3:24: unknown variable "xx"\nDid you mean "x"?',
  });
  const system = await parse(pepText({ m: 'var = {x}; pr = {x [e -> ] x};' }), 'pep', { steps: 1 });
  expect(system.warnings).toEqual([expect.stringMatching(/^<text>.pep:3:27: as in PeP/)]);
  const own = new RangeError('mine');
  await expect(
    system.run({
      onProgress: () => {
        throw own;
      },
    }),
  ).rejects.toBe(own);
});

test.each([
  [() => load(7), 'the path must be a path or a file URL, not 7'],
  [
    () => build({ skin: { variables: { x: () => 5 } } }),
    '"x" must be a finite number, a text, a list or a plain object, not Function',
  ],
  [() => build(COUNTER, { set: new Map() }), 'set must be a plain object'],
  [() => parse('', 'csv'), 'xml, pep, pli or yaml'],
  [() => build(COUNTER, { replica: 3 }), 'Did you mean "replicas"?'],
  [() => build(COUNTER, { set: { x: NaN } }), 'set.x must be'],
  [async () => (await build(COUNTER)).run(), 'does not say how many steps'],
  [async () => (await build(COUNTER)).run({ steps: 3 }), 'It is one of load, parse and build.'],
  [
    async () => (await build(COUNTER)).open({ agents: 0 }),
    'agents must be a whole number from 1 to 256, not 0',
  ],
  [
    async () => (await build(COUNTER)).open({ agents: 2, cluster: 'cluster.yaml' }),
    'cannot be used together',
  ],
])('bad usage %#', async (call, message) => {
  await expect(call()).rejects.toMatchObject({ kind: 'input', message: expect.stringContaining(message) });
});

test.each([{}, { backend: 'cpu', agents: 2 }])(
  'a reset with a seed is a load with it, on %j',
  async (where) => {
    const scenario = {
      populations: {
        p: { count: 300, variables: { x: 'uniform(0, 1)' }, inputs: { x: 'x + normal(0, 1)' } },
      },
    };
    const afterTwo = async (simulation) => (await simulation.step(2), simulation.getAll('x'));
    const [simulation, seeded] = [
      await opened(await build(scenario), where),
      await opened(await build(scenario, { seed: 7 })),
    ];
    const [first, expected] = [await afterTwo(simulation), await afterTwo(seeded)];
    expect(first).not.toEqual(expected);
    for (const [options, values] of [
      [{ seed: 7 }, expected],
      [undefined, expected],
      [{ seed: 0 }, first],
    ]) {
      await simulation.reset(options);
      expect(await afterTwo(simulation)).toEqual(values);
    }
  },
);

test('no call passes over an option that it does not know', async () => {
  const system = await build(COUNTER);
  const [simulation, odd] = [await opened(system), { replica: 1 }];
  const calls = [
    system.check(odd),
    library.check('examples/arena.yaml', odd),
    simulation.reset(odd),
    simulation.set({ x: 1 }, odd),
    simulation.get('bonus', odd),
    simulation.getAll('x', odd),
    simulation.close(odd),
  ];
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow('unknown option "replica"')));
  await expect(simulation.reset({ seed: -1 })).rejects.toThrow('seed must be a whole number');
  expect(await Promise.all(['bonus', 'total'].map(simulation.get))).toHaveLength(2);
});

test('a system tells of its traps, and check of all errors', async () => {
  const scenario = {
    steps: 5,
    populations: {
      a: { count: 1, variables: { k: 0.5, u: 0, x: 0 }, inputs: { u: 1 }, programs: ['k * u -> x'] },
    },
  };
  const system = await build(scenario, { set: { u: 0 } });
  expect(system.warnings).toEqual([
    expect.stringMatching(/^<text>.yaml:\d+:\d+: the first step consumes a.k/),
    '--set u=0: this has no effect: a series or an input overwrites a.u before the first step reads it',
  ]);
  expect(await system.check()).toEqual(system.warnings);
  expect(await library.check('examples/wall-follower.pep')).toMatchObject({
    errors: [],
    warnings: { length: 2 },
  });
  const { errors } = await library.check(
    yaml('stpes: 1\npopulations: { p: { count: 1, variables: { x: y } } }'),
  );
  expect(errors).toEqual([
    expect.stringMatching(/s.yaml:1:1: .*\nDid you mean "steps"/),
    expect.stringContaining('unknown variable "y"'),
  ]);
});

test('whole numbers that f32 would round get a warning, and others none', async () => {
  const path = yaml(
    `skin: { variables: { clock: 0, unread: 0 }, series: skin.csv }
populations: { p: { table: t.csv, variables: { time: 0, y: 0 }, series: s.csv, inputs: { y: tag + k + time + skin.clock } } }`,
    {
      't.csv': 'tag,k\n1,0.1\n16777217,6.02e23\n',
      's.csv': 'time\n1700000001\n',
      'skin.csv': 'clock,unread\n99999999,99999999\n',
    },
  );
  const noticesIn = async (precision) => {
    const notices = [];
    await (await load(path)).run({ precision, backend: 'reference', onNotice: (each) => notices.push(each) });
    return notices;
  };
  expect(await noticesIn('f32')).toEqual([
    expect.stringMatching(/t.csv:1:1: f32 rounds whole numbers in p.tag: 16777217 becomes 16777216/),
    expect.stringMatching(/s.csv:1:1: .* 1700000001 becomes 1700000000/),
    expect.stringMatching(/s.yaml:2:\d+: .* skin.clock: 99999999 becomes 100000000/),
  ]);
  expect(await noticesIn('f64')).toEqual([]);
});

test('a result has its keys in the order of --json', async () => {
  const result = await (await load('examples/two-membranes.xml')).run({ digest: true });
  const printed = JSON.parse(cli(['run', 'examples/two-membranes.xml', '--json', '--digest']).stdout);
  expect(Object.keys(result)).toEqual(Object.keys(printed));
});

test('the position of a site cannot be set', async () => {
  const simulation = await opened(
    build({ populations: { p: { grid: [2], position: ['x'], variables: { v: 0 } } } }),
  );
  await expect(simulation.set({ v: 1, x: [0, 10] })).rejects.toThrow('"x" is the position of a site');
  expect([...(await simulation.getAll('x')), ...(await simulation.getAll('v'))]).toEqual([0.5, 1.5, 0, 0]);
});
