// Active membranes as users meet them: the examples, the outputs, checkpoints, the other commands and the library.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { parse as parseCsv } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { chooseEngine } from '../../coordinator/active/demands.js';
import { runOf } from '../../coordinator/active/dynamics.js';
import { load, parse } from '../../src/index.js';
import { loadSystem } from '../../src/library/load-system.js';
import { formatProfile } from '../../src/output/profile-text.js';
import { profileJob } from '../../src/run/profile.js';
import { resolveSettings } from '../../src/run/settings.js';
import { foraging, loadActive, pli } from '../support/active.js';
import { copyOf, freshPath } from '../support/checkpoints.js';
import { cli, inProcess, refusal, scratchFolder, yaml } from '../support/run.js';

const QUEENS = 'examples/queens.pli';

const json = (...args) => {
  const { status, stdout, stderr } = cli([...args, '--json', '--digest']);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
};

const rowsOf = (path) => parseCsv(readFileSync(path), { columns: true });

test('queens.pli has the known numbers of solutions, whatever the choices', async () => {
  for (const [n, solutions] of [
    [1, 1],
    [2, 0],
    [3, 0],
    [4, 2],
    [5, 10],
    [7, 40],
  ]) {
    const system = await load(QUEENS, { set: { n }, choice: n % 2 ? 'random' : 'first' });
    const { environment, membranes, ended } = await system.run({ backend: 'cpu' });
    expect([environment, membranes - 1, ended]).toEqual([
      { [solutions ? 'Yes' : 'No']: 1 },
      solutions,
      'halted',
    ]);
  }
});

test('its boards can be read from --state, on agents over sockets', () => {
  const state = join(scratchFolder(), 'boards.csv');
  const result = json('run', QUEENS, '--agents', '3', '--state', state, '--state-variables', 'queen');
  expect(result).toMatchObject({
    steps: 130,
    ended: 'halted',
    environment: { Yes: 1 },
    skin: { solution: 4 },
    membranes: 5,
    peakMembranes: 87,
  });
  expect(Object.keys(result)).not.toEqual(expect.arrayContaining(['values']));
  const boards = {};
  for (const { membrane, object } of rowsOf(state).filter(({ object }) => object))
    boards[membrane] = (boards[membrane] ?? '') + object.at(-2);
  expect(Object.values(boards)).toEqual(['246135', '362514', '415263', '531642']);
});

const NESTED = "@mu = [b{10}, b{2,-1}*2, b{2} +[a*5000000000 -[]'in{1,2}]'2 [c]'2]'1;";

test('--state has a row for each membrane and object, in CSV and in Arrow', async () => {
  const [system, folder] = [await load(pli(NESTED)), scratchFolder()];
  for (const name of ['s.csv', 's.arrow']) await system.run({ state: join(folder, name) });
  expect(readFileSync(join(folder, 's.csv'), 'utf8').split('\n')).toEqual([
    'membrane,parent,label,charge,object,count',
    '0,,1,0,b{2},1',
    '0,,1,0,"b{2,-1}",2',
    '0,,1,0,b{10},1',
    '1,0,2,1,a,5000000000',
    '2,1,"in{1,2}",-1,,0',
    '3,0,2,0,c,1',
    '',
  ]);
  const arrow = tableFromIPC(readFileSync(join(folder, 's.arrow'))).toArray();
  expect(arrow.map((row) => Object.values(row.toJSON()).map((cell) => String(cell ?? '')))).toEqual(
    rowsOf(join(folder, 's.csv')).map(Object.values),
  );

  const state = join(folder, 'some.csv');
  await system.run({ state, stateVariables: ['b{2', '-1}', 'c'] });
  expect(rowsOf(state).map(({ object }) => object)).toEqual(['b{2,-1}', '', '', 'c']);
  await expect(system.run({ state, stateVariables: ['bb'] })).rejects.toThrow('unknown object "bb"');
});

test('--trace shows the rules and each configuration', () => {
  const path = pli(
    "@mu = [[a, b*2]'2]'1; [a]'2 --> +[x] -[y]; [b --> c]'2; +[x]'2 --> Yes; [Yes]'1 --> []Yes;",
  );
  expect(cli(['run', path, '--trace', '--json', '--backend', 'cpu']).stderr).toMatchInlineSnapshot(`
    "step 0
      environment: #
      0: []'1 #
        1: []'2 a, b*2

    step 1
      in 1: [a]'2 --> +[x]'2 -[y]'2
      in 1: [b --> c]'2   (2 times)
      environment: #
      0: []'1 #
        1: +[]'2 c*2, x
        2: -[]'2 c*2, y

    step 2
      in 1: +[x]'2 --> Yes
      environment: #
      0: []'1 Yes, c*2
        1: -[]'2 c*2, y

    step 3
      in 0: [Yes]'1 --> []'1 Yes
      environment: Yes
      0: []'1 c*2
        1: -[]'2 c*2, y

    "
  `);
});

test('a run is resumed on another engine and split, with its records', () => {
  const [path, kept, out] = [foraging(), freshPath(), scratchFolder()];
  const flags = ['--choice', 'random', '--seed', '3'];
  const whole = json('run', path, ...flags, '--steps', '20');
  json('run', path, ...flags, '--steps', '9', '--backend', 'reference', '--checkpoint', kept);
  const resumed = json('resume', kept, '--steps', '20', '--backend', 'cpu', '--agents', '2', '--out', out);
  expect(resumed).toMatchObject({
    digest: whole.digest,
    peakMembranes: whole.peakMembranes,
    timing: { firstStep: 9 },
  });
  const records = rowsOf(join(out, 'record.csv'));
  expect([records.length, records[0], records[20].membranes]).toEqual([
    21,
    { step: '0', membranes: '3' },
    `${whole.membranes}`,
  ]);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('The environment');
  expect(json(...JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).repeat.arguments).digest).toBe(
    whole.digest,
  );
});

test('a checkpoint of format 2 still opens', () => {
  const kept = copyOf('test/checkpoints/format-2/membranes');
  // The state is that which its own release had. The random choices after it are this release's.
  expect(json('resume', kept, '--steps', '6').digest).toBe('e585d448a541350ecb526b64e72e9e24');
  const { environment, skin, membranes, peakMembranes, digest } = json('resume', kept, '--steps', '12');
  expect({ environment, skin, membranes, peakMembranes, digest }).toMatchInlineSnapshot(`
    {
      "digest": "78b44e813a1d4be443df0b64d5621887",
      "environment": {
        "lost": 5,
      },
      "membranes": 33,
      "peakMembranes": 33,
      "skin": {
        "bulk": 10000000000,
        "fed": 14,
        "remains": 5,
        "sun": 1,
      },
    }
  `);
});

test('growth past --max-membranes exits with 1, also after a resume', () => {
  const kept = freshPath();
  json('run', QUEENS, '--max-membranes', '50', '--steps', '5', '--checkpoint', kept);
  const { status, stderr } = cli(['resume', kept, '--steps', '200']);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/has 5\d membranes, and --max-membranes allows 50\n/),
  ]);
});

test('what is for the other family is refused', async () => {
  const path = pli(NESTED);
  expect(await refusal(path, { replicas: ['3'] })).toContain(
    '--replicas 3: active membranes are not replicated',
  );
  expect(await refusal(path, { randomize: true })).toContain('pass --choice random');
  expect(await refusal('examples/two-membranes.xml', { choice: 'random' })).toContain(
    'only active membranes',
  );
  expect(await refusal(yaml('populations: { p: { model: m.pli, count: 2 } }', { 'm.pli': '' }))).toMatch(
    /^s.yaml:1:28: a population cannot be of m.pli/,
  );
  await expect((await load(path)).open()).rejects.toThrow('open is for numerical systems');
  await expect((await load('examples/two-membranes.xml')).run({ maxMembranes: 5 })).rejects.toThrow(
    'only active membranes divide',
  );
});

test('check and explain', () => {
  for (const example of [QUEENS, 'examples/sat.pli'])
    expect(cli(['check', example]).stdout).toBe(`${example}: 0 errors, 0 warnings\n`);
  const path = pli("@mu = [[a]'2]'1; [a]'2 --> +[b] -[b]; x +[]'2 --> [a]; +[b --> c{i}]'2 : 1 <= i <= 2;");
  expect(cli(['check', path]).stdout).toMatch(/0 errors, [1-9] warnings?\n$/);
  expect(cli(['explain', path]).stdout).toMatchInlineSnapshot(`
    "Membranes at step 0: 2
      []'1 with 0 distinct objects
        []'2 with 1 distinct object

    Rules: 4, on 5 objects
      membrane   evolution   send-in   send-out   dissolution   division
      []'2               0         0          0             0          1
      +[]'2              2         1          0             0          0

    Across agents
      The skin's children are split, each with all that is inside it. The children can take 1 object from the skin.
      A step is one exchange, and more only where the skin has fewer copies of one than children that might take
      it.

    Engines
      reference, cpu and gpu all take its shape, and give the same result.
      auto picks reference, since the system stays small.
    "
  `);
  expect(cli(['explain', path, '--rules']).stdout.split('\n')).toHaveLength(5);
});

test('auto goes by how large the system will grow', async () => {
  const pick = async (path, set = [], hasGpus = true) =>
    (await chooseEngine(runOf(await loadActive(path, { set })), 2 ** 32, async () => hasGpus)).backend;
  const doubling = (times) => pli(`@mu = [[d{0}]'2]'1; [d{k}]'2 --> [d{k+1}] [d{k+1}] : 0 <= k < ${times};`);
  expect([
    await pick(doubling(2)),
    await pick(doubling(16)),
    await pick(doubling(28)),
    await pick(doubling(28), [], false),
  ]).toEqual(['reference', 'cpu', 'gpu', 'cpu']);
  const amongIdle = (
    index,
  ) => `@mu = [${Array.from({ length: 8 }, (_, rank) => `[${rank === index ? 'd{0}' : ''}]'2`).join(' ')}]'1;
    [d{k}]'2 --> [d{k+1}] [d{k+1}] : 0 <= k < 19;`;
  for (const index of [0, 1, 7]) expect(await pick(pli(amongIdle(index)))).toBe('cpu');
  expect([await pick(QUEENS, ['n=8']), await pick(QUEENS, ['n=14'])]).toEqual(['cpu', 'gpu']);
  expect(
    await pick(pli("@mu = [[a, d{0}]'2]'1; [a --> a*9]'2; [d{k}]'2 --> [d{k+1}] [d{k+1}] : 0 <= k < 12;")),
  ).toBe('reference');
});

test('the library reads a text, and hears the membranes of every step', async () => {
  const system = await parse(
    "@model<membrane_division> def main() { @mu = [[a]'2]'1; [a]'2 --> [b] [c]; [c]'2 --> __proto__; }",
    'pli',
  );
  const rows = [];
  const result = await system.run({ onRecord: ({ values }) => rows.push(values.membranes) });
  expect([system.steps, rows, Object.keys(result.skin), result.values]).toEqual([
    undefined,
    [2, 3, 2],
    ['__proto__'],
    {},
  ]);
});

test('a profile times whole runs', async () => {
  const options = {
    agents: inProcess(2),
    agentCounts: [1, 2],
    codecs: ['typed'],
    repeats: 1,
    backend: 'cpu',
  };
  const system = await loadSystem(QUEENS, {}, () => undefined);
  const settings = await resolveSettings(system.job, options);
  const profile = await profileJob(system.job, await system.profiled(settings), settings, options);
  expect(profile.rows.map(({ agents, steps, gather }) => [agents, steps, gather.values > 0])).toEqual([
    [1, 130, true],
    [2, 130, true],
  ]);
  expect(profile.predicted.predictions.every(({ stepSeconds }) => stepSeconds > 0)).toBe(true);
  expect(formatProfile(profile)).toMatch(/^examples\/queens.pli: up to 87 membranes on cpu/);
  expect(formatProfile(profile)).not.toContain('replica');
});
