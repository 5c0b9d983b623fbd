// Tables, series and links that a caller has in memory. They are read as CSV files are, and so meet the same checks.
import { InputError } from '../base/errors.js';
import { quote } from '../base/text.js';
import { formatCount } from '../base/words.js';
import { csvHeader, csvLine } from '../output/csv.js';

const ROWS_IN_A_PIECE = 1024;

type Columns = readonly (readonly [name: string, values: ArrayLike<number>])[];

export const isNumberList = (value: unknown): value is ArrayLike<number> =>
  (Array.isArray(value) && !value.includes(undefined) && value.every((each) => typeof each === 'number')) ||
  (ArrayBuffer.isView(value) && 'length' in value && typeof (value as Uint8Array)[0] !== 'bigint');

function columnsOf(key: string, values: object): Columns {
  const columns = Object.entries(values);
  if (columns.length === 0) throw new InputError(`"${key}" has no columns`);
  return columns.map(([name, column], rank) => {
    if (!isNumberList(column))
      throw new InputError(`the column ${quote(name)} of "${key}" must be a list of numbers`);
    const [first, { length }] = columns[0] as Columns[0];
    if (rank > 0 && column.length !== length)
      throw new InputError(
        `the column ${quote(name)} of "${key}" has ${formatCount(column.length)} values, and ${quote(first)} has ${formatCount(length)}`,
      );
    return [name, column];
  });
}

function* piecesOf(columns: Columns): Generator<string> {
  yield csvHeader(columns.map(([name]) => name));
  const { length } = columns[0][1];
  for (let first = 0; first < length; first += ROWS_IN_A_PIECE)
    yield Array.from({ length: Math.min(ROWS_IN_A_PIECE, length - first) }, (_, row) =>
      csvLine(columns.map(([, values]) => values[first + row])),
    ).join('');
}

export class MemoryTables {
  readonly #byName = new Map<string, Columns>();

  /** Gives a file's name in the place of such a table. */
  readonly replace = (key: string, value: unknown): unknown => {
    const { values, ...others } = (
      ['table', 'series', 'links'].includes(key) && typeof value === 'object' ? (value ?? {}) : {}
    ) as { values?: unknown };
    if (typeof values !== 'object' || values === null || Object.keys(others).length > 0) return value;
    const name = `<${key} ${this.#byName.size + 1}>.csv`;
    this.#byName.set(name, columnsOf(key, values));
    return name;
  };

  textOf(path: string): Iterable<string> | undefined {
    const columns = this.#byName.get(path);
    return columns && piecesOf(columns);
  }
}
