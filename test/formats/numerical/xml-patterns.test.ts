// A large file is read in pages, and its repeated pieces from templates. Neither may show.
import { describe, expect, test, vi } from 'vitest';
import { describePlace } from '../../../src/base/diagnostics.js';
import { Problems } from '../../../src/base/problems.js';
import { pagesOf } from '../../../src/formats/numerical/xml/pages.js';
import { cutIntoPieces } from '../../../src/formats/numerical/xml/pieces.js';
import { readXmlModel } from '../../../src/formats/numerical/xml/read-model.js';
import { templateReader, wordIn } from '../../../src/formats/numerical/xml/templates.js';
import { readTexts } from '../../../src/formats/source.js';
import { flatModels, flatXml } from '../../support/flat-models.js';
import { check } from '../../support/properties.js';
import { refusal, run, xml } from '../../support/run.js';
import { ci, cn, membrane, op, rule, system } from '../../support/xml.js';

const pagesIn = (content, chunkBytes) =>
  pagesOf('m.xml', readTexts(xml(content), Infinity, undefined, chunkBytes));

async function read(content, chunkBytes) {
  const warnings = [];
  const problems = new Problems(({ place }) => warnings.push(describePlace(place)));
  const { programs, variables, ...model } = await problems.settle(async () =>
    readXmlModel(pagesIn(content, chunkBytes), problems),
  );
  const byLine = (each) => ({ ...each, place: describePlace(each.place).split(':')[1] });
  return { ...model, variables: variables.map(byLine), programs: [...programs].map(byLine), warnings };
}

test('templates give the model that parsing every piece gives', () =>
  check(flatModels(true), 6, async (model) => {
    const text = flatXml({ ...model, designs: model.designs.map((design) => ({ ...design, copies: 9 })) });
    let count = 0;
    const allDifferent = text.replace(
      /<(rule|variable|membrane)\b/g,
      (start) => `${start} input="#${count++}"`,
    );
    expect({ ...(await read(text)), warnings: [] }).toEqual({ ...(await read(allDifferent)), warnings: [] });
  }));

describe('pages', () => {
  const child = (n) =>
    `<!-- <rule> é --><?note <variable ?>\n${membrane(`größe${n}`, { [`x${n}`]: n }, [rule(ci(`x${n}`), [[1, 'x0']])])}`;
  const text = system(
    membrane(
      'top',
      {},
      [],
      Array.from({ length: 20 }, (_, n) => child(n)),
    ),
  );

  test.each([
    ['UTF-8 with CRLF', text.replaceAll('\n', '\r\n')],
    ['UTF-8 with a BOM', `\ufeff${text}`],
  ])('of %s may be cut anywhere, and places keep their lines and columns', async (_, content) => {
    const whole = await read(text);
    expect(whole.warnings).toHaveLength(19);
    for (const chunkBytes of [1, 7, 100, 999]) {
      expect(pagesIn(content, chunkBytes).length).toBeGreaterThan(5);
      expect(await read(content, chunkBytes)).toEqual(whole);
    }
  });
});

describe('a piece like an earlier one', () => {
  const share = (name, gain, coefficient, target) =>
    rule(op('times', ci(name), cn(gain)), [[coefficient, target]]);
  const after = (second) => xml(system(membrane('m', { x: 1, longer: 2 }, [share('x', 1, 1, 'x'), second])));

  test.each([
    [share('longer', '1,5', 1000, 'longer'), '<cn>1,5', '<cn> must be a number'],
    [share('lnger', 1, 1000, 'longer'), '<ci>lnger', 'unknown variable "lnger"'],
    [share('x', 1, 0, 'x'), '<repartitionProtocol>', 'the repartition coefficients add up to 0'],
    [share('x', 1, 'one', 'x'), '<repartitionVariable', 'contribution must be a number'],
    [share('x', 1, 1, 'x').replace('</ci>', '</cn>'), '</cn>', 'malformed XML'],
  ])('has its own error, in its own place: %#', async (second, at, message) => {
    expect(await refusal(after(second))).toContain(`m.xml:4:${second.indexOf(at) + 1}: ${message}`);
  });

  test.each([
    ['<cn type="e-notation">1<sep/>N</cn>', 1100],
    ['<cn>1<!-- a comment -->N</cn>', 25],
    ['<cn><![CDATA[1]]>N</cn>', 25],
    ['<cn>&#49;N</cn>', 25],
    ['<cn id="N" name = "N">1<!-- N -->N<!--N--></cn>', 25],
    ['<cn>\n N\n</cn><!-- </rule> -->', 5],
  ])('is not mistaken for it: %s', async (math, sum) => {
    const rules = [2, 3].map((digit) => rule(math.replaceAll('N', digit), [[1, 'x']]));
    expect((await run(xml(system(membrane('m', { x: 0 }, rules))), { steps: 1 })).values).toEqual({
      'm.x': sum,
    });
  });
});

test('labels and comments that differ do not make a rule be parsed again', () => {
  const rules = [1, 22, 333].map((n) =>
    rule(`<!-- rule ${n} --><cn type="e-notation">3<sep/>-1</cn>`, [[n, 'x']])
      .replace('<rule>', `<rule id="r${n}" name='n${n}'>`)
      .replace('contribution=', 'contribution = '),
  );
  const read = vi.fn((element, fields) => fields.attribute(element.children[0].children[0], 'contribution'));
  const templateOf = templateReader(read);
  const found = [];
  cutIntoPieces(pagesIn(`<rulesList>${rules.join('')}</rulesList>`), {
    isContainer: (name) => name === 'rulesList',
    piece: (piece) => piece.isOpen || found.push(wordIn(piece, templateOf(piece))),
    close: () => undefined,
  });
  expect([found, read.mock.calls.length]).toEqual([['1', '22', '333'], 1]);
});

test('what only looks like a label or a comment is part of the name', async () => {
  const names = (n) => [`<![CDATA[<!--${n}-->]]>`, `a id='${n}'`];
  const variables = Object.fromEntries([1, 2].flatMap(names).map((name) => [name, 0]));
  const model = await read(
    system(
      membrane(
        'm',
        variables,
        [],
        [1, 2].map((n) => membrane(`b id='${n}'`, {})),
      ),
    ),
  );
  expect([...model.variables, ...model.membranes].map(({ name }) => name)).toEqual([
    '<!--1-->',
    "a id='1'",
    '<!--2-->',
    "a id='2'",
    'm',
    "b id='1'",
    "b id='2'",
  ]);
});

test('a parent comes first, also where its children stand before its region', async () => {
  const region = (name) =>
    `<region><rulesList>${rule(ci(name), [[1, name]])}</rulesList><memory><variable initialValue="1">${name}</variable></memory></region>`;
  const text = system(
    `<membrane name="top"><children><membrane name="in">${region('y')}</membrane></children>${region('x')}</membrane>`,
  );
  const { variables, programs } = await read(text);
  expect([variables.map(({ name }) => name), programs.map(({ production }) => production.index)]).toEqual([
    ['x', 'y'],
    [0, 1],
  ]);
});

test.each([
  [system(membrane('m', {})).replace('<memory>', '<memory> x = 1'), '2:37: <memory> holds text'],
  [system(membrane('m', {})).replace('<memory>', '<memory><![CDATA[x]]>'), '<memory> holds text'],
  [`\`\`\`xml\n${system(membrane('m', {}))}`, '1:1: malformed XML: text stands outside the root element'],
])('text between pieces is not lost: %#', async (text, message) => {
  expect(await refusal(xml(text))).toContain(message);
});
