// All that the coordinator knows of a family of P systems: swarms of numerical ones, or active membranes.
import type { RunError } from '../src/base/errors.js';
import type { Clock } from '../src/base/timing/clock.js';
import type { Balance } from '../src/formats/cluster/cluster.js';
import type { Precision } from '../src/kernel/precision.js';
import type { Append, Checkpoint } from './checkpoints/file.js';
import type { StoredState } from './checkpoints/manifest.js';
import type { Demands, Placement } from './placement.js';
import type { RecordRow } from './result.js';
import type { Stopwatch } from './stopwatch.js';

export interface RoundOptions {
  /** The most that the run will take. */
  readonly steps?: number;
  /** Left out, nothing is recorded. */
  readonly recordEvery?: number;
  readonly mostStepsPerRound?: number;
  readonly clock: Clock;
  readonly stopwatch?: Stopwatch;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
  readonly onNotice?: (message: string) => void;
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
  rounds(options: RoundOptions): (halt: number) => Promise<void>;
  /** The row of the last step. */
  observe(): Promise<RecordRow>;
}

/** Something that is done between two rounds, now and then. */
export interface Duty<State> {
  /** The step after `done` that no round may pass. */
  nextHalt?(done: number): number;
  isDue(done: number, nowMs: number): boolean;
  perform(state: State): Promise<void>;
}

export interface BalancerOptions {
  readonly steps: number;
  readonly clock: Clock;
  readonly stopwatch: Stopwatch;
  readonly balance?: Balance;
  /** What the agents took to open their partitions. */
  readonly loadSeconds: number;
  readonly onNotice?: (message: string) => void;
}

/** A state in a checkpoint. */
export interface Snapshot<State> {
  /** The checksums show that it is as it was written, and this that it is the state of this system. */
  fits(checkpoint: Checkpoint): boolean;
  save(state: State, append: Append): Promise<StoredState>;
  /** Takes the state of step 0. */
  restore(state: State, checkpoint: Checkpoint): Promise<void>;
}

export interface Family<State extends RunState, Final> {
  readonly precision: Precision;
  /** Of the whole system: its programs, or its rules. */
  readonly programCount: number;
  /** Why a run that has stopped did so. */
  readonly ending: 'stop' | 'halted';
  demands(steps: number): Demands;
  /** Opens the partitions of the agents that are in the run. Gives the function that makes step 0 on them. */
  load(placement: Placement): Promise<() => Promise<State>>;
  /** For two or more agents. Nothing, if the split is to stay. */
  balancer(state: State, options: BalancerOptions): Duty<State> | undefined;
  /** It is loaded late, since most runs have no checkpoints. */
  snapshot(): Promise<Snapshot<State>>;
  finalOf(state: State, withDigest: boolean): Promise<Final>;
}

/** Does some work on the final state. If an agent is lost meanwhile, that state is made again first. */
export type ReadFinal<State> = <T>(work: (state: State) => Promise<T>) => Promise<T>;
