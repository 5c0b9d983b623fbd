import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { survey } from '../../src/numerical/check/survey.js';
import { trapsOf } from '../../src/numerical/check/traps.js';
import { check } from '../support/properties.js';
import { richScenarios } from '../support/random-models.js';
import { cli, errorsOf, headline, pep, pepText, run, xml, yaml } from '../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

async function traps(path) {
  const { swarm, steps } = await loadJob(path, { fold: false }, () => undefined);
  return trapsOf(swarm, steps).map((notice) => headline(notice, path));
}

describe('every error is found at once', () => {
  test('in a scenario and the files that it names', async () => {
    const text = `steps: many
populations:
  p:
    model: m.pep
    table: t.csv
    variables: { x: 1 + }
    inputs: { x: sine(x), q: 1 }
    programs: [xx -> yy]
stop: x`;
    const files = {
      'm.pep': pepText({ m: 'var = {a}; var0 = (one); pr = {b -> c};' }),
      't.csv': 'a\n?\n1\n!\n',
    };
    expect((await errorsOf(yaml(text, files))).map((line) => line.split(': ')[0]).sort()).toEqual([
      ...['m.pep:3:26', 'm.pep:3:38', 'm.pep:3:43'],
      ...[
        's.yaml:1:8',
        's.yaml:6:24',
        's.yaml:7:18',
        's.yaml:7:27',
        's.yaml:8:16',
        's.yaml:8:22',
        's.yaml:9:7',
      ],
      ...['t.csv:2:1', 't.csv:4:1'],
    ]);
  });

  test('in XML', async () => {
    const rules = [rule(op('tims', ci('x')), [[1, 'x']]), rule(op('add', ci('y'), cn(1)), [[0, 'z']])];
    expect(await errorsOf(xml(system(membrane('m', { x: 'one' }, rules))))).toEqual(
      ['initialValue must be', '<tims> is not', 'add up to 0', 'variable "y"', 'variable "z"'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  test('whatever else is wrong in a key that declares nothing, or in another population', async () => {
    const text =
      'recrd: {}\npopulations:\n  p: { model: gone.pep, count: 1 }\n  q: { count: 1, variables: { x: aa + bb } }';
    expect(await errorsOf(yaml(text))).toEqual(
      ['"recrd"', 'gone.pep', '"aa"', '"bb"'].map((words) => expect.stringContaining(words)),
    );
  });

  test('but for names that a part which was not read may declare', async () => {
    expect(
      await errorsOf(yaml('populations: { p: { count: 1, varaibles: { x: 1 }, programs: [x -> x] } }')),
    ).toHaveLength(1);
    expect(
      await errorsOf(yaml('populations: { p: { model: gone.pep, count: 1, inputs: { x: y } } }')),
    ).toHaveLength(1);
  });
});

const FILES = { 't.csv': 'x\n1\n', 's.csv': 'x\n1\n2\n' };
const swarm = (keys, rest = '') => yaml(`populations: { p: { count: 1, ${keys} } }\n${rest}`, FILES);

test.each([
  [
    'variables: { e: 1, y: 0 }, programs: ["5 [e ->] y"]',
    '',
    'can never fire: its production has no variable',
  ],
  [
    'variables: { e: 1 }, programs: ["e [e ->] e"]',
    '',
    'can never fire: the enzyme p.e would have to exceed itself',
  ],
  ['variables: { e: 1, x: 2 }, programs: ["x [e ->] x", 1 -> x]', '', 'the enzyme p.e never exceeds'],
  ['variables: { k: 2, x: 1 }, programs: [k * x -> x]', '', 'the first step consumes p.k,'],
  [
    'variables: { x: 0, y: 0 }, inputs: { x: step }, programs: [x -> y]',
    'record: { values: { x: sum(p.x) } }',
    '2:24: p.x is recorded, and is 0 in every row after step 0, since the step consumes it',
  ],
  ['variables: { x: 0 }', 'record: { traces: { p: { replicas: [0] } } }', 'p.x is recorded, and is 0'],
  [
    'variables: { x: 0 }, inputs: { x: step }, programs: [1 -> x]',
    '',
    'overwrites p.x before anything reads its shares from programs',
  ],
  [
    'variables: { k: 2, x: 1 }, inputs: { k: 0.99 * k }, programs: [k * x -> x]',
    '',
    'this input builds on p.k, but a program consumes that in every step',
  ],
  ['variables: { x: 1, n: 0, u: 0 }, inputs: { n: x + 1, x: n }, programs: [x -> u]', '', 'builds on p.x'],
  [
    'variables: { gain: 1, gian: 2, x: 0 }, inputs: { x: x + gain }',
    '',
    'declares p.gian, and nothing reads that; did you mean "gain"?',
  ],
  ['table: t.csv, variables: { x: 0, y: 0 }, inputs: { y: x }', '', 'reads its value from the table'],
  ['variables: { k: 2, y: 0 }, inputs: { y: y + k }, programs: [k -> y]', '', 'the first step consumes p.k,'],
  [
    'cycle: 2, variables: { x: 0, y: 0 }, inputs: { x: 1 }, programs: [x + 0 * y -> y]',
    'steps: 8\nrecord: { every: 2, values: { y: sum(p.y) } }',
    'p.y is recorded, and is 0',
  ],
  ['variables: { x: 5 }, inputs: { x: step }', '', 'reads its initial value'],
  ['table: t.csv, variables: { x: 5 }', '', 'reads its value from the table'],
  ['variables: { x: 0 }, series: s.csv, inputs: { x: 1 }', '', 'reads its value from the series'],
  ['variables: { e: 9, x: 0 }, programs: ["x - 4 [e ->] x"]', '', 'in step 4 p.x can be negative'],
])('the trap %#', async (keys, rest, words) => {
  expect(await traps(swarm(keys, rest))).toEqual([expect.stringContaining(words)]);
});

test.each([
  [
    'an enzyme that grows for longer than is followed',
    'variables: { e: 0, x: 1e6, y: 0 }, programs: [1 -> e, "x [e ->] y"]',
    '',
  ],
  ['a gain that is a constant', 'variables: { k: 2, x: 1 }, constants: [k], programs: [k * x -> x]', ''],
  ['a gain that is given back', 'variables: { k: 2, x: 1 }, programs: [k * x -> x, k -> k]', ''],
  [
    'a sum that a program resets now and then',
    'variables: { x: 0, e: 0, y: 0 }, inputs: { x: x + 1, e: 9 * (step % 3) }, programs: ["x [e ->] y"]',
    '',
  ],
  ['an input of a cycle', 'cycle: 2, variables: { x: 0, y: 0 }, inputs: { x: step }, programs: [x -> y]', ''],
  ['a variable that is only an output', 'variables: { x: 0 }, inputs: { x: step }', ''],
  ['a run of one step', 'variables: { k: 2, x: 1 }, programs: [k * x -> x]', 'steps: 1'],
  [
    'an output that is read and then cleared',
    'variables: { v: 0, x: 0 }, inputs: { x: x + v, v: step }, programs: [1 -> v]',
    '',
  ],
  [
    'a share that is recorded first',
    'variables: { x: 0 }, inputs: { x: step }, programs: [1 -> x]',
    'record: { values: { x: sum(p.x) } }',
  ],
])('%s is no trap', async (_, keys, rest) => {
  expect(await traps(swarm(keys, rest))).toEqual([]);
});

test('a PeP program without variables would not fire in SimP', async () => {
  expect(await traps(pep({ m: 'var = {x}; E = {e}; pr = {1 [e -> ] x};' }))).toEqual([
    expect.stringMatching(/^m.pep:3:33: .*always fires in PeP/),
  ]);
});

test.each(['arena.yaml', 'fireflies.yaml', 'gain-sweep.yaml', 'replay.yaml', 'exponential.xml'])(
  '%s has none',
  async (name) => {
    expect(await traps(`examples/${name}`)).toEqual([]);
  },
);

test('the bounds hold all values of a run', () =>
  check(fc.tuple(richScenarios, fc.boolean()), 25, async ([scenario, isEndless]) => {
    const { job, state } = await run(yaml(JSON.stringify({ ...scenario, record: undefined })), {
      replicas: ['p=9', 'q=5'],
    });
    const [, ...findings] = survey(job.swarm, { steps: isEndless ? Infinity : job.steps });
    Object.values(state).forEach((columns, population) =>
      Object.values(columns).forEach((values, index) => {
        const [least, most] = findings[population].afterSteps[index];
        expect(values.filter((value) => value < least - 1e-9 || value > most + 1e-9)).toEqual([]);
      }),
    );
  }));

test('a model too large for the heap is still checked for errors, and is not converted', () => {
  const path = pep({ m: `var = {x}; E = {e}; ${'pr = {x [e -> ] x};'.repeat(12_000)}` });
  const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=64 --max-semi-space-size=1' };
  expect(cli(['check', path], { env })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('cannot look for traps'),
  });
  expect(cli(['convert', path, `${path}.xml`], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Set NODE_OPTIONS'),
  });
});

test('the command exits with 2 for errors, which it gives in file order, and with 0 for warnings', () => {
  const bad = cli(['check', yaml('stop: nothing\nskin: { variables: { x: 1 + } }')]);
  expect([bad.status, bad.stdout, bad.stderr.match(/s.yaml:\d/g)]).toEqual([
    2,
    expect.stringContaining(': 2 errors, 0 warnings'),
    ['s.yaml:1', 's.yaml:2'],
  ]);
  expect(cli(['check', 'examples/wall-follower.pep'])).toMatchObject({
    status: 0,
    stdout: 'examples/wall-follower.pep: 0 errors, 2 warnings\n',
  });
});

test.each(['--set=x', '--replicas=many'])('check counts %s among its errors', (flag) => {
  expect(cli(['check', 'examples/arena.yaml', flag])).toMatchObject({
    status: 2,
    stdout: 'examples/arena.yaml: 1 error, 0 warnings\n',
  });
});
