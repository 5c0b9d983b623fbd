// The formats of `--state`, by the ending of its name.
import { extname } from 'node:path';
import type { StatePiece } from '../../coordinator/result.js';
import { flagPlace, InputError } from '../base/errors.js';
import type { Precision } from '../kernel/precision.js';
import type { WriteMembranes } from './active/membrane-rows.js';

interface StateWriters {
  readonly writeReplicas: (
    write: (piece: string | Uint8Array) => void,
    names: readonly string[],
    pieces: AsyncIterable<StatePiece>,
    precision: Precision,
  ) => Promise<void>;
  readonly writeMembranes: WriteMembranes;
}

/** Gives the function that loads them. */
export function stateWritersFor(path: string): () => Promise<StateWriters> {
  const extension = extname(path).toLowerCase();
  if (extension === '.csv') return () => import('./state-csv.js');
  if (extension === '.arrow') return () => import('./state-arrow.js');
  throw new InputError('the name of the file must end in .csv or .arrow', flagPlace('--state', path));
}
