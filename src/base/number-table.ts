// Rows of numbers that need not all be in memory.

export interface NumberTable {
  readonly rowCount: number;
  readonly columnCount: number;
  /** Gives [row][column]. */
  readonly read: (firstRow: number, count: number) => Float64Array;
}

const PIECE_VALUES = 2 ** 17;

/** How many rows to read at a time. */
export const pieceRowsOf = ({ columnCount }: NumberTable): number => Math.ceil(PIECE_VALUES / columnCount);

export function* rowPiecesOf(table: NumberTable): Generator<Float64Array> {
  const rows = pieceRowsOf(table);
  for (let first = 0; first < table.rowCount; first += rows)
    yield table.read(first, Math.min(rows, table.rowCount - first));
}

/** Gives [column][row]. */
export function readColumns(table: NumberTable, firstRow: number, count: number): Float64Array {
  const [rows, { columnCount }] = [table.read(firstRow, count), table];
  const columns = new Float64Array(rows.length);
  for (let column = 0; column < columnCount; column++)
    for (let row = 0; row < count; row++) columns[column * count + row] = rows[row * columnCount + column];
  return columns;
}
