// Which line of a CSV file is its header. The CSV library finds the delimiter in that line.
import { InputError, type Place } from '../../../base/errors.js';
import { isName } from '../../../numerical/model/name-syntax.js';
import type { CsvRequest } from './csv-file.js';
import { looksNumeric } from './numbers.js';
import { bare, isBlank, splitLine } from './rows.js';

/** How many lines are searched for the header, not counting comments. */
const SAMPLED_LINES = 100;

/** Text begins with a letter, so ? or 5kg counts as a bad number. A Latin-1 letter reads as U+FFFD. */
const WORD_START = /^[\p{L}_\ufffd]/u;

export interface Layout {
  readonly delimiter: string;
  /** Counted from 0. */
  readonly headerLine: number;
  /** The first line above the header that has numbers, and so may be more than a title. */
  readonly oddLine?: number;
}

/** A comment needs a space after "#", which tells it from a spreadsheet's errors, such as #N/A. */
export const isComment = (line: string): boolean => /^\s*#\s/.test(line);

/** Strips the "#" that NumPy puts before a header, and the ' with which Vesicle guards against formulas. */
export const namesOf = (row: readonly string[]): string[] =>
  row.map((cell, rank) =>
    bare(rank === 0 ? cell.replace(/^\s*#(?![A-Z/0]+[!?]?$)/, '') : cell).replace(/^'(?=[=+@-])/, ''),
  );

/** pandas writes its index without a name, and calls it "Unnamed: 0" after reading it back. */
export const isUnnamed = (name: string): boolean => name === '' || /^Unnamed: \d+(\.\d+)?$/.test(name);

interface Row {
  readonly line: number;
  readonly delimiter: string;
  readonly isComment: boolean;
  /** The cells that are not empty. */
  readonly names: readonly string[];
  /** How many of those are numbers. */
  readonly numbers: number;
}

/** The rows that are not blank, among the first lines. */
function rowsOf(lines: readonly string[], { isKnown }: CsvRequest): Row[] {
  const rows: Row[] = [];
  for (let line = 0, count = 0; line < lines.length && count < SAMPLED_LINES; line++) {
    const { cells, delimiter } = splitLine(lines[line]);
    if (!isComment(lines[line])) count++;
    if (isBlank(cells)) continue;
    const names = namesOf(cells).filter((name) => !isUnnamed(name));
    const numbers = names.filter((name) => looksNumeric(name) && !isKnown(name)).length;
    rows.push({ line, delimiter, isComment: isComment(lines[line]), names, numbers });
  }
  return rows;
}

/** The numbers begin at the first row that has the most of them, so that a title may hold a date. */
function textAboveNumbers(rows: readonly Row[], { isKnown }: CsvRequest): Row[] {
  const isText = ({ numbers, names }: Row): boolean =>
    numbers === 0 && names.some((name) => WORD_START.test(name) || isKnown(name));
  const below = rows.slice(rows.findIndex(isText) + 1).filter((row) => !row.isComment);
  const most = Math.max(0, ...below.map(({ numbers }) => numbers));
  const start = below.find(({ numbers }) => numbers === most)?.line ?? Infinity;
  return rows.filter((row) => row.line < start && isText(row));
}

function rowsWithColumns(rows: readonly Row[], { columns = [] }: CsvRequest): Row[] {
  return rows.filter(({ names }) => {
    const held = new Set(names);
    return columns.length > 0 && columns.every(({ text }) => held.has(text));
  });
}

/** Refuses two possible headers, such as names above units, since the wrong one would feed the wrong variables. */
function refuseSecondHeader(
  header: Row,
  others: readonly Row[],
  { isKnown }: CsvRequest,
  placeOf: (line: number) => Place,
): void {
  const known = header.names.filter(isKnown).length;
  const rival = others.find(
    ({ names, line, isComment }) =>
      line < header.line &&
      !isComment &&
      names.length >= header.names.length &&
      names.every(isName) &&
      names.filter(isKnown).length >= known,
  );
  if (!rival) return;
  throw new InputError(
    `row ${header.line + 1} has no number, so either it or row ${rival.line + 1} could be the header`,
    placeOf(header.line),
    'Begin a title or a row of units with "# ", or delete it.',
  );
}

/**
 * Finds the header in a file's first lines. It is the last row of text above the numbers, unless `columns`
 * gives its names. A comment is taken as the header only if no other row fits.
 */
export function layoutOf(
  lines: readonly string[],
  request: CsvRequest,
  placeOf: (line: number) => Place,
): Layout {
  const rows = rowsOf(lines, request);
  if (rows.length === 0) throw new InputError('the file is empty', placeOf(0));
  const named = rowsWithColumns(rows, request);
  const candidates = named.length > 0 ? named : textAboveNumbers(rows, request).reverse();
  const header = candidates.find((row) => !row.isComment) ?? candidates.at(0);
  if (!header)
    throw new InputError('the file has no header: its first row must name the columns', placeOf(0));
  if (!request.columns) refuseSecondHeader(header, candidates, request, placeOf);
  const odd = rows.find(({ line, numbers, isComment }) => line < header.line && numbers > 0 && !isComment);
  return { delimiter: header.delimiter, headerLine: header.line, oddLine: odd?.line };
}
