// What every family makes of a file and the flags that override it.
import { InputError, type Place, type Source } from '../base/errors.js';
import type { Precision } from '../kernel/precision.js';
import type { Overrides } from './overrides.js';

export interface RecordRow {
  readonly step: number;
  readonly values: readonly number[];
  /** For each population, [traced replica][traced variable]. In a mortal one, a last number says whether the replica lives. */
  readonly traces: readonly (readonly number[])[];
}

interface RecordedTrace {
  readonly population: number;
  readonly replicas: readonly number[];
  readonly isMortal?: boolean;
  readonly variables: readonly { readonly label: string; readonly name: string }[];
}

const widthOf = ({ variables, isMortal }: RecordedTrace): number => variables.length + (isMortal ? 1 : 0);

/** Of the traced replica of this rank. Nothing, while it does not live. */
export function tracedIn({ traces }: RecordRow, trace: RecordedTrace, rank: number): number[] | undefined {
  const values = traces[trace.population].slice(rank * widthOf(trace), (rank + 1) * widthOf(trace));
  return trace.isMortal && values.pop() === 0 ? undefined : values;
}

/** The names in a run's records. */
export interface Recorded {
  readonly record?: {
    readonly every: number;
    readonly values: readonly { readonly name: string }[];
    readonly traces: readonly RecordedTrace[];
  };
  readonly populations: readonly { readonly name: string }[];
}

/** Of a row's values, and of each population's traces. */
export const recordWidthsOf = ({ record, populations }: Recorded): number[] => [
  record?.values.length ?? 0,
  ...populations.map((_, population) => {
    const trace = record?.traces.find((each) => each.population === population);
    return trace ? trace.replicas.length * widthOf(trace) : 0;
  }),
];

export interface Job {
  /** The most steps to run, if anything says so. */
  readonly steps?: number;
  /** How the file itself could say so, as in "add <cycles> to the file". */
  readonly lengthAdvice?: string;
  /** The system ends a run by a rule of its own, which a repeat must leave to it. */
  readonly endsByItself: boolean;
  /** Left out where nothing is drawn. */
  readonly seed?: number;
  /** It counts in whole numbers, so no precision and no device changes a result. */
  readonly isExact: boolean;
  /** Where the file asks for one. */
  readonly precision?: { readonly value: Precision; readonly place: Place };
  readonly overrides: Overrides;
  /** The pages of the file, then of the models that it names. */
  readonly sources: readonly (readonly Source[])[];
  /** The files of data that it names. Their text is kept where it is short. */
  readonly dataFiles: readonly { readonly path: string; readonly sha256: string; readonly text?: string }[];
  readonly recorded: Recorded;
}

/** Gives the text that stands in for a file on the disk, if any does. */
export type StoredTexts = (path: string) => Iterable<string> | undefined;

export const fileOf = ({ sources }: Job): string => sources[0][0].name;

export function stepsOf(job: Job): number {
  if (job.steps !== undefined) return job.steps;
  const fix = `Pass --steps N${job.lengthAdvice ? `, or ${job.lengthAdvice}` : ''}.`;
  throw new InputError(
    `${fileOf(job)} does not say how many steps to run, and there is no --steps`,
    undefined,
    fix,
  );
}
