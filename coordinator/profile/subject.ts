// What a profile asks of either family: timed pieces of work, and how the system would scale.
import { performance } from 'node:perf_hooks';
import type { CodecName } from '../../src/wire/codecs.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { RunState } from '../family.js';
import type { SteppingTime } from '../result.js';
import { runRounds, type LoopOptions } from '../round-loop.js';
import { Stopwatch } from '../stopwatch.js';
import type { Costs, Shape } from './cost-model.js';
import type { Profile } from './findings.js';

/** Over all agents. As JSON, so many take a good part of a second. */
export const BULK_VALUES = 2 ** 19;

export interface Stepping extends SteppingTime {
  readonly steps: number;
  readonly hasStopped: boolean;
  /** In which the coordinator's own thread was not idle. */
  readonly activeSeconds: number;
}

export interface Moving extends SteppingTime {
  readonly values: number;
}

export interface Runs {
  readonly agents: number;
  readonly stepping: Stepping[];
}

/** On the agents that the communicator is using. */
export interface Trials {
  readonly devices: readonly string[];
  /** From step 0, until `steps` are run, the system stops or the time is up. */
  step(steps: number, mostMs?: number): Promise<Stepping>;
  /** Reads a part of the state, as a checkpoint does, and writes it. */
  bulk(): Promise<{ gather: Moving; scatter: Moving } | undefined>;
}

export interface Scaling extends Pick<Costs, 'stepsPerRound'> {
  /** Of the first agent, with the first codec, from the largest share of the system's work down. */
  readonly samples: readonly { readonly share: number; readonly stepping: readonly Stepping[] }[];
  /** Of the two smallest numbers of agents, with so little work that a round is all exchange. */
  readonly exchanges: readonly Runs[];
  readonly size: Pick<Profile, 'replicas' | 'peakMembranes'>;
  /** The multiples of the size at which a second node might pay. */
  readonly sizes?: { readonly least: number; readonly most: number };
  shapeOf(nodes: number, codec: CodecName): Shape;
}

/** Makes the communicator use so many agents with the first codec, and tells the user. */
export type UseAgents = (agents: number, detail: string) => void;

export interface Subject {
  /** Of every timed run. Left out, as many as take a moment. */
  readonly steps?: number;
  load(): Promise<Trials>;
  /** Takes what the cost model needs, once in each repeat. `fewest` are the runs on the fewest agents. */
  sample(use: UseAgents, fewest: Runs): Promise<void>;
  scaling(fewest: Runs): Scaling;
}

/** `more` gives the options that need the stopwatch. */
export async function timeSteps<State extends RunState>(
  communicator: Communicator,
  state: State,
  { steps, mostMs = Infinity }: { steps: number; mostMs?: number },
  more: (stopwatch: Stopwatch) => Partial<LoopOptions<State>>,
): Promise<Stepping> {
  const { clock } = communicator;
  const [stopwatch, timeUp, endMs] = [
    new Stopwatch(communicator, clock),
    new AbortController(),
    clock.nowMs() + mostMs,
  ];
  const own = more(stopwatch);
  const onProgress = (step: number): void => {
    own.onProgress?.(step);
    if (mostMs < Infinity && clock.nowMs() > endMs) timeUp.abort();
  };
  const before = performance.eventLoopUtilization();
  await runRounds(communicator, state, {
    ...own,
    steps,
    clock,
    stopwatch,
    signal: timeUp.signal,
    onProgress,
  });
  const activeSeconds = performance.eventLoopUtilization(before).active / 1000;
  return { ...stopwatch.timeFrom(0), steps: state.done, hasStopped: state.hasStopped, activeSeconds };
}

/** `work` gives the values that it moved. */
export async function timeMoving(communicator: Communicator, work: () => Promise<number>): Promise<Moving> {
  const stopwatch = new Stopwatch(communicator, communicator.clock);
  await stopwatch.start();
  const values = await stopwatch.countRound(work);
  await stopwatch.lap();
  return { ...stopwatch.timeFrom(0), values };
}
