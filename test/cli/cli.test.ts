import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { cli, scratchFolder, write, xml, yaml } from '../support/run.js';
import { membrane, system } from '../support/xml.js';

const PLAIN = 'examples/two-membranes.xml';
const NO_DRIVER = { env: { ...process.env, VK_ICD_FILENAMES: 'none.json', VK_DRIVER_FILES: 'none.json' } };

const TWO_POPULATIONS = `steps: 5
skin: { variables: { total: 0 } }
populations:
  a:
    count: 300
    variables:
      x: id / 3
      luck: uniform(0, 1)
    programs: [x + 1 -> x, 1 -> skin.total]
  b: { count: 2, variables: { x: -0, y: 1 / id } }
record:
  every: 2
  values: { '=least, "a"': min(a.x), total: total }
  traces: { a: { replicas: [297], variables: [x] }, b: { replicas: [1], variables: [y, x] } }
`;

const json = (...args) => JSON.parse(cli(['run', ...args, '--json']).stdout);
const csv = (path) => parse(readFileSync(path));

test('--json has the promised fields', () => {
  const number = expect.any(Number);
  expect(json(PLAIN, '--digest', '--backend', 'reference')).toEqual({
    format: 1,
    steps: 3,
    ended: 'steps',
    backend: 'reference',
    precision: 'f64',
    agents: 1,
    lostAgents: [],
    values: { 'main.x1': 4, 'main.x2': 5, 'main.x3': 3, 'inner.y': 8 },
    populations: {},
    recorded: {},
    digest: expect.stringMatching(/^[0-9a-f]{32}$/),
    timing: {
      totalSeconds: number,
      firstStep: 0,
      steppingSeconds: number,
      programsPerSecond: number,
      replicaStepsPerSecond: 0,
      rounds: number,
      bytesUp: number,
      bytesDown: number,
      bytesBetween: 0,
      checkpoints: { count: 0, seconds: 0 },
      moves: { count: 0, seconds: 0 },
      frames: { count: 0, seconds: 0 },
      phases: {
        compute: number,
        transfer: number,
        serialize: number,
        deserialize: number,
        wait: number,
        skin: number,
      },
    },
  });
});

test('--replicas makes a swarm of a model', () => {
  const { values, populations, agents, timing } = json(
    PLAIN,
    '--replicas',
    '1_000',
    '--agents',
    '2',
    '-n',
    '4',
    '--set',
    'y=0.5',
  );
  expect([values, agents, populations.replica.count]).toEqual([{}, 2, 1000]);
  expect(populations.replica.variables['inner.y']).toEqual({ min: 8, mean: 8, max: 8, nonFinite: 0 });
  expect(timing.programsPerSecond * timing.steppingSeconds).toBeCloseTo(2 * 1000 * 4, 6);
});

test('a person gets values, statistics and a table of the phases', () => {
  const { stdout, status } = cli(['run', yaml(TWO_POPULATIONS)]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/skin\.total +1500\n/);
  expect(stdout).toMatch(/a: 300 replicas\n +variable +min +mean +max\n +a\.x +5 +54\.8333 +104\.667\n/);
  expect(stdout).toMatch(/phase +min +mean +max +share\n +compute /);
});

test('infinity and NaN are spelled out, and warned of with a variable and a replica', () => {
  const plain = cli(['run', PLAIN, '--json', '--set', 'y=-1/0', '--set', 'x2=0/0']);
  expect(JSON.parse(plain.stdout).values).toMatchObject({ 'inner.y': '-Infinity', 'main.x2': 'NaN' });
  expect([plain.status, plain.stderr]).toEqual([0, expect.stringContaining('warning: main.x2 ended as NaN')]);
  const swarm = cli(['run', PLAIN, '--replicas', '900', '--set', 'y=1/(id-777)']);
  expect([swarm.status, swarm.stderr]).toEqual([0, expect.stringMatching(/inner\.y .* replica 777/)]);
});

describe('--state', () => {
  test('writes a file for each population, at full precision', () => {
    const folder = join(scratchFolder(), 'new');
    expect(
      cli(['run', yaml(TWO_POPULATIONS), '-n', '0', '--agents', '2', '--state', join(folder, 'end.csv')])
        .status,
    ).toBe(0);
    expect(readdirSync(folder)).toEqual(['end.a.csv', 'end.b.csv']);
    const [header, ...rows] = csv(join(folder, 'end.a.csv'));
    expect(header).toEqual(['id', 'a.x', 'a.luck']);
    expect(rows.map(([id, x]) => [Number(id), Number(x)])).toEqual(
      Array.from({ length: 300 }, (_, id) => [id, id / 3]),
    );
    expect(readFileSync(join(folder, 'end.b.csv'), 'utf8')).toBe('id,b.x,b.y\n0,-0,inf\n1,-0,1\n');
  });

  test('keeps names as text, in the file and on the terminal', () => {
    const path = join(scratchFolder(), 'end.csv');
    const { stdout } = cli([
      'run',
      xml(system(membrane('=cmd', { 'a,"b"': 1, 'c\u009b2J': 2 }))),
      '-n',
      '1',
      '--state',
      path,
    ]);
    expect(csv(path)).toEqual([
      ['id', `'=cmd.a,"b"`, "'=cmd.c\u009b2J"],
      ['0', '1', '2'],
    ]);
    expect(stdout).toContain('=cmd.c\ufffd2J');
  });
});

describe('--out', () => {
  test('writes the records and the traces', () => {
    const folder = scratchFolder();
    cli(['run', yaml(TWO_POPULATIONS), '--agents', '2', '--out', folder]);
    expect(csv(join(folder, 'record.csv'))).toEqual([
      ['step', `'=least, "a"`, 'total'],
      ...[0, 2, 4, 5].map((step) => [step, step, 300 * step].map(String)),
    ]);
    expect(readFileSync(join(folder, 'traces.csv'), 'utf8')).toBe(
      `step,population,id,x,y\n${[0, 2, 4, 5].map((step) => `${step},a,297,${99 + step},\n${step},b,1,-0,1\n`).join('')}`,
    );
  });

  test.each([
    [
      'a swarm',
      TWO_POPULATIONS,
      's.yaml',
      ['--seed', '9', '--replicas', 'a=400', '--set', 'a.x=normal(0, 1)', '--precision', 'f32'],
    ],
    ['a model that stops itself', readFileSync('examples/exponential.xml'), 'e.xml', ['--set', 'x=2']],
  ])('writes all that is needed to repeat %s', (_, content, name, flags) => {
    const cwd = dirname(write({ [name]: content }));
    const printed = JSON.parse(
      cli(['run', name, ...flags, '--out', 'out', '--digest', '--json'], { cwd }).stdout,
    );
    const { repeat, ...result } = JSON.parse(readFileSync(join(cwd, 'out/run.json'), 'utf8'));
    expect(result).toEqual(printed);

    const elsewhere = dirname(write(Object.fromEntries(repeat.files.map(({ path, text }) => [path, text]))));
    const again = JSON.parse(cli([...repeat.arguments, '--digest', '--json'], { cwd: elsewhere }).stdout);
    expect(again).toMatchObject({ digest: printed.digest, steps: printed.steps, ended: printed.ended });
  });

  test('leaves an earlier run alone when the new one cannot start', () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'record.csv'), 'earlier');
    expect(
      cli([
        'run',
        'bench/workloads/feedback.yaml',
        '--backend',
        'reference',
        '--replicas',
        '4e9',
        '--out',
        folder,
      ]).status,
    ).toBe(2);
    expect(readFileSync(join(folder, 'record.csv'), 'utf8')).toBe('earlier');
  });

  test.skipIf(!existsSync('/dev/full'))('says so when the disk is full', () => {
    const folder = scratchFolder();
    symlinkSync('/dev/full', join(folder, 'record.csv'));
    const { status, stderr } = cli(['run', PLAIN, '--out', folder]);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/cannot write .*record.csv: no space left on device\n$/),
    ]);
  });
});

describe('bad usage exits with 2, and without a stack trace', () => {
  const taken = join(scratchFolder(), 'taken.csv');
  mkdirSync(taken);
  const huge = yaml(
    readFileSync('test/cases/exchange.yaml', 'utf8')
      .replace('1000', '4e9')
      .replace('e: 1', `${[...Array(200).keys()].map((n) => `v${n}: 0\n      `).join('')}e: 1`),
  );

  test.each([
    [[], 'Usage: vesicle'],
    [['rnu'], 'Did you mean run?'],
    [['run'], "missing required argument 'file'"],
    [['run', PLAIN, '--step', '3'], '--steps'],
    [['run', PLAIN, '--steps', 'many'], '--steps many: the number of steps must be a whole number'],
    [['run', PLAIN, '--agents', '0'], 'from 1 to 256'],
    [['run', PLAIN, '--threads', '0'], 'from 1 to 1024'],
    [['explain', PLAIN, '--wat', '--dot'], 'cannot be used with'],
    [['explain', PLAIN, '--wgsl', '--precision', 'f64'], 'WGSL has no f64'],
    [['run', PLAIN, '--codec', 'xml'], 'typed, msgpack, json'],
    [['run', PLAIN, '--gpu-api', 'metal'], 'cuda, webgpu'],
    [['run', 'gone.xml'], 'cannot read gone.xml: no such file'],
    [['run', 'README.md'], 'not a kind of file'],
    [['run', PLAIN, '--state', 'end.txt'], 'must end in .csv or .arrow'],
    [['run', PLAIN, '--state', taken], 'it is a folder'],
    [['run', PLAIN, '--out', 'package.json'], 'package.json is a file'],
    [
      ['run', PLAIN, '--out', dirname(taken), '--state', join(dirname(taken), 'record.csv')],
      '--out writes that file too',
    ],
    [['run', PLAIN, '--state', `${taken}.csv`, '--timeline', `${taken}.csv`], '--state writes that file too'],
    [['run', huge, '--agents', '2'], 's.yaml:9:12: the swarm is too big'],
  ])('case %#', (args, message) => {
    const { status, stdout, stderr } = cli(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe.skipIf(process.platform !== 'linux')('without a Vulkan driver', () => {
  test('doctor says what to install', () => {
    const { status, stdout, stderr } = cli(['doctor'], NO_DRIVER);
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/no adapter was found[^]*libvulkan1/);
  });

  test('auto runs on the CPU, and gpu points to doctor', () => {
    const auto = cli(['run', 'examples/arena.yaml', '--replicas', '9', '-n', '1', '--json'], NO_DRIVER);
    expect(JSON.parse(auto.stdout).backend).not.toBe('gpu');
    const gpu = cli(['run', PLAIN, '--backend', 'gpu', '--agents', '2'], NO_DRIVER);
    expect([gpu.status, gpu.stderr]).toEqual([2, expect.stringContaining('vesicle doctor')]);
  });
});
