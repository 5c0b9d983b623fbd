// All that the coordinator knows of a family of P systems.
import type { CapacityError, RunError } from '../src/base/errors.js';
import type { RecordRow } from '../src/formats/job.js';
import type { Communicator } from '../src/wire/communicator.js';
import type { Demands } from './auto.js';
import type { Append, Checkpoint } from './checkpoints/file.js';
import type { Placement } from './placement.js';
import type { Settings } from './settings.js';
import type { Stopwatch } from './stopwatch.js';

/** What a state needs for its rounds. */
export interface Course {
  readonly settings: Settings;
  /** The most steps that the run will take. */
  readonly steps: number;
  readonly stopwatch: Stopwatch;
  /** Left out, nothing is recorded. */
  readonly recordEvery?: number;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
}

/**
 * Where a run stands between two rounds: its skin, and the agents' partitions.
 * When an agent is lost it is thrown away whole, and made again.
 */
export interface RunState {
  /** The steps that were run. */
  readonly done: number;
  readonly hasStopped: boolean;
  /** Why it must not go on, though it still has a result to give. */
  readonly failure?: RunError;
  /** For each agent. */
  readonly devices: readonly string[];
  /** Gives the function that runs a round: at least one step, and none after `halt`. */
  rounds(course: Course): (halt: number) => Promise<void>;
  /** The row of the last step. */
  observe(): Promise<RecordRow>;
}

/** Something that is done between two rounds, now and then. */
export interface Duty {
  /** The step after `done` that no round may pass. */
  nextHalt?(done: number): number;
  isDue(done: number, nowMs: number): boolean;
  perform(): Promise<void>;
}

/** A state in a checkpoint. */
export interface Snapshot<State> {
  /** Why the run cannot go back to step 0, if it cannot. */
  readonly whyNoRestart?: string;
  /** The checksums show that it is as it was written, and this that it is the state of this system. */
  fits(checkpoint: Checkpoint): boolean;
  /** Gives the family's own fields of the manifest. */
  save(state: State, append: Append): Promise<{ readonly format: number }>;
  /** Takes the state of step 0. */
  restore(state: State, checkpoint: Checkpoint): Promise<void>;
}

/** How one system is stepped. */
export interface Dynamics<State extends RunState, Final = unknown> {
  /** Of the whole system: its programs, or its rules. */
  readonly programCount: number;
  /** Why a run that has stopped did so. */
  readonly ending: 'stop' | 'halted';
  demands(steps: number): Demands;
  /** Opens the agents' partitions. Gives the function that makes step 0 on them. */
  load(communicator: Communicator, placement: Placement): Promise<() => Promise<State>>;
  /** Makes step 0 again, on the partitions of that state. */
  restart(state: State): Promise<State>;
  /** For two or more agents. Nothing, if the split is to stay. */
  workload(state: State, settings: Settings): Workload | undefined;
  /** It is loaded late, since most runs have no checkpoints. */
  snapshot(): Promise<Snapshot<State>>;
  finalOf(state: State, withDigest: boolean): Promise<Final>;
}

/** Does some work on the final state. If an agent is lost meanwhile, that state is made again first. */
export type ReadFinal<State> = <T>(work: (state: State) => Promise<T>) => Promise<T>;

/** A system's work, in units of its family's choosing. Lists are by agent, and `shares` are in proportion to speeds. */
export interface Workload {
  /** What is moved, such as "blocks". */
  readonly noun: string;
  /** It neither grows nor shrinks. */
  readonly isSteady: boolean;
  /** Summed over the steps so far. */
  done(): readonly number[];
  /** Of one step: under the present split, or under one by these shares. */
  perStep(shares?: readonly number[]): readonly number[];
  /** A guess at the time to move to such a split. `loadSeconds` is what opening the partitions took. */
  moveSeconds(shares: readonly number[], loadSeconds: number): number;
  /** Whether to move at once, whatever the clock has shown. */
  isUrgent?(shares: readonly number[]): boolean;
  /** Gives why not, if an agent has no room. Then all stays as it was. */
  move(shares: readonly number[]): Promise<CapacityError | undefined>;
}
