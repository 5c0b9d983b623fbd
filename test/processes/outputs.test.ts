// --state as Arrow, --state-variables and --trace.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { load } from '../../src/index.js';
import { cli, hasGpu, pep, scratchFolder, xml, yaml } from '../support/run.js';
import { membrane, system } from '../support/xml.js';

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

test.each([['reference'], ['cpu', '--agents', '2'], ...(hasGpu ? [['gpu']] : [])])(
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
