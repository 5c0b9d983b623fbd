// The text in our CSV files.
import { stringify } from 'csv-stringify/sync';

/** Quoted where needed, and kept as text where a spreadsheet would see a formula. */
export const csvHeader = (names: readonly string[]): string =>
  stringify([[...names]], { escape_formulas: true });

export const csvCell = (text: string): string => (/^\w*$/.test(text) ? text : csvHeader([text]).trimEnd());
