// The text in our CSV files.
import { stringify } from 'csv-stringify/sync';
import { formatExact } from '../base/words.js';

/** Quoted where needed, and kept as text where a spreadsheet would see a formula. */
export const csvHeader = (names: readonly string[]): string =>
  stringify([[...names]], { escape_formulas: true });

export const csvCell = (text: string): string => (/^\w*$/.test(text) ? text : csvHeader([text]).trimEnd());

/** pandas, polars, R and NumPy all read "inf" as a number. polars takes "Infinity" for text. */
export const csvNumber = (value: number): string =>
  value === Infinity ? 'inf' : value === -Infinity ? '-inf' : formatExact(value);

export const csvLine = (cells: readonly (number | string)[]): string =>
  `${cells.map((cell) => (typeof cell === 'number' ? csvNumber(cell) : csvCell(cell))).join()}\n`;
