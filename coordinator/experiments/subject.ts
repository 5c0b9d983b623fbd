// All that an experiment knows of a family of P systems.
import type { Job } from '../../src/formats/job.js';
import type { Genetics, Scores } from '../../src/search/genetics.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { Demands } from '../auto.js';
import type { Dynamics, RunState } from '../dynamics.js';
import type { Placement } from '../placement.js';
import type { Finished } from './outcomes.js';

/** Some settings, each with the same seeds. */
export interface Trial {
  readonly settingCount: number;
  readonly firstSeed: number;
  readonly seedCount: number;
  /** [setting][varied name] */
  valuesOf(first: number, count: number): Promise<Float64Array>;
}

/** Runs for one agent. They are numbered as a trial's are. */
export interface Chunk extends Omit<Trial, 'valuesOf'> {
  /** The values, or else the first of the candidates that the agent has bred. */
  readonly settings: Float64Array | number;
  /** Those to run, if not all. */
  readonly runs?: Uint32Array;
}

/** A plan that agents run by themselves, for any setting that it serves and any seed. */
export interface Batch {
  /** `runCount` is how many runs it is to expect at once, and `width` how many keep the agent busy. */
  load(agent: number, runCount: number): Promise<{ device: string; width: number }>;
  /** Gives the runs as they end. One that is still `open` has outgrown its agent. */
  run(agent: number, chunk: Chunk): AsyncGenerator<Finished>;
  /** On all agents. */
  breed(from: { genetics: Genetics } | { scores: Scores }): Promise<void>;
  wordsOf(first: number, count: number): Promise<Uint32Array>;
}

/** A system as it was read for one setting. */
export interface Variant {
  readonly job: Job;
  /** Of its values, where every run has the same. */
  readonly names?: readonly string[];
  /** Whether the seed matters. */
  readonly hasDraws: boolean;
  /** In replicas. */
  readonly size: number;
  /** It serves the settings for which these fall as for its own. Without them, it serves only that. */
  readonly decisions?: { readonly name: string; outcomeFor(settings: ArrayLike<number>): string };
  /** Of so many such runs. */
  demands(runCount: number): Demands;
  /** Only where one agent can take a whole run. */
  readonly batchOn?: (communicator: Communicator, placement: Placement) => Batch;
}

/** One run, as `vesicle run` has it. */
export interface LoneRun<State extends RunState = RunState, Final = unknown> {
  readonly job: Job;
  readonly dynamics: Dynamics<State, Final>;
  valuesOf(final: Final): ReadonlyMap<string, number>;
}

/** Both throw an InputError for a setting that the system refuses. */
export interface Subject {
  /** How many names are varied. */
  readonly valueCount: number;
  variantFor(settings: ArrayLike<number>): Promise<Variant>;
  loneRunFor(settings: ArrayLike<number>, seed: number): Promise<LoneRun>;
}
