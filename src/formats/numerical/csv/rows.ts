// The rows of a CSV text, a batch at a time, and the place of any cell.
import { createRequire } from 'node:module';
import type * as Papaparse from 'papaparse';
import { InputError, type Place, type Source } from '../../../base/errors.js';
import { MAX_ROW_CHARACTERS } from '../../../numerical/model/limits.js';

let papa: typeof Papaparse | undefined;

const library = (): typeof Papaparse =>
  (papa ??= createRequire(import.meta.url)('papaparse') as typeof Papaparse);

/** The first wins a tie. The comma is last, since it may also stand in a name or a number. */
const DELIMITERS = ['\t', ';', '|', ','];
/** Under a wrong guess the library would count the delimiters inside it. */
const QUOTED_CELL = /(?<=^|[\t;|,])"[^"]*(""[^"]*)*"/g;
/** For a file of one column, whose decimal commas must not split it. */
const NO_DELIMITER = '\x1f';

export function parseRows(
  text: string,
  delimiter: string,
  more: Papaparse.ParseConfig<string[]> = {},
): Papaparse.ParseResult<string[]> {
  return library().parse<string[]>(text, { delimiter, newline: '\n', ...more });
}

/** Splits a line at the delimiter that the library guesses for it. */
export function splitLine(line: string): { cells: string[]; delimiter: string } {
  const { meta } = parseRows(line.replace(QUOTED_CELL, '""'), '', { delimitersToGuess: DELIMITERS });
  const cells = parseRows(line, meta.delimiter).data.at(0) ?? [];
  return { cells, delimiter: cells.length > 1 ? meta.delimiter : NO_DELIMITER };
}

/** Each row ends in a line feed. */
export const formatRows = (rows: readonly (readonly string[])[], delimiter: string): string =>
  rows.length > 0 ? `${library().unparse([...rows], { delimiter, newline: '\n' })}\n` : '';

/** Strips the spaces around a cell, and any quotes that the parser missed because of them. */
export const bare = (cell: string): string => cell.trim().replace(/^"\s*(.*?)\s*"$/s, '$1');

export const isBlank = (row: readonly string[]): boolean => row.every((cell) => bare(cell) === '');

export class Batch {
  /** Where each row begins. It is computed on demand, since few batches need it. */
  #starts: number[] | undefined;
  /** Where each cell begins, cached by row, since every cell of a header is looked up. */
  readonly #cellStarts = new Map<number, number[]>();

  constructor(
    readonly source: Source,
    readonly rows: readonly (readonly string[])[],
    /** The number of the batch's first row, as a spreadsheet shows it. */
    readonly firstRow: number,
    private readonly delimiter: string,
  ) {}

  /** The offsets of a row's cells, followed by that of its end. */
  #cellStartsOf(row: number): number[] {
    const { source, delimiter } = this;
    if (!this.#starts) {
      const starts = (this.#starts = [0]);
      parseRows(source.text, delimiter, { step: ({ meta }) => starts.push(meta.cursor) });
    }
    let offset = this.#starts[row];
    const offsets = [offset];
    for (let isQuoted = false; offset < this.#starts[row + 1] - 1; offset++) {
      if (source.text[offset] === '"') isQuoted = !isQuoted;
      else if (source.text[offset] === delimiter && !isQuoted) offsets.push(offset + 1);
    }
    return [...offsets, offset];
  }

  placeOf(row: number, cell = 0): Place {
    const offsets = this.#cellStarts.get(row) ?? this.#cellStartsOf(row);
    this.#cellStarts.set(row, offsets);
    return { source: this.source, offset: offsets[Math.min(cell, offsets.length - 1)] };
  }
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Regroups `start` and the chunks after it, which may be cut anywhere, into batches of whole rows. */
export function* batchesOf(start: Source, texts: Iterator<string>, delimiter: string): Generator<Batch> {
  const { name } = start;
  let { text: rest, linesBefore = 0 } = start;
  let firstRow = linesBefore + 1;
  for (let isLast = false; !isLast;) {
    const next = texts.next();
    isLast = next.done === true;
    if (!next.done) rest += next.value;
    const end = isLast ? rest.length : rest.lastIndexOf('\n') + 1;
    const source = { name, text: rest.slice(0, end), linesBefore };
    const { data, errors } = parseRows(source.text, delimiter);
    const quotes = errors.find(({ type }) => type === 'Quotes');
    // A quoted cell may hold a line break.
    const isCut = !isLast && (end === 0 || quotes?.code === 'MissingQuotes');
    if (isCut && rest.length <= MAX_ROW_CHARACTERS) continue;
    if (quotes) {
      const why =
        quotes.code === 'MissingQuotes' ? 'this quote is never closed' : 'text follows the end of this quote';
      throw new InputError(`row ${firstRow + (quotes.row ?? 0)}: ${why}`, {
        source,
        offset: (quotes.index ?? 1) - 1,
      });
    }
    if (isCut)
      throw new InputError(`row ${firstRow} is longer than the limit of ${MAX_ROW_CHARACTERS} characters`, {
        source,
        offset: 0,
      });
    if (source.text.endsWith('\n')) data.pop();
    yield new Batch(source, data, firstRow, delimiter);
    [rest, linesBefore, firstRow] = [
      rest.slice(end),
      linesBefore + countLines(source.text),
      firstRow + data.length,
    ];
  }
}
