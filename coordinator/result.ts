// What a run gives.
import type { Breakdown } from '../src/base/timing/breakdown.js';
import type { Precision } from '../src/kernel/precision.js';
import type { Trace } from '../src/numerical/model/swarm.js';

export type Ending = 'steps' | 'stop' | 'halted' | 'interrupted';

export interface RecordRow {
  readonly step: number;
  readonly values: readonly number[];
  /** For each population, [traced replica][traced variable]. */
  readonly traces: readonly (readonly number[])[];
}

/** The variables of some consecutive replicas. */
export interface StatePiece {
  readonly firstId: number;
  readonly count: number;
  /** [variable][replica] */
  readonly values: Float32Array | Float64Array;
}

/** The times that stepping was held up for one purpose. */
export interface Pauses {
  readonly count: number;
  readonly seconds: number;
}

export interface SteppingTime {
  /** Where this process began: 0, or the step of a checkpoint. */
  readonly firstStep: number;
  readonly seconds: number;
  readonly rounds: number;
  readonly bytesUp: number;
  readonly bytesDown: number;
  readonly agents: readonly Breakdown[];
  /** Of those agents. */
  readonly names: readonly string[];
  readonly checkpoints: Pauses;
  readonly moves: Pauses;
}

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

/** A NaN that was overwritten or consumed, and left no other behind. */
export interface PassingNan {
  /** Left out for the skin. */
  readonly population?: number;
  readonly id: number;
  /** The one after the skin's last stands for the stop condition. */
  readonly variable: number;
}

export interface FinalValues {
  /** By full name: the skin's variables, or all those of a plain model. */
  readonly values: ReadonlyMap<string, number>;
  readonly populations: readonly PopulationResult[];
  /** The scenario's recorded values after the last step. */
  readonly recorded: ReadonlyMap<string, number>;
  /** In words, such as "x was NaN in replica 3 of p". */
  readonly passingNans: readonly string[];
  readonly digest?: string;
}

export interface FinalMembranes {
  /** By the objects' names, in their natural order. */
  readonly environment: ReadonlyMap<string, number>;
  readonly skin: ReadonlyMap<string, number>;
  /** The skin is one of them. */
  readonly membranes: number;
  readonly peakMembranes: number;
  readonly digest?: string;
}

export interface RunResult {
  readonly steps: number;
  readonly ended: Ending;
  readonly backend: string;
  readonly precision: Precision;
  /** One for each agent that was there at the end. */
  readonly devices: readonly string[];
  /** The names of the others. */
  readonly lost: readonly string[];
  /** Devices that round differently had a part in it. */
  readonly isMixed: boolean;
  /** Of a run that another release began. */
  readonly firstRelease?: string;
  /** In the skin and in all replicas together. Of active membranes, the rules. */
  readonly programCount: number;
  readonly time: SteppingTime;
}

export type SwarmResult = RunResult & FinalValues;

export type ActiveResult = RunResult & FinalMembranes;

export type AnyResult = SwarmResult | ActiveResult;

/** The names in a run's records. */
export interface Recorded {
  readonly record?: {
    readonly values: readonly { readonly name: string }[];
    readonly traces: readonly Trace[];
  };
  readonly populations: readonly { readonly name: string }[];
}

/** Of a row's values, and of each population's traces. */
export const recordWidthsOf = ({ record, populations }: Recorded): number[] => [
  record?.values.length ?? 0,
  ...populations.map((_, population) => {
    const trace = record?.traces.find((each) => each.population === population);
    return trace ? trace.replicas.length * trace.variables.length : 0;
  }),
];
