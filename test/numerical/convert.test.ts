import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadJob } from '../../bench/runs.js';
import { decimalOf, wholeCoefficients } from '../../src/numerical/convert/pep-expressions.js';
import { convertJob } from '../../src/output/numerical/convert.js';
import { flatModels, flatXml } from '../support/flat-models.js';
import { check, distance } from '../support/properties.js';
import { flatten, pureSwarms, scenarioOf, xmlOf } from '../support/random-models.js';
import { cli, pep, run, scratchFolder, xml, yaml } from '../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../support/xml.js';

async function converted(file, extension, overrides = {}) {
  const [path, warnings] = [join(scratchFolder(), `out.${extension}`), []];
  await convertJob(await loadJob(file, { ...overrides, fold: false }, () => undefined), path, ({ message }) =>
    warnings.push(message),
  );
  return { path, warnings, text: readFileSync(path, 'utf8') };
}

const valuesOf = async (path, steps = 3) => (await run(path, { steps, fold: false })).values;

const mayDiffer = ({ warnings }) => warnings.some((warning) => warning.includes('absolute values'));

describe('converting and reading back keeps the results', () => {
  const fewCopies = flatModels(true).map((model) =>
    flatXml({ ...model, designs: model.designs.map((each) => ({ ...each, copies: 2 })) }),
  );
  const models = fc.oneof(
    fewCopies,
    pureSwarms(2).map((swarm) => xmlOf(flatten(swarm))),
  );

  test('from XML to PeP and back, to the bit', async () => {
    let alike = 0;
    await check(fc.tuple(models, fc.boolean()), 30, async ([text, keepsEnzymes]) => {
      const original = xml(keepsEnzymes ? text : text.replace(/<enzyme>.*?<\/enzyme>/g, ''));
      const expected = await valuesOf(original);
      const there = await converted(original, 'pep');
      // The way back undoes the difference in the enzymes' test.
      expect(await valuesOf((await converted(there.path, 'xml')).path)).toEqual(expected);
      expect(await valuesOf((await converted(there.path, 'pep')).path)).toEqual(await valuesOf(there.path));
      if (mayDiffer(there)) return;
      alike++;
      expect(await valuesOf(there.path)).toEqual(expected);
    });
    expect(alike).toBeGreaterThan(12);
  });

  test('from a swarm to a flat file, but for the rounding of sums', () =>
    check(pureSwarms(20), 25, async (swarm) => {
      const scenario = scenarioOf(swarm);
      const { p } = scenario.populations;
      Object.assign(p, {
        variables: { ...p.variables, k: 'uniform(0, 1)' },
        constants: ['k'],
        programs: [...p.programs, 'k * a [e ->] b'],
      });
      const path = yaml(JSON.stringify(scenario));
      const [{ values, state }, flat] = [await run(path), await run((await converted(path, 'xml')).path)];
      const pairs = Object.entries(values).map(([name, value]) => [value, flat.values[name]]);
      for (const [name, column] of Object.values(state).flatMap(Object.entries))
        pairs.push(
          ...column.map((value, id) => [
            value,
            flat.values[`${name[0]}_${id}.${name === 'p.k' ? 'k' : name.replace('.', '_')}_${id}`],
          ]),
        );
      expect(pairs).toHaveLength(Object.keys(flat.values).length);
      expect(Math.max(...pairs.map(([a, b]) => distance(a, b)))).toBeLessThan(1e-9);
    }));

  test.each(['xml', 'pep'])('from randomized replicas to %s, to the bit', async (extension) => {
    const [file, overrides] = [
      'examples/two-membranes.xml',
      { replicas: ['300'], randomize: true, seed: 5, steps: 3 },
    ];
    const flat = await valuesOf((await converted(file, extension, overrides)).path);
    for (const [name, column] of Object.entries((await run(file, overrides)).state.replica))
      expect(column.map((_, id) => flat[`${name.replace('.', `_${id}.`)}_${id}`])).toEqual(column);
  });

  test('of what PeP has to say in other words', async () => {
    const truths = [op('and', ci('x'), cn(2)), op('or', cn(0), cn(0), ci('x')), op('not', ci('x'))];
    const math = op(
      'add',
      ...truths,
      op('pow', op('minus', ci('x')), cn(-2)),
      op('max', cn(1e-7), cn(1e21), ci('x')),
    );
    const original = xml(
      system(
        membrane('m', { x: -0.3, y: 0 }, [
          rule(math, [
            [0.25, 'x'],
            [1.5, 'y'],
          ]),
        ]),
      ),
    );
    const { path, text } = await converted(original, 'pep');
    expect(await valuesOf(path, 1)).toEqual(await valuesOf(original, 1));
    expect(text).toContain(
      '(~x) ^ (~2) + max((max((0.0000001) (1000000000000000000000))) (x)) -> 25|x + 150|y',
    );
  });
});

test('numbers keep their bits without an exponent, and coefficients their ratios as whole numbers', () =>
  check(
    fc.array(fc.double({ min: 1e-30, max: 1e30, noNaN: true }), { minLength: 1, maxLength: 4 }),
    200,
    async (numbers) => {
      expect(numbers.map((value) => Number(decimalOf(value).replace('e', '?')))).toEqual(numbers);
      const ratios = (values) => values.map((value) => value / values.reduce((a, b) => a + b));
      expect(ratios(wholeCoefficients(numbers).filter(Number.isInteger))).toEqual(ratios(numbers));
    },
  ));

test("the XML is in SimP's dialect, and its sizes are counted", async () => {
  const path = yaml(
    'steps: 4\nskin: { variables: { s: 1 }, programs: [s -> 2|p.x + 1|s] }\npopulations: { p: { count: 5, variables: { x: id }, programs: [-x + x + 1 -> skin.s] } }',
  );
  const { text, warnings } = await converted(path, 'xml');
  expect(warnings).toEqual([]);
  expect(text).toContain('<cycles>4</cycles>');
  expect(text).toContain('<parameters programs="6" variables="6" maxRPSize="6" maxPFSize="7"/>');
  expect(text).toContain(op('add', op('add', op('times', cn(-1), ci('x_4')), ci('x_4')), cn(1)));
});

test('names stay text in XML, and become legal and unique in PeP', async () => {
  const original = xml(
    system(membrane('H', { 'a&lt;&quot;b': 1, cost: 2, x: 3 }, [], [membrane('n', { x: 4, n_x: 5 })])),
  );
  expect(Object.keys(await valuesOf((await converted(original, 'xml')).path))).toContain('H.a<"b');
  const { path, warnings } = await converted(original, 'pep');
  expect(await valuesOf(path)).toEqual({
    'v_H.a__b': 1,
    'v_H.v_cost': 2,
    'v_H.H_x': 3,
    'n.n_x': 4,
    'n.n_n_x': 5,
  });
  expect(warnings.join()).toContain('H.cost to v_cost');
});

const skin = (programs, rest = '') =>
  yaml(`skin: { variables: { x: -1, e: 1 }, programs: ${JSON.stringify(programs)} }\n${rest}`);

test.each([
  [
    skin(['x -> x'], 'stop: x\nprecision: f32\nrecord: { every: 2 }'),
    'xml',
    ['no "stop"', 'no "record"', 'no "precision"'],
  ],
  [skin(['sin(x) -> x']), 'xml', ['SimP and ENPSGPU lack sin, so only Vesicle can run: program 1 of skin']],
  [pep({ m: 'var = {x};', n: 'pr = {x -> x};' }), 'xml', ['SimP cannot reach']],
  [pep({ m: 'var = {x}; pr = {1 -> x};', n: 'pr = {2 -> x};' }, ['n', 'm']), 'xml', ['another order']],
  [pep({ m: 'var = {x}; var0 = (-1); E = {e}; pr = {x [e -> ] x};' }), 'xml', ['absolute values']],
  [pep({ m: 'var = {sensor, y}; E = {e}; pr = {sensor [e -> ] y};' }), 'xml', ['absolute values']],
  [skin(['1 [e ->] x']), 'pep', ['left out: program 1 of skin']],
  [skin(['1 -> x', 'exp(x) -> x']), 'pep', ['no exp', 'membranes of their own: program 2 of skin']],
  [
    xml(system(membrane('m', { x: 1 }).replace('">x', '" stop="true" input="true">x'), '<cycles>2</cycles>')),
    'pep',
    ['the 2 steps', 'stop="true", which is dropped from m.x', 'input="true"'],
  ],
])('the warning %#', async (file, extension, words) => {
  expect((await converted(file, extension)).warnings).toEqual(
    words.map((each) => expect.stringContaining(each)),
  );
});

test.each([
  ['examples/fireflies.yaml', 'xml', 'no "inputs" or "series", and here they set skin.glow'],
  [skin(['x % 2 + sign(x) -> x']), 'xml', 'program 1 of skin uses %, sign, which the XML cannot express'],
  [pep({ m: 'var = {x}; pr = {1 -> x}; pr = {2 -> x};' }), 'xml', 'm fires one of its 2 programs at random'],
  [skin(['floor(x) -> x']), 'pep', 'uses floor, which PeP cannot express'],
  [skin(['x -> 2|x + (-1)|e']), 'pep', 'a negative coefficient'],
  [yaml('skin: { variables: { x: 0 / 0 } }'), 'xml', 'skin.x starts as NaN'],
  [skin([]), 'yaml', 'must end in .xml'],
])('the refusal %#', async (file, extension, message) => {
  await expect(converted(file, extension)).rejects.toThrow(message);
});

test('the file runs as the flags would have run its source, or there is a warning', async () => {
  const counter = xml(
    system(membrane('m', { x: 0 }, [rule(cn(1), [[1, 'x']])]).replace('">x', '" stop="true">x')),
  );
  expect((await run((await converted(counter, 'xml')).path)).steps).toBe(1);
  expect((await run((await converted(counter, 'xml', { steps: 4 })).path)).steps).toBe(4);
  const lucky = pep({ m: 'var = {x}; pr = {1 -> x}; pr = {2 -> x};' });
  expect((await converted(lucky, 'pep', { seed: 5 })).warnings).toEqual([
    expect.stringContaining('no "seed"'),
  ]);
});

test('the command writes the file or nothing, and never over its input', () => {
  const [file, out] = [skin(['floor(x) -> x']), join(scratchFolder(), 'out')];
  expect(cli(['convert', file, `${out}.XML`])).toMatchObject({
    status: 0,
    stdout: `${out}.XML: 1 membrane, 2 variables, 1 program\n`,
  });
  expect([cli(['convert', file, `${out}.pep`]).status, existsSync(`${out}.pep`)]).toEqual([2, false]);
  expect(cli(['convert', `${out}.XML`, `${out}.XML`]).stderr).toContain('would be replaced');
});
