// All that the library and the command know of a family of P systems.
import type { Checkpoints } from '../../coordinator/checkpoints/checkpointer.js';
import type { Append, Checkpoint } from '../../coordinator/checkpoints/file.js';
import type { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import type { Dynamics, ReadFinal, RunState } from '../../coordinator/dynamics.js';
import type { LoneRun, Variant } from '../../coordinator/experiments/subject.js';
import type { Camera } from '../../coordinator/film.js';
import type { Profiled } from '../../coordinator/profile/subject.js';
import type { RunResult } from '../../coordinator/result.js';
import type { Settings } from '../../coordinator/settings.js';
import type { Notice, Warn } from '../base/errors.js';
import type { Problems } from '../base/problems.js';
import type { Text } from '../base/text.js';
import type { Job, RecordRow, StoredTexts } from '../formats/job.js';
import type { Overrides } from '../formats/overrides.js';
import type { Outcome, Report } from '../output/outcome.js';
import type { OutputPaths } from '../output/outputs.js';
import type { TracedSteps, Tracing } from '../output/trace-choice.js';
import type { Asked } from '../run/settings.js';
import type { Precision, Simulation } from './api.js';

/** All that can be asked of a run. The library promises some of it, and the command has flags for more. */
export interface RunRequest extends Asked, OutputPaths {
  readonly checkpointEvery?: number;
  /** Of a run that is resumed: where it goes on from. */
  readonly origin?: { readonly folder: CheckpointFolder; readonly checkpoint: Checkpoint };
  readonly tracing?: Tracing;
  readonly stopOnNan?: boolean;
  readonly maxMembranes?: number;
  /** Where `totalSeconds` counts from, on the clock of `performance`. */
  readonly startMs?: number;
  readonly warn: Warn;
  readonly onCheckpoints?: (checkpoints: Checkpoints) => void;
  readonly onProgress?: (steps: number) => void;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
  /** It comes before the files, so that a full disk does not take it along. */
  readonly onOutcome?: (outcome: Outcome) => void;
}

/** A run that nothing speaks against any more. */
export interface PreparedRun<State extends RunState, Final> {
  readonly dynamics: Dynamics<State, Final>;
  readonly statePaths: readonly string[];
  readonly tracer?: { watch(state: State): Promise<void>; readonly steps: TracedSteps };
  /** Where there is anything to draw. It is loaded late, since most runs draw nothing. */
  readonly camera?: () => Promise<Camera<State>>;
  reportOf(end: { result: RunResult & Final; read: ReadFinal<State> }): Report;
}

/** What `explain` is to print in place of its summary. */
export type Listing = 'wgsl' | 'wat' | 'dot' | 'rules';

export interface LoadedSystem<State extends RunState = RunState, Final = unknown> {
  readonly job: Job;
  /** The most steps of a run, as the library tells it. */
  readonly length: number | undefined;
  /** A quick look takes a short and bounded time, and may find fewer. */
  traps(isQuick: boolean): Promise<Notice[]>;
  prepare(settings: Settings, request: RunRequest): Promise<PreparedRun<State, Final>>;
  /** Gives an error of a run in the family's own terms. */
  explainError(error: unknown, settings: Settings, isResumed?: boolean): Promise<unknown>;
  profiled(settings: Settings): Promise<Profiled>;
  explain(precision?: Precision, listing?: Listing): Promise<string>;
  /** Gives the sizes of what it wrote, in words. */
  convert(path: string, warn: Warn): Promise<string>;
  open(settings: Settings, warn: Warn): Promise<Simulation>;
  /** For an experiment that varies so many names. A search keeps only its objective. */
  variant(precision: Precision, valueCount: number, objective?: Text): Promise<Variant>;
  loneRun(precision: Precision, objective?: Text): Promise<LoneRun<State, Final>>;
  /** Puts the files of data that it names in an experiment's checkpoint, and gives their fields of the manifest. */
  saveData(append: Append): Promise<object>;
}

/** What stands in for the disk. */
export interface Origin {
  readonly texts: StoredTexts;
  readonly checkpoint?: Checkpoint;
  /** The same files as they were read before, under other flags. */
  readonly earlier?: Job;
}

export type LoadSystem = (
  path: string,
  overrides: Overrides,
  problems: Problems,
  origin?: Origin,
) => Promise<LoadedSystem>;
