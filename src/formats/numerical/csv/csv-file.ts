// A scenario's table or series.
import type { NumberTable } from '../../../base/number-table.js';
import type { Text } from '../../../base/text.js';
import type { Decimal } from './numbers.js';

/** What a scenario asks of a CSV file. */
export interface CsvRequest {
  /** The skin, or a population. */
  readonly owner: string;
  readonly use: 'table' | 'series';
  readonly file: Text;
  /** Left out, all of them. */
  readonly columns?: readonly Text[];
  readonly decimal?: Decimal;
  /** Whether the scenario or its model has such a name. Then it is no number, though it may be spelt inf. */
  readonly isKnown: (name: string) => boolean;
}

export interface CsvFile extends Pick<CsvRequest, 'owner' | 'use'> {
  readonly path: string;
  /** Of the whole file's text. */
  readonly sha256: string;
  /** Only the columns and rows that were read, unless those are too long to keep. */
  readonly text?: string;
  /** Of that text. */
  readonly delimiter?: string;
  readonly columns: readonly Text[];
  readonly rowCount: number;
  /** A resumed run has no need of a table's. */
  readonly values?: NumberTable;
}
