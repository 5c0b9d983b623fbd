// How a CSV file was saved: its delimiter, and which line is its header.
import { isName } from '../scenario/tokens.js';
import type { CsvRequest } from './csv-file.js';
import { looksNumeric } from './numbers.js';
import { bare, isBlank, parseRows } from './rows.js';

/** A comma comes late, since it may also stand in decimals. Nothing is split at the last, which is for one column. */
const DELIMITERS = ['\t', ';', '|', ',', '\x1f'];
/** Comments aside. */
const SAMPLED_LINES = 100;

export interface Layout {
  readonly delimiter: string;
  /** From 0. */
  readonly headerLine: number;
  /** The first line above it that is more than a title: it has numbers, or would do as well for a header. */
  readonly oddLine?: number;
}

/** A spreadsheet's errors, such as #N/A, have no space after the mark. */
export const isComment = (line: string): boolean => /^\s*#\s/.test(line);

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

/** Signs of a header, from the strongest down. */
type Signs = readonly number[];

const compare = (a: Signs, b: Signs): number =>
  a.map((sign, rank) => sign - b[rank]).find((difference) => difference !== 0) ?? 0;

function signsOf(row: readonly string[], width: number, { columns, isKnown }: CsvRequest): Signs | undefined {
  const names = namesOf(row).filter((name) => !isUnnamed(name));
  const hasWanted = columns?.every(({ text }) => names.includes(text)) ?? false;
  if (names.length === 0 || (!hasWanted && names.some((name) => looksNumeric(name) && !isKnown(name))))
    return undefined;
  const signs = [
    hasWanted,
    names.filter(isKnown).length,
    names.every(isName),
    row.length === width,
    names.length,
    !isComment(row[0]),
  ];
  return signs.map(Number);
}

function layoutWith(
  delimiter: string,
  lines: readonly string[],
  request: CsvRequest,
): (Layout & { signs: Signs }) | undefined {
  const rows = lines.map((line) => parseRows(line, delimiter).data.at(0) ?? ['']);
  const filled = rows.filter((row) => !isBlank(row) && !isComment(row[0]));
  // Titles may outnumber the rows of a short file.
  const numeric = new Set(filled.filter((row) => row.some(looksNumeric)));
  const width = commonest([...(numeric.size > 0 ? numeric : filled)].map(({ length }) => length));
  const isSplit = delimiter !== DELIMITERS.at(-1);

  const firstData = rows.findIndex(
    (row) => numeric.has(row) && row.length === width && row.every(looksNumeric),
  );
  const candidates = rows.flatMap((row, line) => {
    const signs = !isSplit || row.length > 1 ? signsOf(row, width, request) : undefined;
    // Below a row of numbers, only names that the scenario knows make a header.
    return signs && (firstData < 0 || line < firstData || signs[0] + signs[1] > 0) ? { line, signs } : [];
  });
  const signs = candidates
    .map((each) => each.signs)
    .sort(compare)
    .at(-1);
  if (!signs) return undefined;
  const best = candidates.flatMap((each) => (compare(each.signs, signs) === 0 ? each.line : []));
  // Of equals, the one just above the numbers.
  const headerLine = best.findLast((line) => line < firstData) ?? best[0];
  const oddLine = rows.findIndex(
    (row, line) => line < headerLine && (numeric.has(row) || (best.includes(line) && !isComment(row[0]))),
  );
  return { delimiter, headerLine, oddLine: oddLine < 0 ? undefined : oddLine, signs };
}

/** Of a file that begins with these lines, unless it has no header. */
export function layoutOf(lines: readonly string[], request: CsvRequest): Layout | undefined {
  let count = 0;
  const sample = lines.filter((line) => count < SAMPLED_LINES && (isComment(line) || ++count));
  return DELIMITERS.flatMap((delimiter) => layoutWith(delimiter, sample, request) ?? [])
    .sort((a, b) => compare(b.signs, a.signs))
    .at(0);
}
