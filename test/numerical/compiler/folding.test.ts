import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MOST_SHAPES } from '../../../src/numerical/compiler/folding/fold.js';
import { flatModels, flatXml } from '../../support/flat-models.js';
import { check, distance } from '../../support/properties.js';
import { cli, hasGpu, inProcess, refusal, run, scratchFolder, xml } from '../../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../../support/xml.js';

const countsOf = ({ job }) => job.swarm.populations.map(({ count }) => count);

describe('folded equals unfolded', () => {
  test.each(['f64', 'f32'])('to the bit in %s, where the skin sums nothing', async (precision) => {
    let foldedCount = 0;
    await check(flatModels(false), 25, async (model) => {
      const [path, options] = [xml(flatXml(model)), { steps: model.steps, precision }];
      const whole = await run(path, { ...options, fold: false });
      const folded = await run(path, { ...options, backend: 'cpu', agents: inProcess(3) });
      expect(countsOf(whole)).toEqual([1]);
      expect(Object.entries(folded.values)).toEqual(Object.entries(whole.values));
      expect([folded.digest, folded.programCount]).toEqual([whole.digest, whole.programCount]);
      foldedCount += Number(Math.max(...countsOf(folded)) > 1);
    });
    // The property would hold trivially if little were folded.
    expect(foldedCount).toBeGreaterThan(25 / 2);
  });

  test('but for the rounding of sums, which the split cannot change', async () => {
    let summedCount = 0;
    await check(flatModels(true), 25, async (model) => {
      const [path, steps] = [xml(flatXml(model)), Math.min(3, model.steps)];
      const [whole, folded] = [await run(path, { steps, fold: false }), await run(path, { steps })];
      for (const [name, value] of Object.entries(whole.values))
        expect(distance(folded.values[name], value), name).toBeLessThan(1e-7);
      expect((await run(path, { steps, backend: 'cpu', agents: inProcess(2) })).digest).toBe(folded.digest);
      summedCount += Number(folded.digest !== whole.digest);
    });
    expect(summedCount).toBeGreaterThan(3);
  });

  test.skipIf(!hasGpu)('nearly, on the GPU', () =>
    check(flatModels(true), 3, async (model) => {
      const path = xml(flatXml(model));
      const { values } = await run(path, { steps: 1, backend: 'gpu', agents: inProcess(2) });
      for (const [name, value] of Object.entries((await run(path, { steps: 1, fold: false })).values))
        expect(distance(values[name], value), name).toBeLessThan(1e-3);
    }),
  );
});

const times = (gain, name = 'x') => op('times', cn(gain), ci(name));
const cell = (name, x, gain = 2, extra = []) =>
  membrane(name, { x }, [rule(times(gain), [[1, 'x']]), ...extra]);
const flat = (children, rules = [], variables = { s: 1 }) =>
  xml(system(membrane('top', variables, rules, children)));
const cells = (count, make) => Array.from({ length: count }, (_, n) => make(`c${n}`, n));

/** Runs a file, and checks it against the unfolded model. */
async function folded(path, options = {}) {
  const result = await run(path, { steps: 3, ...options });
  const { values, steps } = await run(path, { steps: 3, ...options, fold: false });
  expect(result).toMatchObject({ values, steps });
  return { ...result, ...result.job.folding };
}

test('only the numbers that differ take a column, and equal ones share it', async () => {
  const extra = (n) => [rule(times(n + 1), [[1, 'x']]), rule(times(7), [[1, 'x']])];
  const { job, values } = await folded(flat(cells(3, (name, n) => cell(name, n, n + 1, extra(n)))));
  expect(job.swarm.populations[0]).toMatchObject({ count: 3, parameters: ['#1'] });
  expect(values).toEqual({ 'top.s': 1, 'c0.x': 0, 'c1.x': 11 ** 3, 'c2.x': 2 * 13 ** 3 });
});

test('a whole exponent belongs to the shape, and any other is a number', async () => {
  const powers = [2, 3, 2, 0.5, 3, 1.5].map((y, n) =>
    membrane(`c${n}`, { x: 1.1 }, [rule(op('pow', ci('x'), cn(y)), [[1, 'x']])]),
  );
  expect((await folded(flat(powers))).folded).toEqual([
    [['c0'], ['c2']],
    [['c1'], ['c4']],
    [['c3'], ['c5']],
  ]);
});

test('siblings that feed each other fold as one replica', async () => {
  const pair = (n) => [
    membrane(`from${n}`, { x: n }, [rule(times(3), [[1, `y${n}`]])]),
    membrane(`to${n}`, { [`y${n}`]: 0 }),
  ];
  expect((await folded(flat([1, 2].flatMap(pair)))).folded).toEqual([
    [
      ['from1', 'to1'],
      ['from2', 'to2'],
    ],
  ]);
});

test('children that both feed the skin and are fed by it fold', async () => {
  const child = (name, n) => membrane(name, { [`x${n}`]: n }, [rule(ci(`x${n}`), [[1, 's']])]);
  const feed = rule(
    ci('s'),
    cells(128, (_, n) => [1 + 2 * (n % 2), `x${n}`]),
  );
  const result = await folded(flat(cells(128, child), [feed]), { agents: undefined });
  expect([countsOf(result), result.time.rounds, result.values['c1.x1']]).toEqual([[128], 3, 3 / 256]);
});

test('children fold also where the skin has a program for each', async () => {
  const child = (name, n) => membrane(name, { [`x${n}`]: 0 }, [rule(times(2, `x${n}`), [[1, `x${n}`]])]);
  const feeds = cells(400, (_, n) => rule(times(n, 's'), [[1, `x${n}`]], 'e'));
  const result = await folded(flat(cells(400, child), feeds, { s: 1, e: 2 }));
  expect([countsOf(result), result.job.swarm.skin.programs.length]).toEqual([[400], 1]);
  expect(result.values).toMatchObject({ 'top.s': 0, 'c399.x399': 4 * 399 });
});

test('a long run of a small model that meets its skin in every step gets a hint', async () => {
  const child = (name) => membrane(name, { x: 1 }, [rule(ci('x'), [[1, 's']], 's')]);
  const noticesAfter = async (steps) =>
    (await run(flat(cells(100, child)), { steps, signal: AbortSignal.abort() })).notices;
  expect(await noticesAfter(100)).toEqual([]);
  expect(await noticesAfter(1e6)).toEqual([expect.stringContaining('--no-fold')]);
});

test.each([
  ['in a child', (text) => text.replaceAll('">x<', '" stop="true">x<'), 3],
  ['in one child', (text) => text.replace('"-9">x<', '"-9" stop="true">x<'), 5],
  ['in the skin', (text) => text.replace('">s<', '" stop="true">s<'), 4],
])('a stop variable %s ends the run', async (_, mark, steps) => {
  const counter = (name, x) =>
    membrane(name, { x }, [rule(op('add', ci('x'), cn(2)), [[1, 'x']]), rule(cn(1), [[1, 's']])]);
  const path = flat([counter('a', -20), counter('b', -9), counter('c', -5)], [], { s: -10 });
  expect(await folded(xml(mark(readFileSync(path, 'utf8'))), { steps: undefined })).toMatchObject({
    steps,
    ended: 'stop',
  });
});

describe('--set', () => {
  const path = flat(cells(5, (name, n) => cell(name, n)));

  test('changes one child of a population', async () => {
    const result = await folded(path, { set: ['c1.x=-0.5', 's=4'] });
    expect(result.values).toMatchObject({ 'c1.x': -4, 'c2.x': 16, 'top.s': 4 });
    expect(countsOf(result)).toEqual([5, 1]);
  });

  test("suggests the file's own names", async () => {
    expect(await refusal(path, { set: ['c1.xx=1'] })).toContain('Did you mean "c1.x"?');
  });

  test('may compute a value from others, in the order given', async () => {
    const result = await folded(path, { set: ['c1.x=c4.x + 1', 'c4.x=0'] });
    expect(result.values).toMatchObject({ 'c1.x': 40, 'c4.x': 0 });
    expect(result.unfolded).toEqual([{ children: ['c1', 'c4'], why: expect.stringContaining('--set') }]);
  });
});

test.each([
  ['no other child', [cell('a', 1), membrane('b', { x: 1 })]],
  [
    'a program of a reads top.s',
    ['a', 'b'].map((name) => membrane(name, { x: 1 }, [rule(ci('s'), [[1, 'x']])])),
  ],
  ['is faster whole', ['a', 'b'].map((name) => membrane(name, { x: 1 }, [rule(ci('x'), [[1, 's']], 's')]))],
  ['no variables', [membrane('a', {}), membrane('b', {})]],
  [
    'holds too much of the model',
    ['a', 'b'].map((name) => membrane(name, { x: 1 }, [rule(ci('x'), [[1, 's']])])),
    cells(300, () => rule(cn(1), [[1, 's']])),
  ],
])('what does not fold has its reason: %s', async (why, children, rules) => {
  expect(await folded(flat(children, rules))).toMatchObject({
    folded: [],
    unfolded: [{ children: ['a', 'b'], why: expect.stringContaining(why) }],
  });
});

test('of very many shapes, the largest fold', async () => {
  const twins = (_, n) =>
    ['a', 'b'].map((twin) =>
      cell(
        twin + n,
        n,
        1,
        cells(n, () => rule(cn(1), [[1, 'x']])),
      ),
    );
  const result = await folded(flat(cells(MOST_SHAPES + 1, twins).flat()));
  expect(result.folded).toHaveLength(MOST_SHAPES);
  expect(result.unfolded).toMatchObject([{ children: ['a0', 'b0'] }]);
});

test('--json and --state keep the names and the order of the file', () => {
  const state = join(scratchFolder(), 'end.csv');
  const path = flat([cell('b', 1), membrane('odd', { y: 5 }), cell('a', 2)]);
  const { values, populations } = JSON.parse(
    cli(['run', path, '-n', '1', '--json', '--state', state, '--agents', '2']).stdout,
  );
  expect([Object.entries(values), populations]).toEqual([
    [
      ['top.s', 1],
      ['b.x', 2],
      ['odd.y', 5],
      ['a.x', 4],
    ],
    {},
  ]);
  expect(readFileSync(state, 'utf8')).toBe('id,top.s,b.x,odd.y,a.x\n0,1,2,5,4\n');
});
