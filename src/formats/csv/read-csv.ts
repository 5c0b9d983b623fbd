// Reads a CSV file of numbers in one pass, and in bounded memory.
import { createHash } from 'node:crypto';
import { InputError } from '../../model/errors.js';
import { MAX_COUNT, MAX_EMBEDDED_CHARACTERS } from '../../model/limits.js';
import { counted } from '../../report/format.js';
import type { Problems } from '../problems.js';
import { quote } from '../text.js';
import type { CsvFile, CsvRequest } from './csv-file.js';
import { headerOf, type Column, type Header } from './header.js';
import { isComment, layoutOf } from './layout.js';
import { looksNumeric, NumberReader, type Fault } from './numbers.js';
import { bare, batchesOf, isBlank, type Batch } from './rows.js';
import { Spool } from './spool.js';

/** The header is looked for in so much. */
const SAMPLED_CHARACTERS = 2 ** 16;

const MOST_FAULTS_IN_A_COLUMN = 5;

class RowReader {
  readonly spool: Spool;
  readonly #numbers: NumberReader;
  /** The first cell that could be read in two ways. */
  #doubt: InputError | undefined;
  readonly #faultCounts = new Map<Column, number>();
  #counterOffset: number | undefined;
  #isCounterOdd = false;

  constructor(
    readonly header: Header,
    private readonly delimiter: string,
    private readonly request: CsvRequest,
    private readonly problems: Problems,
  ) {
    const { use, file, decimal } = request;
    this.spool = new Spool(header.columns.length);
    const fix = `Say which mark decimals have: ${use}: { file: ${file.text}, decimal: comma }, or point.`;
    this.#numbers = new NumberReader(decimal, delimiter, fix);
    if (use === 'table') this.#counterOffset = 0;
  }

  #errorAt(batch: Batch, row: number, { text, cell }: Column, { cause, fix }: Fault): InputError {
    return new InputError(
      `row ${batch.firstRow + row}, column ${quote(text)}: ${cause}`,
      batch.placeOf(row, cell),
      fix,
    );
  }

  /** A column of text would hide all other errors. */
  #refuse(batch: Batch, row: number, column: Column, fault: Fault): void {
    const count = (this.#faultCounts.get(column) ?? 0) + 1;
    this.#faultCounts.set(column, count);
    if (count > MOST_FAULTS_IN_A_COLUMN) return;
    const { use, file } = this.request;
    const last = `Later errors in this column are not shown. To leave it out, pick the others: ${use}: { file: ${file.text}, columns: [...] }.`;
    const fix = fault.fix ?? (count === MOST_FAULTS_IN_A_COLUMN ? last : undefined);
    this.problems.add(this.#errorAt(batch, row, column, { ...fault, fix }));
  }

  #isSkipped(batch: Batch, row: number): boolean {
    const cells = batch.rows[row];
    if (/^[\d-]/.test(cells[0])) return false;
    if (!isBlank(cells)) return isComment(cells);
    if (this.header.width > 1) return true;
    // This is how pandas tells a missing value from a blank row.
    const { source, offset } = batch.placeOf(row);
    return !source.text.startsWith('""', offset);
  }

  #checkShape(batch: Batch, row: number): boolean {
    const [cells, { width, nameless, columns }] = [batch.rows[row], this.header];
    if (cells.length === width && nameless.length === 0) return true;
    const stray = cells.findIndex(
      (cell, rank) => (rank >= width || nameless.includes(rank)) && bare(cell) !== '',
    );
    if (stray < 0 && cells.length > columns[columns.length - 1].cell) return true;
    const missing = columns.find(({ cell }) => cell >= cells.length);
    const where = `row ${batch.firstRow + row}, column ${stray < 0 ? quote(missing?.text ?? '') : stray + 1}`;
    const cause =
      stray >= 0 && stray < width
        ? 'the header gives it no name'
        : `the row has ${counted(cells.length, 'cell')}, and the header ${width}`;
    const isSplit = stray >= width && this.delimiter === ',';
    const fix = isSplit ? 'With decimal commas, save the file with semicolons between the cells.' : undefined;
    this.problems.add(
      new InputError(`${where}: ${cause}`, batch.placeOf(row, stray < 0 ? cells.length : stray), fix),
    );
    return false;
  }

  /** The order of the rows is what counts, so a column that says otherwise is worth a word. */
  #checkCounter(batch: Batch, row: number, rank: number): void {
    const { counter } = this.header;
    if (!counter || this.#isCounterOdd) return;
    const value = Number(batch.rows[row][counter.cell]);
    if (value === rank + (this.#counterOffset ??= value)) return;
    this.#isCounterOdd = true;
    const order =
      this.request.use === 'table'
        ? 'replicas are numbered by their rows, from 0'
        : 'the rows are played one after another';
    this.problems.warn({
      message: `the column ${quote(counter.text)} is ignored: ${order}`,
      place: batch.placeOf(row, counter.cell),
    });
  }

  take(batch: Batch, firstRow: number): void {
    const [{ rows }, { columns }, numbers] = [batch, this.header, this.#numbers];
    const values = new Float64Array(
      rows.reduce((sum, { length }) => sum + Math.min(length, columns.length), 0),
    );
    let length = 0;
    for (let row = firstRow; row < rows.length; row++) {
      if (this.#isSkipped(batch, row) || !this.#checkShape(batch, row)) continue;
      this.#checkCounter(batch, row, this.spool.rowCount + length / columns.length);
      for (const column of columns) {
        const value = numbers.read(rows[row][column.cell]);
        if (typeof value === 'number') values[length] = value;
        else this.#refuse(batch, row, column, value);
        length++;
        if (!this.#doubt && numbers.isInDoubt)
          this.#doubt = this.#errorAt(batch, row, column, numbers.doubtAbout(rows[row][column.cell]));
      }
    }
    this.spool.append(values.subarray(0, length));
    if (this.spool.rowCount > MAX_COUNT)
      throw new InputError(`there are more than ${MAX_COUNT} rows`, batch.placeOf(0));
  }

  finish(): void {
    if (this.#doubt && this.#numbers.isInDoubt) this.problems.add(this.#doubt);
  }
}

function warnOfTitles(batch: Batch, headerRow: number, { warn }: Problems): void {
  const row = batch.rows
    .slice(0, headerRow)
    .findIndex((cells) => !isComment(cells) && cells.some(looksNumeric));
  if (row >= 0)
    warn({ message: `row ${row + 1} is above the header, and is skipped`, place: batch.placeOf(row) });
}

function readRows(path: string, texts: Iterator<string>, request: CsvRequest, problems: Problems): RowReader {
  let start = '';
  for (let next; start.length < SAMPLED_CHARACTERS && !(next = texts.next()).done;) start += next.value;
  const wanted = request.columns?.map(({ text }) => text);
  const { delimiter, headerRow } = layoutOf(start, wanted);
  if (headerRow === undefined) {
    const why = start.trim()
      ? 'the file has no header: its first row must name the columns'
      : 'the file is empty';
    throw new InputError(why, { source: { name: path, text: start }, offset: 0 });
  }

  let reader: RowReader | undefined;
  for (const batch of batchesOf(path, texts, delimiter, start)) {
    const row = headerRow + 1 - batch.firstRow;
    if (!reader && row >= batch.rows.length) continue;
    if (!reader) warnOfTitles(batch, row, problems);
    reader ??= new RowReader(headerOf(batch, row, request, problems), delimiter, request, problems);
    reader.take(batch, Math.max(0, row + 1));
  }
  reader?.finish();
  if (reader?.spool.rowCount) return reader;
  throw new InputError(
    'the file has no rows of numbers below its header',
    reader?.header.columns[0].at() ?? request.file.at(),
  );
}

export function readCsv(
  path: string,
  texts: Iterable<string>,
  request: CsvRequest,
  problems: Problems,
): CsvFile {
  const hash = createHash('sha256');
  let kept: string | undefined = '';
  function* noted(): Generator<string> {
    for (const text of texts) {
      hash.update(text);
      kept =
        kept !== undefined && kept.length + text.length <= MAX_EMBEDDED_CHARACTERS ? kept + text : undefined;
      yield text;
    }
  }
  const stream = noted();
  try {
    const { header, spool } = readRows(path, stream, request, problems);
    const { owner, use } = request;
    return {
      owner,
      use,
      path,
      sha256: hash.digest('hex'),
      text: kept,
      columns: header.columns,
      rowCount: spool.rowCount,
      values: spool,
    };
  } finally {
    // This closes the file.
    stream.return(undefined);
  }
}
