// NaN and Infinity: those that stay, those that pass, and where the first came from.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadJob, runSwarm } from '../../bench/runs.js';
import { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { nonFiniteWarnings } from '../../src/output/numerical/non-finite.js';
import { freshPath, warn } from '../support/checkpoints.js';
import { check, outcome } from '../support/properties.js';
import { richScenarios } from '../support/random-models.js';
import { hasGpu, headline, inProcess, jobIn, pep, run, runLoaded, xml, yaml } from '../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

const ENGINES = [['reference'], ['cpu'], ...(hasGpu ? [['gpu']] : [])];

const swarm = (keys, rest = '', count = 600) =>
  yaml(`steps: 10\npopulations: { b: { count: ${count}, ${keys} } }\n${rest}`);

const PASSING =
  'variables: { d: 0, e: 9, brake: 0 }, inputs: { d: "if(id == 300 and step < 6, sqrt(-1), 1)" }, programs: ["d [e ->] brake"]';

async function warningsOf(path, options = {}) {
  const job = await loadJob(path, options, warn);
  const precision = options.backend === 'gpu' ? 'f32' : undefined;
  return nonFiniteWarnings(await runSwarm(job, { backend: 'reference', precision, ...options })).warnings;
}

async function firstNan(path, options = {}) {
  const error = await run(path, { stopOnNan: true, ...options }).then(
    () => expect.fail('the run went through'),
    (thrown) => thrown,
  );
  return [headline(error, path), error.fix];
}

describe('a NaN that is gone by the end is told of', () => {
  test.each(ENGINES)('on %s, from any agent', async (backend) => {
    expect(await warningsOf(swarm(PASSING), { backend, agents: inProcess(3) })).toEqual([
      'b.d was NaN in replica 300 of b during the run',
    ]);
  });

  test.each([
    [
      'a share that an input clears',
      'variables: { x: 0, v: 0 }, inputs: { x: "step - 2", v: 0 }, programs: [sqrt(x) -> v]',
      '',
      'b.v was NaN in replica 0 of b',
    ],
    [
      'an initial value',
      'variables: { x: "log(6 - id)" }, inputs: { x: 1 }',
      '',
      'b.x was NaN in replica 7 of b',
    ],
    [
      'one that a comparison consumes',
      'variables: { x: 0 / (id - 5), y: 0 }, programs: [(x > 0) -> y]',
      '',
      'b.x was NaN in replica 5 of b',
    ],
    [
      'one in the skin',
      'variables: { x: 0 }',
      'skin: { variables: { s: 0 }, inputs: { s: sqrt(step - 2) } }',
      'skin.s was NaN',
    ],
    [
      'one in the stop condition',
      'variables: { x: 0 }',
      'stop: sqrt(step - 2) > 100',
      'the stop condition read NaN',
    ],
  ])('%s', async (_, keys, rest, what) => {
    expect(await warningsOf(swarm(keys, rest))).toEqual([`${what} during the run`]);
  });

  test('in a plain model', async () => {
    const path = pep({
      m: 'var = {a, x, y}; E = {e}; pr = {sqrt(a) [e -> ] x}; pr = {x > 0 [e -> ] y}; pr = {(x > 0) + 0 * a [e -> ] y}; var0 = (~1, 0, 0); E0 = (5);',
    });
    expect(await warningsOf(path, { steps: 4 })).toEqual(['m.x was NaN during the run']);
  });

  test('also after a resume', async () => {
    const [path, unlocked] = [freshPath(), { withLock: false }];
    await run(swarm(PASSING), {
      checkpoints: { folder: await CheckpointFolder.create(path, warn, unlocked), warn },
    });
    const [folder, origin] = await CheckpointFolder.open(path, warn, unlocked);
    const { passingNans } = await runLoaded(await jobIn(origin, 20), {
      checkpoints: { folder, origin, warn },
    });
    expect(passingNans).toEqual(['b.d was NaN in replica 300 of b']);
  });
});

test('a value that an if passes over, and an infinity that passes, are no news', async () => {
  const inputs = 'inputs: { x: "if(id > 3, sqrt(id - 3), 0)", y: 1 / (step - 2) }';
  expect(await warningsOf(swarm(`variables: { x: 0, y: 0 }, ${inputs}`))).toEqual([]);
});

test('a NaN in an earlier row of the records is told of, with no advice that would find nothing', async () => {
  const job = await loadJob(
    swarm('variables: { x: 0 }', 'record: { values: { r: sum(b.x) / (step - 3) } }'),
    {},
  );
  expect(
    nonFiniteWarnings(await runSwarm(job, { backend: 'reference', onRecords: () => undefined })),
  ).toEqual({
    warnings: ['the recorded value r was NaN during the run'],
    canFindFirst: false,
  });
});

test('a recorded value that ends as NaN is told of, and no warning claims a first', async () => {
  expect(
    await warningsOf(swarm('variables: { x: 0 }', 'record: { values: { r: sum(b.x) / max(b.x) } }')),
  ).toEqual(['the recorded value r ended as NaN']);
  expect(await warningsOf(swarm('variables: { x: 0 }, inputs: { x: x + sqrt(id - step) }'))).toEqual([
    'b.x ended as NaN or Infinity in 10 replicas of b, such as replica 0',
  ]);
});

test.each(['independent', 'feedback'])(
  '%s.yaml can lose no NaN, and pays nothing for the watch',
  async (name) => {
    const { swarm: loaded } = await loadJob(`bench/workloads/${name}.yaml`, {}, warn);
    expect(compile(loaded, 'f32').agents).toEqual(compile(loaded, 'f32', 'none').agents);
  },
);

describe('--stop-on-nan', () => {
  test.each(ENGINES)('names the first step, replica, input and operands on %s', async (backend) => {
    // Replicas of lower ids go wrong later in the same round.
    const path = swarm(
      'variables: { d: 0, v: 1 }, inputs: { d: "abs(id - 400) + 4.5 - step", v: 0 * v + sqrt(d) * 0 + 2 }',
    );
    expect(await firstNan(path, { backend, agents: inProcess(2) })).toEqual([
      's.yaml:2:106: the first NaN is at step 5 in replica 400 of b, from the input b.v',
      'sqrt(b.d) is NaN, where b.d = -0.5. It also read b.v = 2.',
    ]);
  });

  test('finds it behind a mean that spreads it to all', async () => {
    const path = yaml(`steps: 100
seed: 1
skin: { variables: { m: 0 }, inputs: { m: mean(b.v) } }
populations:
  b:
    count: 40_000
    variables: { d: 1, v: 0 }
    inputs:
      d: normal(1, 0.195)
      v: 0.9 * v + 0.1 * sqrt(d) + 0.01 * (skin.m - v)`);
    expect(await firstNan(path, { backend: 'cpu' })).toEqual([
      's.yaml:10:10: the first NaN is at step 43 in replica 38926 of b, from the input b.v',
      expect.stringMatching(
        /^sqrt\(b.d\) is NaN, where b.d = -0.0074036910\d\. It also read b.v = .*, skin.m = /,
      ),
    ]);
  });

  test.each([
    [PASSING, '', 'NaN is at step 1 in replica 300 of b, from the input b.d', 'sqrt(-1) is NaN.'],
    [
      'variables: { x: "log(6.5 - id)" }',
      '',
      'NaN is at step 0 in replica 7 of b, from the initial value of b.x',
      'log(6.5 - id) is NaN, where 6.5 - id = -0.5.',
    ],
    [
      'variables: { x: 0, y: 0 }, inputs: { x: 3 - step }, programs: [1 / x -> y]',
      '',
      'Infinity is at step 3 in replica 0 of b, from the program 1 / b.x -> 1|b.y',
      '1 / b.x is Infinity, where b.x = 0.',
    ],
    [
      'variables: { x: 0 }, programs: [1e308 -> x]',
      '',
      'Infinity is at step 2 in replica 0 of b, from the sum of the shares for b.x',
      'Before it, b.x = 1e+308.',
    ],
    [
      'programs: [1e306 -> skin.s]',
      'skin: { variables: { s: 0 } }',
      'Infinity is at step 1 in the skin, from the sum of the shares for skin.s',
      'Before it, skin.s = 0.',
    ],
    [
      'variables: { x: 0 }, inputs: { x: skin.s }',
      'skin: { variables: { s: 0 }, inputs: { s: "if(step < 4, 0, sum(b.x) / max(b.x))" } }',
      'NaN is at step 4 in the skin, from the input skin.s',
      'sum(b.x) / max(b.x) is NaN, where sum(b.x) = 0 and max(b.x) = 0.',
    ],
    [
      'variables: { k: id / 2, x: 0 }, inputs: { x: "uniform(0, 1, k)" }',
      '',
      'NaN is at step 1 in replica 1 of b, from the input b.x',
      'The key of a draw is not a whole number up to 2^53, where b.k = 0.5.',
    ],
    [
      'variables: { far: 1 / 0, x: 0 }, inputs: { x: far * (step - 2) }',
      '',
      'NaN is at step 2 in replica 0 of b, from the input b.x',
      'b.far * (step - 2) is NaN, where b.far = Infinity and step - 2 = 0.',
    ],
  ])('explains %s', async (keys, rest, what, detail) => {
    expect(await firstNan(swarm(keys, rest))).toEqual([expect.stringContaining(`the first ${what}`), detail]);
  });

  test("speaks of a folded model in the file's own names", async () => {
    const child = (rank) =>
      membrane(`c${rank}`, { [`x${rank}`]: 9 - rank, [`y${rank}`]: 0 }, [
        rule(op('minus', ci(`x${rank}`), cn(2)), [[1, `x${rank}`]]),
        rule(op('pow', ci(`x${rank}`), cn(0.5)), [[1, `y${rank}`]]),
      ]);
    const path = xml(system(membrane('s', {}, [], [0, 1, 2, 3].map(child))));
    expect((await loadJob(path, {}, warn)).swarm.populations[0].count).toBe(4);
    expect(await firstNan(path, { steps: 20, backend: 'cpu' })).toEqual([
      expect.stringMatching(
        /^m.xml:\d+:\d+: the first NaN is at step 5, from the program c2.x2 \^ 0.5 -> 1\|c2.y2$/,
      ),
      'c2.x2 ^ 0.5 is NaN, where c2.x2 = -1.',
    ]);
  });

  test('changes no bit of a sound run', () =>
    check(fc.tuple(richScenarios, fc.constantFrom('f32', 'f64')), 4, async ([scenario, precision]) => {
      const [path, options] = [yaml(JSON.stringify(scenario)), { precision, backend: 'cpu' }];
      expect(outcome(await run(path, { ...options, stopOnNan: true }))).toEqual(
        outcome(await run(path, options)),
      );
    }));
});

describe('a stop condition that NaN keeps false', () => {
  const endless = (stop, input = 'sqrt(x)') =>
    yaml(`populations: { b: { count: 2, variables: { x: -1 }, inputs: { x: "${input}" } } }\nstop: ${stop}`);

  test.each([
    'mean(b.x) > 0.5',
    'step > 3 and max(b.x) < 0',
    'max(b.x > 0.5)',
    'sum(b.x > 0.5) == count(b)',
    '0.9 < mean(b.x > 0.5)',
  ])('ends a run that has no other end: %s', async (stop) => {
    let steps;
    const running = run(endless(stop), { onFinished: async ({ result }) => void (steps = result.steps) });
    await expect(running).rejects.toThrow(/has read NaN from step 1 to step 1,000, .* would never end/);
    expect(steps).toBe(1000);
  });

  test('ends a plain model whose stop variable is NaN', async () => {
    const text = system(membrane('m', { x: -1 }, [rule(op('pow', ci('x'), cn(0.5)), [[1, 'x']])]));
    const path = xml(
      text.replace('<variable ', '<variable stop="true" ').replace(/<cycles>.*<\/cycles>/, ''),
    );
    await expect(run(path)).rejects.toThrow('would never end');
  });

  test('lets a run go on whose other replicas can reach the quorum', async () => {
    const input = 'if(id == 0, sqrt(-1), step / 1100)';
    expect(await run(endless('mean(b.x >= 1) >= 0.5', input))).toMatchObject({ steps: 1100, ended: 'stop' });
  });

  test('lets a run go on that can still end', async () => {
    expect(await run(endless('mean(b.x) > 0.5 or step >= 1100'))).toMatchObject({
      steps: 1100,
      ended: 'stop',
    });
    expect(await run(endless('mean(b.x) > 0.5', 'sqrt(step - 30)'))).toMatchObject({
      steps: 31,
      ended: 'stop',
    });
    expect(await run(endless('mean(b.x) > 0.5'), { steps: 1100 })).toMatchObject({
      steps: 1100,
      notices: [expect.stringContaining('has read NaN from step 1')],
    });
  });
});
