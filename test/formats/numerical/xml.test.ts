import { readFileSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_MODEL_BYTES, MAX_NESTING } from '../../../src/numerical/model/limits.js';
import { cli, refusal, run, write, xml } from '../../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../../support/xml.js';

const producing = (math) => system(membrane('m', { x: 3, y: -2, out: 0 }, [rule(math, [[1, 'out']])]));
const oneStep = (text) => run(xml(text), { steps: 1 });

test.each([
  [op('add', ci('x'), ci('y'), cn(10)), 11],
  [op('plus', ci('x')), 3],
  [op('times', ci('x'), ci('y'), cn('1e1')), -60],
  [op('minus', ci('x')), -3],
  [op('minus', ci('y'), ci('x')), -5],
  [op('divide', ci('x'), ci('y')), -1.5],
  [op('pow', ci('y'), cn(3)), -8],
  [op('power', ci('y'), ci('x')), -8],
  [op('pow', cn(9), cn(0.5)), 3],
  [op('abs', ci('y')), 2],
  [op('max', ci('y'), ci('x'), cn(1)), 3],
  [op('root', cn(16)), 4],
  [op('root', `<degree>${cn(4)}</degree>`, cn(16)), 2],
  [op('log', cn(1000)), 3],
  [op('log', `<logbase>${cn(2)}</logbase>`, cn(8)), 3],
  [op('cos', '<pi/>'), -1],
  [op('geq', ci('x'), ci('y')), 1],
  ['<cn type="e-notation">1.5<sep/>2</cn>', 150],
  ['<cn type="rational">1<sep/>4</cn>', 0.25],
  [ci('y'), -2],
])('%s gives %d', async (math, value) => {
  expect((await oneStep(producing(math))).values['m.out']).toBe(value);
});

test('a sum may be very long, and nested up to the limit', async () => {
  expect((await oneStep(producing(op('add', ci('x').repeat(50_000))))).values['m.out']).toBe(150_000);
  const nested = (depth) =>
    producing(`${'<apply><add/><cn>1</cn>'.repeat(depth)}${ci('x')}${'</apply>'.repeat(depth)}`);
  expect((await oneStep(nested(MAX_NESTING - 8))).values['m.out']).toBe(MAX_NESTING - 5);
  expect(await refusal(xml(nested(100_000)))).toMatch(
    /^m.xml:3:\d+: elements are nested deeper than the limit of 1000/,
  );
});

describe('names', () => {
  const feeds = (target) => [rule(cn(1), [[1, target]])];

  test('a target is looked up in the membrane, then its parent, then its children', async () => {
    const leaf = membrane('leaf', { a: 0, b: 0, c: 0 });
    const middle = membrane('middle', { a: 0 }, ['a', 'b', 'c'].flatMap(feeds), [leaf]);
    const { values, warnings } = await oneStep(system(membrane('top', { a: 0, b: 0 }, [], [middle])));
    expect(values).toEqual({ 'top.a': 0, 'top.b': 1, 'middle.a': 1, 'leaf.a': 0, 'leaf.b': 0, 'leaf.c': 1 });
    expect(warnings).toEqual([]);
  });

  test('of several children the last gains, with a warning', async () => {
    const { values, warnings } = await oneStep(
      system(membrane('top', {}, feeds('a'), [membrane('one', { a: 0 }), membrane('two', { a: 0 })])),
    );
    expect(values).toEqual({ 'one.a': 0, 'two.a': 1 });
    expect(warnings).toEqual([expect.stringContaining('the last one gains: two.a')]);
  });

  test('a name that is unique in the file serves anywhere, with a warning', async () => {
    const siblings = [membrane('one', { a: 5 }), membrane('two', { b: 0 }, [rule(ci('a'), [[1, 'b']])])];
    const { values, warnings } = await oneStep(system(membrane('top', {}, [], siblings)));
    expect(values).toEqual({ 'one.a': 0, 'two.b': 5 });
    expect(warnings).toEqual(['there is no "a" in membrane "two"; taking one.a']);
  });

  test('an ambiguous one lists its candidates', async () => {
    const siblings = [
      membrane('one', { a: 0 }),
      membrane('two', { a: 0 }),
      membrane('three', {}, feeds('a')),
    ];
    expect(await refusal(xml(system(membrane('top', {}, [], siblings))))).toContain(
      'ambiguous: one.a, two.a',
    );
  });

  test('any text is a name', async () => {
    const names = ['__proto__', 'constructor', 'a b; } fn main(', 'größe&#33;&lt;', '007'];
    const { values } = await oneStep(
      system(membrane('m', Object.fromEntries(names.map((name) => [name, 0])), names.flatMap(feeds))),
    );
    expect(values).toEqual({
      'm.__proto__': 1,
      'm.constructor': 1,
      'm.a b; } fn main(': 1,
      'm.größe!<': 1,
      'm.007': 1,
    });
  });
});

describe('a file as people save it', () => {
  const clean = readFileSync('examples/two-membranes.xml', 'utf8').replaceAll('inner', 'innér');
  test.each([
    ['a BOM', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a comment in Latin-1', Buffer.concat([Buffer.from(clean), Buffer.from('<!-- é -->', 'latin1')])],
    ['a blank line before the declaration', `\n${clean}`],
    ['namespace prefixes', clean.replace(/<(\/?)(?=\w)/g, '<$1p:').replace('type=', 'xmlns:p="urn:p" type=')],
    [
      'CDATA, comments and spaces around names',
      clean.replaceAll('>x1<', '> <!-- a > b --><![CDATA[x1]]>\n<'),
    ],
  ])('with %s', async (_, content) => {
    const { values } = await run(write({ 'M.EXML': content }));
    expect(values).toEqual({ 'main.x1': 4, 'main.x2': 5, 'main.x3': 3, 'innér.y': 8 });
  });
});

describe('the length of a run', () => {
  const counter = (extra) =>
    xml(
      system(membrane('m', { n: -3 }, [rule(op('add', ci('n'), cn(1)), [[1, 'n']])]), extra).replace(
        '">n<',
        '" stop="true">n<',
      ),
    );

  test.each([
    ['the stop variable', '', {}, 4, 'stop'],
    ['<cycles>, if it is sooner', '<cycles>2</cycles>', {}, 2, 'steps'],
    ['--steps, whatever the file says', '<cycles>2</cycles>', { steps: 9 }, 9, 'steps'],
  ])('is set by %s', async (_, extra, overrides, steps, ended) => {
    expect(await run(counter(extra), overrides)).toMatchObject({ steps, ended });
  });

  test('is not set by the stop variable of a replicated model', async () => {
    const { steps, warnings } = await run(counter('<cycles>7</cycles>'), { replicas: ['2'] });
    expect([steps, warnings]).toEqual([7, [expect.stringContaining('stop variable m.n is ignored')]]);
    expect(await refusal(counter(''), { replicas: ['2'], steps: undefined })).toContain('--steps');
  });
});

describe('bad input', () => {
  const good = producing(ci('x'));

  test('is shown with its place, its line and a fix', async () => {
    const text = readFileSync('examples/two-membranes.xml', 'utf8').replace(
      '<enzyme>x3</enzyme>',
      '<enzime>x3</enzime>',
    );
    expect(await refusal(xml(text))).toBe(
      'm.xml:27:11: <enzime> does not belong in <rule>\n            <enzime>x3</enzime>\n            ^\nDid you mean "enzyme"?\n',
    );
  });

  test.each([
    ['', '1:1: the file holds no XML element'],
    [good.replace('</memory>', ''), 'found </region>, but <memory> is still open'],
    [good.replace('</membraneSystem>', ''), '1:1: malformed XML: <membraneSystem> is never closed'],
    [good.slice(0, 40), 'lacks a quote or its ">"'],
    [`${good}<more/>`, '<more> stands after the end of the root'],
    [good.replace('name="m"', 'name=m'), '2:11: malformed XML'],
    [`<!-- ${good}`, 'comment is never closed'],
    [`<!DOCTYPE a [<!ENTITY b "c">]>${good}`, '1:1: a DOCTYPE is not accepted'],
    ['<html/>', 'must be <membraneSystem>, not <html>'],
    ['<membraneSystem/>', 'needs a <membrane>'],
    [system(membrane('a', {}) + membrane('b', {})), 'has a second <membrane>'],
    [system(membrane('a', { x: 1 }, [], [membrane('a', { x: 1 })])), '"a.x" is declared twice'],
    [good.replace('"3"', '"3,5"'), 'initialValue must be a number, not "3,5"'],
    [good.replace('"3"', '"1e999"'), 'too large'],
    [good.replace('initialValue="3"', ''), 'needs initialValue'],
    [good.replace('"3"', '"3" stop="maybe"'), 'stop must be true or false'],
    [good.replace('contribution="1"', 'contribution="0"'), 'coefficients add up to 0'],
    [system(membrane('m', {}), '<cycles>-1</cycles>'), '<cycles> must be a whole number'],
    [producing(ci('otu')), 'unknown variable "otu"'],
    [producing(op('div', ci('x'))), '<div/> takes 2 operands, not 1'],
    [producing(op('minus', cn(1), cn(2), cn(3))), '<minus/> takes 1 or 2 operands, not 3'],
    [producing(op('add')), '<add/> takes at least 1 operand, not 0'],
    [producing(op('tims', cn(1))), 'Did you mean "times"?'],
    [producing(cn('0x10')), '<cn> must be a number'],
    [producing(cn(1) + cn(2)), '<math> holds one expression, not 2'],
    [producing('3 * x'), '<math> holds text'],
  ])('case %#', async (text, message) => {
    const printed = await refusal(xml(text));
    expect(printed).toMatch(/^m\.xml:\d+:\d+: /);
    expect(printed).toContain(message);
  });

  test('a file too large for the heap is refused, with the setting that it needs', () => {
    const path = xml(good + ' '.repeat(2 ** 26));
    const withOptions = (NODE_OPTIONS) =>
      cli(['run', path, '-n', '1'], { env: { ...process.env, NODE_OPTIONS } });
    const { status, stderr } = withOptions('--max-old-space-size=32 --max-semi-space-size=1');
    expect([status, stderr]).toEqual([2, expect.stringContaining('MiB of memory')]);
    expect(withOptions(/NODE_OPTIONS=(.*)/.exec(stderr)[1]).status).toBe(0);
  });

  test('a file past the limit is refused unread', async () => {
    const path = xml(good);
    truncateSync(path, MAX_MODEL_BYTES + 1);
    expect(await refusal(path)).toContain(`larger than the limit of ${MAX_MODEL_BYTES / 2 ** 20} MiB`);
  });
});
