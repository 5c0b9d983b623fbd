import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Problems } from '../../../src/base/problems.js';
import { flagText } from '../../../src/base/text.js';
import { readCsv } from '../../../src/formats/numerical/csv/read-csv.js';
import { Spool } from '../../../src/formats/numerical/csv/spool.js';
import { streamTexts } from '../../../src/formats/source.js';
import { check } from '../../support/properties.js';
import { headline, write } from '../../support/run.js';

async function read(content, { chunkBytes, columns, ...more } = {}) {
  const path = write({ 't.csv': content });
  const warnings = [];
  const problems = new Problems((notice) => warnings.push(headline(notice, path)));
  const request = {
    owner: 'p',
    use: 'table',
    file: flagText('', 't.csv'),
    columns: columns?.map((name) => flagText('', name)),
    isKnown: (name) => ['größe', 'x', 'inf'].includes(name),
    ...more,
  };
  return problems
    .settle(async () => readCsv(path, streamTexts(path, undefined, chunkBytes), request, problems))
    .then(
      ({ columns, values, rowCount }) => ({
        names: columns.map(({ text }) => text),
        values: [...values.read(0, rowCount)],
        warnings,
      }),
      ({ all }) => all.map((error) => headline(error, path)),
    );
}

const CLEAN = 'größe,b\n0.5,-1\n1234.5,2e3\n';
const EXPECTED = { names: ['größe', 'b'], values: [0.5, -1, 1234.5, 2000], warnings: [] };

test('delimiters inside a quoted name do not count', async () => {
  expect(await read('k,"a;b;c"\n1,2\n', { columns: ['k'] })).toMatchObject({ names: ['k'], values: [1] });
});

describe('as people save it, a file gives the numbers of the clean one:', () => {
  test.each([
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone, and no last line end', CLEAN.trim().replaceAll('\n', '\r')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['bars', CLEAN.replaceAll(',', '|')],
    ['a title in Latin-1', Buffer.concat([Buffer.from('Größen\n', 'latin1'), Buffer.from(CLEAN)])],
    ['a comment below the header', CLEAN.replace('\n', '\n# m, kg\n')],
    ['semicolons and decimal commas', 'größe;b\n0,5;-1\n1 234,5;2E+03\n'],
    ['semicolons and decimal points', CLEAN.replaceAll(',', ';')],
    ['quoted decimal commas', 'größe,b\n"0,5",-1\n"1234,5",2e3\n'],
    ['quotes and spaces', '"größe" , "b"\n 0.5 ,"\u22121"\n"1234.5", 2e3\n'],
    ['blank rows', '\n\ngröße,b\n,\n0.5,-1\n\n  \n1234.5,2e3\n,\n\n'],
    ['a title that would do for a header', `Operator,Alice\n${CLEAN}`],
    ['a title with quotes', `"Alpha" run\n${CLEAN}`],
    ['many comments', `${'# date, operator\n'.repeat(150)}# ${CLEAN}`],
    ['titles', `Robots, second batch\nExported today\n\n${CLEAN}`],
    ["Excel's padded title and separator", 'sep=;\nRobots;\ngröße;b\n0,5;-1\n1234,5;2e3\n'],
    ["pandas' index", ',größe,b\n0,0.5,-1\n1,1234.5,2e3\n'],
    ["pandas' index, twice", ',Unnamed: 0,größe,b\nx,7,0.5,-1\ny,8,1234.5,2e3\n'],
    ["NumPy's header, and comments", '# größe,b\n0.5,-1\n# a pause\n1234.5,2e3\n'],
    ['a delimiter at the end', 'größe,b,\n0.5,-1,\n1234.5,2e3,\n'],
    ['the id of --state', 'id,größe,b\n0,0.5,-1\n1,1234.5,2e3\n'],
  ])('%s', async (_, content) => {
    for (const chunkBytes of [undefined, 7]) expect(await read(content, { chunkBytes })).toEqual(EXPECTED);
  });

  test('one column, with a title and decimal commas', async () => {
    for (const columns of [undefined, ['x']])
      expect(await read('Gains\nx\n0,5\n-2,5\n', { columns })).toEqual({
        names: ['x'],
        values: [0.5, -2.5],
        warnings: [],
      });
  });

  test('a name that is spelt like a number that is not finite', async () => {
    expect(await read('sus,inf\n9,1\n')).toEqual({ names: ['sus', 'inf'], values: [9, 1], warnings: [] });
  });

  test('another delimiter in a column of text', async () => {
    expect((await read(',x,tags\n0,1.5,left;fast\n1,2,a;b\n', { columns: ['x'] })).values).toEqual([1.5, 2]);
  });

  test('columns of text that are not picked, with line breaks across any cut', async () => {
    const rows = Array.from({ length: 4000 }, (_, row) => `"a ""long""\nnote, ${row}",${row}\n`);
    const { values } = await read(`note,x\n${rows.join('')}`, { columns: ['x'], chunkBytes: 999 });
    expect(values).toEqual([...rows.keys()]);
    expect(await read(`note,x\n${rows.join('')}z,?\n`, { columns: ['x'], chunkBytes: 999 })).toEqual([
      't.csv:8002:3: row 4002, column "x": "?" is not a number',
    ]);
  });
});

test.each([
  ['a,b\n1,\n', '2:3: row 2, column "b": the cell is empty'],
  ['a\n1\n""\n2\n', '3:1: row 3, column "a": the cell is empty'],
  ['a,b\n1,2\n#DIV/0!,3\n', '3:1: row 3, column "a": "#DIV/0!" is not a number'],
  ['# a\nnan\n1\n', '2:1: row 2, column "a": "nan" is not a number'],
  ['# a b\n1.5 2.5\n', '2:1: row 2, column "a b": "1.5 2.5" is not a number'],
  ['a,Unnamed: 1\n1,2\n', '2:3: row 2, column 2: the header gives it no name'],
  ['a,b\n1,NaN\n', '2:3: row 2, column "b": "NaN" is not a number'],
  ['a,b\n0.5,0x10\n', '2:5: row 2, column "b": "0x10" is not a number'],
  ['a,b\n1,1e999\n', '2:3: row 2, column "b": "1e999" is too large for a 64-bit float'],
  ['a,b\n1,2\n3\n4,5\n', '3:2: row 3, column "b": the row has 1 cell, and the header 2'],
  ['a,b\n0,5,1,5\n', '2:5: row 2, column 3: the row has 4 cells, and the header 2'],
  ['a,,b\n1,2,3\n', '2:3: row 2, column 2: the header gives it no name'],
  ['a\tb\n1,234\t5\n', '2:1: row 2, column "a": the comma in "1,234" could mark decimals or thousands'],
  ['a;b\n1.234;5\n', '2:1: row 2, column "a": the point in "1.234" could mark decimals or thousands'],
  ['a;b\n0,5;1.234\n', '2:5: row 2, column "b": "1.234" has a point, and an earlier number has a comma'],
  ['a;b\n1.234,5;1\n', '2:1: row 2, column "a": "1.234,5" has a mark between its thousands'],
  ['a,b\n1,"2\n3,4\n', '2:3: row 2: this quote is never closed'],
  ['a,b\nm,kg\n3,4\n', '2:1: row 2 has no number, so either it or row 1 could be the header'],
  ['x,b\nin m,m/s\n3,4\n', '2:1: row 2 has no number, so either it or row 1 could be the header'],
  ['a\n#N/A\n1\n', '2:1: row 2, column "a": "#N/A" is not a number'],
  ['a,b\nleft,1\n2,3\n', '2:1: row 2, column "a": "left" is not a number'],
  [',a\nfirst,1\nsecond,2\nTotal,3\n', '4:1: row 4 is a row of totals'],
  ['a,a\n1,2\n', '1:3: there are two columns "a"'],
  ['1,2\n3,4\n', '1:1: the file has no header: its first row must name the columns'],
  ['a,b\n', '1:1: the file has no rows of numbers below its header'],
  ['', '1:1: the file is empty'],
])('the error %#', async (content, message) => {
  expect(await read(content)).toEqual([`t.csv:${message}`]);
});

test('a number that could be two is settled by another, or by "decimal"', async () => {
  expect((await read('a\tb\n1,234\t0,5\n')).values).toEqual([1.234, 0.5]);
  expect((await read('a\tb\n1,234\t1,234.5\n', { decimal: 'point' })).values).toEqual([1234, 1234.5]);
  expect((await read('a;b\n1.234;1,234\n', { decimal: 'comma' })).values).toEqual([1234, 1.234]);
});

test('an id that does not count the rows, and numbers above the header, are warned of', async () => {
  expect((await read('Run,3\nid,a,b\n1,5,6\n')).warnings).toEqual([
    't.csv:1:1: row 1 is skipped, since row 2 is taken for the header',
    't.csv:3:1: the column "id" is ignored: replicas are numbered by their rows, from 0',
  ]);
});

test.each([
  ['a,b\n1,2\n,\n3,4\n,\n5,6\n', 'row 3 has no values'],
  ['a\n1\n\n3\n', 'row 3 has no values'],
  ['a,b\n# 1,2\n3,4\n', 'row 2 begins with "# "'],
  ['17.03.2024;\nx;b\n3;4\n', 'row 1 is skipped'],
])('a row that may have been meant is not skipped in silence: %#', async (content, words) => {
  expect((await read(content)).warnings).toEqual([expect.stringContaining(words)]);
});

test('a row that is short is refused, even if the picked columns are there', async () => {
  expect(await read('x,y\n1,2\n3\n', { columns: ['x'] })).toEqual([
    expect.stringContaining('the row has 1 cell'),
  ]);
});

test('"columns" tells the header by its names, whatever the other columns are called', async () => {
  expect((await read('Census\nname,2020,x\nAnn,5,1\nBo,6,2\n', { columns: ['x'] })).values).toEqual([1, 2]);
});

test('a header may be longer than a chunk, and each of its columns has its place', async () => {
  const names = Array.from({ length: 20_000 }, (_, rank) => `c${rank}`);
  const text = `Title\n${names.join()}\n${[...names.keys()].join()}\n`;
  expect(await read(text)).toEqual({ names, values: [...names.keys()], warnings: [] });
  expect(await read(text.replace('c19999', 'c0'))).toEqual([
    `t.csv:2:${names.join().indexOf('c19999') + 1}: there are two columns "c0"`,
  ]);
});

test('any floats come back to the bit', () =>
  check(
    fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: 1, maxLength: 50 }),
    30,
    async (numbers) => {
      const cells = numbers.map((value) => (Object.is(value, -0) ? '-0' : String(value)));
      expect((await read(`a\n${cells.join('\n')}`)).values).toEqual(numbers);
    },
  ));

test('a spool gives the same rows from memory and from its file', () => {
  for (const mostInMemory of [1000, 7, 0]) {
    const spool = new Spool(2, mostInMemory);
    for (let first = 0; first < 18; first += 6)
      spool.append(Float64Array.from({ length: 6 }, (_, at) => first + at));
    expect([spool.rowCount, ...spool.read(2, 2), ...spool.read(8, 1)]).toEqual([9, 4, 5, 6, 7, 16, 17]);
  }
});
