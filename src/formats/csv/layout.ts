// How a CSV file was saved: its delimiter, and which row is its header.
import { isName } from '../scenario/tokens.js';
import { looksNumeric } from './numbers.js';
import { bare, isBlank, parseRows } from './rows.js';

/** A comma comes last, since it may also stand in decimals. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLED_ROWS = 100;

export interface Layout {
  readonly delimiter: string;
  /** From 0. There is none in a file of numbers alone. */
  readonly headerRow?: number;
}

/** Of a file with one column. Nothing is split at it. */
const NO_DELIMITER = '\x1f';

/** A spreadsheet's errors, such as #N/A, have no space after the mark. */
export const isComment = (row: readonly string[]): boolean => /^\s*#\s/.test(row[0]);

/** NumPy writes its header as a comment, and we write ' before what a spreadsheet would take for a formula. */
export const namesOf = (row: readonly string[]): string[] =>
  row.map((cell, rank) =>
    bare(rank === 0 ? cell.replace(/^\s*#(?![A-Z/0]+[!?]?$)/, '') : cell).replace(/^'(?=[=+@-])/, ''),
  );

/** As pandas writes its index, and as it names that when it has read it back. */
export const isUnnamed = (name: string): boolean => name === '' || /^Unnamed: \d+(\.\d+)?$/.test(name);

function commonest(values: readonly number[]): number {
  const countOf = (value: number): number => values.filter((each) => each === value).length;
  return values.reduce((best, value) => (countOf(value) >= countOf(best) ? value : best), 0);
}

/** Of the rows of text above the numbers, the one that looks most like a header. The others are titles. */
function headerAmong(
  rows: readonly string[][],
  width: number,
  wanted?: readonly string[],
): number | undefined {
  const isData = (row: string[]): boolean =>
    row.length >= width &&
    !isComment(row) &&
    row.some(looksNumeric) &&
    row.every((cell) => !bare(cell) || looksNumeric(cell));
  const firstData = rows.findIndex(isData);
  const scores = rows.slice(0, firstData < 0 ? undefined : firstData).map((row) => {
    const names = namesOf(row).filter((name) => !isUnnamed(name));
    if (wanted?.every((name) => names.includes(name))) return Infinity;
    if (names.length === 0 || names.some(looksNumeric) || (width > 1 && row.length < 2)) return -1;
    const signs = [row.length === width, names.every(isName), !isComment(row)];
    return signs.reduce((score, sign) => 2 * score + Number(sign), Math.min(names.length, width));
  });
  const best = Math.max(-1, ...scores);
  return best < 0 ? undefined : scores.indexOf(best);
}

/** `start` is the beginning of the file. `wanted` are names that its header must have. */
export function layoutOf(start: string, wanted?: readonly string[]): Layout {
  const layouts = [...DELIMITERS, NO_DELIMITER].flatMap((delimiter) => {
    const rows = parseRows(start, delimiter, { preview: SAMPLED_ROWS }).data;
    const filled = rows.filter((row) => !isBlank(row) && !isComment(row));
    // Titles may outnumber the rows of a short file.
    const numeric = filled.filter((row) => row.some(looksNumeric));
    const width = commonest((numeric.length > 0 ? numeric : filled).map(({ length }) => length));
    return width > 1 || delimiter === NO_DELIMITER
      ? [{ delimiter, headerRow: headerAmong(rows, width, wanted) }]
      : [];
  });
  return layouts.find(({ headerRow }) => headerRow !== undefined) ?? layouts[0];
}
