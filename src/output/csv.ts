// The headers of our CSV files.
import { stringify } from 'csv-stringify/sync';

/** Quoted where needed, and kept as text where a spreadsheet would see a formula. */
export const csvHeader = (names: readonly string[]): string =>
  stringify([[...names]], { escape_formulas: true });
