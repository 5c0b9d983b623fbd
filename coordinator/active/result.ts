// What a run with active membranes gives.
import type { RunResult } from '../result.js';

export interface FinalMembranes {
  /** By the objects' names, in their natural order. */
  readonly environment: ReadonlyMap<string, number>;
  readonly skin: ReadonlyMap<string, number>;
  /** The skin is one of them. */
  readonly membranes: number;
  readonly peakMembranes: number;
  readonly digest?: string;
}

export type ActiveResult = RunResult & FinalMembranes;
