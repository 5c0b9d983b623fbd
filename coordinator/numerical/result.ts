// What a run of a numerical system gives.
import type { RunResult } from '../result.js';

/** The variables of the living replicas with the ids from `firstId` to before `endId`. */
export interface StatePiece {
  readonly firstId: number;
  readonly endId: number;
  readonly count: number;
  /** In ascending order. Left out, all of them live. */
  readonly ids?: Uint32Array;
  /** [variable][replica] */
  readonly values: Float32Array | Float64Array;
}

export const idIn = ({ firstId, ids }: StatePiece, rank: number): number => ids?.[rank] ?? firstId + rank;

/** Over the finite values: NaN where there are none. */
export interface Statistics {
  readonly min: number;
  readonly mean: number;
  readonly max: number;
  readonly nonFinite: number;
  readonly lowestNonFiniteId?: number;
}

export interface PopulationResult {
  readonly name: string;
  readonly count: number;
  /** By full name. */
  readonly variables: ReadonlyMap<string, Statistics>;
}

/** A NaN that was overwritten or consumed, or that died with its replica, and left no other behind. */
export interface PassingNan {
  /** Left out for the skin. */
  readonly population?: number;
  readonly id: number;
  /** The one after the skin's last stands for the stop condition. */
  readonly variable: number;
  /** Then `variable` counts the recorded values. */
  readonly isRecorded?: boolean;
  /** Then the id is not known. */
  readonly hasDied?: boolean;
}

/** Over the RMS of the true values or, if that is more, over what a typical source gives at the mean spacing. */
interface Errors {
  readonly rms: number;
  readonly largest: number;
}

export interface ForceResult {
  /** With its population's. */
  readonly name: string;
  /** What was allowed. */
  readonly error: number;
  /** In the last step that summed it, if this process ran one. */
  readonly measured?: {
    readonly isDirect: boolean;
    readonly sampled: number;
    readonly pull: Errors;
    /** Only where it is read. */
    readonly potential?: Errors;
  };
}

export interface FinalValues {
  /** By full name: the skin's variables, or all those of a plain model. */
  readonly values: ReadonlyMap<string, number>;
  readonly populations: readonly PopulationResult[];
  /** The scenario's recorded values after the last step. */
  readonly recorded: ReadonlyMap<string, number>;
  /** In words, such as "x was NaN in replica 3 of p". */
  readonly passingNans: readonly string[];
  /** Whether one of those was in a variable, where `--stop-on-nan` can find it. */
  readonly hadNanVariable: boolean;
  readonly forces: readonly ForceResult[];
  /** [agent][stage], of all forces together. */
  readonly forceSeconds: readonly (readonly number[])[];
  readonly digest?: string;
}

export type SwarmResult = RunResult & FinalValues;
