// Files are UTF-8. Other bytes may stand where nothing reads them, and are refused by name anywhere else.
import { expect, test } from 'vitest';
import { streamTexts } from '../../src/formats/source.js';
import { loadActive } from '../support/active.js';
import { pepText, refusal, run, write, yaml } from '../support/run.js';
import { ci, membrane, rule, system } from '../support/xml.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const withTable = (table, csv) => yaml(`populations: { p: { table: ${table} } }`, { 't.csv': latin1(csv) });

const FILES = {
  'm.xml': system(membrane('m', { größe: 1 }, [rule(ci('grüße'), [[1, 'größe']])])),
  'm.pep': pepText({ m: 'var = {größe}; pr = {grüße -> 1|größe};' }),
  'm.pli': "@model<membrane_division> def main() { @mu = [größe]'1; [grüße --> b]'1; }",
  's.yaml': 'skin: { variables: { größe: 1, y: grüße } }',
  'anchors.yaml': 'skin: { variables: { a: &größe 1, b: &grüße 2, c: *größe } }',
};

test.each(Object.entries(FILES))('two Latin-1 names in %s do not become one', async (name, text) => {
  expect(await refusal(write({ [name]: latin1(text) }))).toMatch(
    /^\S+:\d+:\d+: a character here is not UTF-8.*Save the file as UTF-8/s,
  );
});

test.each(Object.entries(FILES))(
  '%s in UTF-16 is refused with the cause and the cure',
  async (name, text) => {
    const little = Buffer.from(`\ufeff${text}`, 'utf16le');
    for (const bytes of [little, Buffer.from(little).swap16(), little.subarray(2)])
      expect(await refusal(write({ [name]: bytes }))).toMatch(/it is UTF-16.*Save the file as UTF-8/s);
  },
);

test.each([
  ['t.csv', 'x,größe\n1,2\n', 't.csv:1:3: a character'],
  ['{ file: t.csv, columns: [größe] }', 'x,größe\n1,2\n', 't.csv:1:3: a character'],
  ['t.csv', 'x\n1\xa0234\n', 't.csv:2:1: row 2, column "x": a character'],
])('Latin-1 in a cell that is read: %#', async (table, csv, start) => {
  expect(await refusal(withTable(table, csv))).toContain(`${start} here is not UTF-8`);
});

test('Latin-1 may stand in a column that is left out, and in a comment of a scenario', async () => {
  const path = write({
    's.yaml': latin1('# Größen\npopulations: { p: { table: { file: t.csv, columns: [x] } } }'),
    't.csv': latin1('prénom,x\nJosé,1\nZoë,2\n'),
  });
  expect((await run(path, { steps: 0 })).state.p).toEqual({ 'p.x': [1, 2] });
});

test('an old P-Lingua file has a header and comments in Windows-1252, and CRLF', async () => {
  const text = "@variant\x8bmembrane_division>\r\n/* División */\r\ndef main() { @mu = [a]'1; } // año\r\n";
  expect((await loadActive(write({ 'm.pli': latin1(text) }))).system.objects).toEqual(['a']);
});

test('the text does not depend on where the file is cut', () => {
  const path = write({ 't.csv': Buffer.concat([Buffer.from('\ufeffé€😀\r\n'), latin1('é\r\né')]) });
  for (const chunkBytes of [1, 2, 3, 5, 100])
    expect([...streamTexts(path, undefined, chunkBytes)].join('')).toBe('é€😀\n\ufffd\n\ufffd');
});
