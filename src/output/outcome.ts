// All that the outputs know of a run that has ended.
import { extname } from 'node:path';
import type { RunResult } from '../../coordinator/result.js';
import { flagPlace, InputError } from '../base/errors.js';
import type { Table } from '../base/tables.js';
import type { Job } from '../formats/job.js';
import type { Content } from './html/markup.js';

/** Its family's part. */
export interface Report {
  /** Of the object of --json. */
  readonly fields: object;
  readonly tables: readonly Table[];
  /** Likewise, for what it adds to the timing. */
  readonly timingFields?: object;
  readonly timeTables?: readonly Table[];
  /** Sentences for the summary. */
  readonly remarks: readonly string[];
  readonly warnings: readonly string[];
  /** `--stop-on-nan` would find where what they warn of began. */
  readonly canFindFirst?: boolean;
  readonly replicaCount: number;
  /** Of report.html. */
  sections(): Promise<Content>;
  /** The files of --state. */
  writeState(): Promise<void> | undefined;
}

export interface Outcome extends Report {
  readonly job: Job;
  readonly result: RunResult;
  readonly totalSeconds: number;
}

export type Write = (piece: string | Uint8Array) => void;

/** The files of --state. Their paths are known to be writable. */
export interface StateFiles<Reader> {
  readonly paths: readonly string[];
  write(reader: Reader): Promise<void>;
}

export function stateFormatOf(path: string): 'csv' | 'arrow' {
  const ending = extname(path).toLowerCase();
  if (ending === '.csv' || ending === '.arrow') return ending === '.csv' ? 'csv' : 'arrow';
  throw new InputError('the name of the file must end in .csv or .arrow', flagPlace('--state', path));
}
