// The cells of our CSV files.
import { stringify } from 'csv-stringify/sync';

/** Quoted where needed, and kept as text where a spreadsheet would see a formula. */
export const csvHeader = (names: readonly string[]): string =>
  stringify([[...names]], { escape_formulas: true });

/** The shortest text that reads back as the same 64-bit float. */
export const csvNumber = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));
