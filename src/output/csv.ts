// The text in our CSV files.
import { createRequire } from 'node:module';
import type * as Papaparse from 'papaparse';
import { formatExact } from '../base/words.js';

let papa: typeof Papaparse | undefined;

/** A spreadsheet takes a cell that begins with one of these, or with its full-width form, for a formula. */
const FORMULA = /^[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]/;

/** Quotes a cell where needed, and keeps it from being a formula. Plain names do not load the library. */
export function csvCell(text: string): string {
  if (/^[\w.{}]*$/.test(text)) return text;
  papa ??= createRequire(import.meta.url)('papaparse') as typeof Papaparse;
  return papa.unparse([[FORMULA.test(text) ? `'${text}` : text]]);
}

export const csvHeader = (names: readonly string[]): string => `${names.map(csvCell).join()}\n`;

/** pandas, polars, R and NumPy all read these as numbers. polars takes "Infinity", and digits past 64 bits, for text. */
export function csvNumber(value: number): string {
  if (Math.abs(value) === Infinity) return value > 0 ? 'inf' : '-inf';
  return Math.abs(value) >= 2 ** 63 ? value.toExponential() : formatExact(value);
}

export const csvLine = (cells: readonly (number | string)[]): string =>
  `${cells.map((cell) => (typeof cell === 'number' ? csvNumber(cell) : csvCell(cell))).join()}\n`;
