// --state as Arrow, --state-variables and --trace.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { load } from '../../src/index.js';
import { freshPath, resume } from '../support/checkpoints.js';
import { cli, hasGpu, pep, scratchFolder, xml, yaml } from '../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

const TWO = yaml(`steps: 0
skin: { variables: { s: 1 } }
populations:
  p: { count: 30_000, variables: { a: id / 3, b: 1 / (id - 1), c: -id } }
  q: { count: 2, variables: { c: 7 } }
  r: { count: 1, variables: { d: 0 } }`);

async function written(file, name, options) {
  const folder = scratchFolder();
  await (await load(file, { steps: 0 })).run({ backend: 'cpu', state: join(folder, name), ...options });
  return Object.fromEntries(readdirSync(folder).map((each) => [each, readFileSync(join(folder, each))]));
}

test.each([
  ['f64', Number, 'Float64'],
  ['f32', Math.fround, 'Float32'],
])('Arrow has every replica in order, in %s', async (precision, round, type) => {
  const bytes = (await written(TWO, 'end.arrow', { precision, agents: 2 }))['end.p.arrow'];
  const table = tableFromIPC(bytes);
  const ids = [...Array(30_000).keys()];
  expect([String(bytes.subarray(0, 6)), table.batches.length > 1]).toEqual(['ARROW1', true]);
  expect(table.schema.fields.map(String)).toEqual([
    'id: Int64',
    ...['a', 'b', 'c'].map((name) => `p.${name}: ${type}`),
  ]);
  expect([...table.getChild('id').toArray()]).toEqual(ids.map(BigInt));
  expect([...table.getChild('p.b').toArray()]).toEqual(ids.map((id) => round(1 / (id - 1))));
});

test('--state-variables picks columns in its order, from each population that has them', async () => {
  const files = await written(TWO, 'end.csv', { stateVariables: ['c', 'p.a'], agents: 2 });
  expect(Object.keys(files)).toEqual(['end.p.csv', 'end.q.csv']);
  expect(String(files['end.p.csv'])).toMatch(/^id,p.c,p.a\n0,-0,0\n[^]*\n29997,-29997,9999\n/);
  await expect(written(TWO, 'end.csv', { stateVariables: ['s'] })).rejects.toThrow('a variable of the skin');
  await expect(written(TWO, 'end.csv', { stateVariables: ['p.aa'] })).rejects.toThrow('Did you mean "p.a"?');
});

test('a name like a formula stays text in CSV, is itself in Arrow, and comes back as a table', async () => {
  const model = xml(system(membrane('=m', { x: 1, y: 2 })));
  const csv = (await written(model, 'end.csv', { stateVariables: ['y'] }))['end.csv'];
  expect(String(csv)).toBe("id,'=m.y\n0,2\n");
  expect(
    tableFromIPC((await written(model, 'end.arrow'))['end.arrow'])
      .get(0)
      .toJSON(),
  ).toEqual({ id: 0n, '=m.x': 1, '=m.y': 2 });
  const again = yaml(`populations: { p: { model: ${model}, table: t.csv } }`, {
    't.csv': String(csv).replace('0,2', '0,5'),
  });
  expect(String((await written(again, 'end.csv'))['end.csv'])).toContain('\n0,1,5\n');
});

test('no output replaces an input', () => {
  const path = yaml('populations: { p: { table: record.csv } }', { 'record.csv': 'a\n1\n' });
  for (const flags of [
    ['--out', dirname(path)],
    ['--state', join(dirname(path), 'record.csv')],
  ])
    expect(cli(['run', path, '--steps', '1', ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('would be replaced'),
    });
});

test.each([['reference'], ['cpu', '--agents', '2'], ...(hasGpu ? [['gpu', '--precision', 'f32']] : [])])(
  '--trace tells each step on %s',
  (...backend) => {
    const path = yaml(`steps: 2
skin: { variables: { s: 0 } }
populations: { p: { count: 1, variables: { x: 0, e: 1.5 }, inputs: { x: step }, programs: ["4 * x [e ->] 3|x + 1|skin.s"] } }`);
    expect(cli(['run', path, '--trace', '--backend', ...backend]).stdout.split('The skin')[0]).toBe(`step 0
  skin
    values    skin.s=0
  p 0
    values    p.x=0 p.e=1.5

step 1
  skin
    fired     nothing
    values    skin.s=1
  p 0
    inputs    p.x=1
    fired     4 * p.x [p.e ->] 3|p.x + 1|skin.s   (produced 4)
    consumed  p.x=1
    values    p.x=3 p.e=1.5

step 2
  skin
    fired     nothing
    values    skin.s=1
  p 0
    inputs    p.x=2
    fired     nothing
    values    p.x=2 p.e=1.5

`);
  },
);

test('--trace shows the random choice that was made, changes no result, and leaves --json one object', () => {
  const words = ['run', pep({ m: 'var = {a, b}; pr = {1 -> a}; pr = {1 -> b};' }), '-n', '20', '--json'];
  const { stdout, stderr } = cli([...words, '--trace']);
  const { values } = JSON.parse(stdout);
  expect(values).toEqual(JSON.parse(cli(words).stdout).values);
  expect(stderr.match(/fired.*m\.a/g)).toHaveLength(values['m.a']);
  expect(cli([...words, '--trace', '--replicas', '1e6'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--trace is for up to'),
  });
});

test('--trace follows chosen replicas of a large swarm over chosen steps', () => {
  const path = yaml(`steps: 50
populations:
  p: { count: 100_000, variables: { x: id }, inputs: { x: x + 1 } }
  q: { count: 3, variables: { y: 0 } }`);
  const traced = (...flags) => cli(['run', path, '--backend', 'cpu', '--agents', '2', ...flags]);
  const { stdout } = traced('--trace-replicas', 'p=99998-,7', '--trace-steps', '20,49-');
  expect(stdout.match(/^step \d+|^ {2}[pq] \d+$|inputs.*/gm).map((line) => line.trim())).toEqual(
    [20, 49, 50].flatMap((step) => [
      `step ${step}`,
      ...[7, 99_998, 99_999].flatMap((id) => [`p ${id}`, `inputs    p.x=${id + step}`]),
    ]),
  );
  expect(traced('--trace-replicas', 'q=3').stderr).toContain(
    'a replica of q must be a whole number from 0 to 2',
  );
  expect(traced('--trace-replicas', '3').stderr).toContain('--trace-replicas p=3');
  expect(traced('--trace-replicas', 'p=0-').stderr).toContain('--trace is for up to');
});

test('--trace changes no bit of a folded model, in a run or in a resume', () => {
  const child = (value, rank) =>
    membrane(`c${rank}`, { [`x${rank}`]: value }, [
      rule(op('times', cn(2.1), ci(`x${rank}`)), [
        [1, `x${rank}`],
        [1, 'total'],
      ]),
    ]);
  const path = xml(system(membrane('s', { total: 0 }, [], [0.134, 0.847, 0.764, 0.255].map(child))));
  const [kept, words] = [
    freshPath(),
    ['run', path, '--precision', 'f32', '--backend', 'cpu', '--json', '--digest'],
  ];
  const digestOf = (...flags) => JSON.parse(cli([...words, ...flags]).stdout).digest;
  const straight = digestOf('-n', '20');
  expect(digestOf('-n', '20', '--no-fold')).not.toBe(straight);
  expect(digestOf('-n', '20', '--trace')).toBe(straight);
  digestOf('-n', '15', '--checkpoint', kept);
  expect(resume(kept, '--steps', '20', '--trace')).toMatchObject({
    digest: straight,
    stderr: expect.stringContaining('fired     2.1 * c3.x3 -> 1|c3.x3 + 1|s.total'),
  });
});

test('a run gives the traps of its file, and for a NaN the command that finds the first', () => {
  const path = yaml(`steps: 5
populations: { a: { count: 1, variables: { x: 10, u: 0, spare: 7 }, inputs: { x: x + sqrt(u - 1) }, programs: [x -> u] } }`);
  const { status, stderr } = cli(['run', path, '--set', 'u=0.5', '--backend', 'reference']);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/declares a.spare[^]*builds on a.x[^]*ended as NaN/),
  ]);
  const again = cli(/To find the first: vesicle (.*)/.exec(stderr)[1].replaceAll("'", '').split(' '));
  expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining('where a.u - 1 = -0.5') });
});

test('a swarm of inputs alone reports replica steps', () => {
  const path = yaml('steps: 5\npopulations: { p: { count: 9, variables: { x: 0 }, inputs: { x: step } } }');
  expect(cli(['run', path]).stdout).toMatch(/s: [\d.]+ \w* ?replica steps a second\.\n/);
  const { replicaStepsPerSecond, steppingSeconds } = JSON.parse(cli(['run', path, '--json']).stdout).timing;
  expect(replicaStepsPerSecond * steppingSeconds).toBeCloseTo(45);
});
