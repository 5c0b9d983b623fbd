// A scenario's table or series.
import type { NumberTable } from '../../../base/number-table.js';
import type { Text } from '../../../base/text.js';
import type { Decimal } from './numbers.js';

/** What a scenario asks of a CSV file. */
export interface CsvRequest {
  /** The name of the skin or of a population. */
  readonly owner: string;
  readonly use: 'table' | 'series';
  readonly file: Text;
  /** The default is all columns. */
  readonly columns?: readonly Text[];
  readonly decimal?: Decimal;
  /** Whether the scenario or its model has this name, so that a variable named "inf" is not taken for a number. */
  readonly isKnown: (name: string) => boolean;
}

export interface CsvFile extends Pick<CsvRequest, 'owner' | 'use'> {
  readonly path: string;
  /** The hash of the whole file's text. */
  readonly sha256: string;
  /** Only the columns and rows that were read, unless those are too long to keep. */
  readonly text?: string;
  /** The delimiter in `text`. */
  readonly delimiter?: string;
  readonly columns: readonly Text[];
  readonly rowCount: number;
  /** Absent for the table of a resumed run, whose state comes from the checkpoint. */
  readonly values?: NumberTable;
}
