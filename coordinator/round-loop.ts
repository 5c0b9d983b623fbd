// The one step loop, for dev mode and for any number of agents.
import type { Plan } from '../src/compiler/plan.js';
import type { RecordRow } from '../src/model/result.js';
import { Breather, type Clock } from '../src/timing/clock.js';
import type { Communicator } from '../src/wire/communicator.js';
import { Pacer } from './pacer.js';
import type { RoundResult } from './partitions.js';
import type { RunState } from './run-state.js';
import type { Stopwatch } from './stopwatch.js';

/** Something that is done between two rounds, now and then. */
export interface Duty {
  /** The step after `done` that no round may pass. */
  nextHalt?(done: number): number;
  isDue(done: number, nowMs: number): boolean;
  perform(state: RunState): Promise<void>;
}

export interface LoopOptions {
  readonly steps: number;
  /** Left out, nothing is recorded. */
  readonly recordEvery?: number;
  readonly mostStepsPerRound?: number;
  readonly clock: Clock;
  readonly stopwatch?: Stopwatch;
  readonly duties?: readonly Duty[];
  /** Ends the run after the round. */
  readonly signal?: AbortSignal;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
  readonly onProgress?: (step: number) => void;
  /** Sees the state after every step, which makes each a round of its own. */
  readonly watch?: (state: RunState) => Promise<void>;
}

function multiplesWithin(every: number, first: number, last: number): number[] {
  const multiples: number[] = [];
  for (let step = Math.ceil(first / every) * every; step <= last; step += every) multiples.push(step);
  return multiples;
}

export async function runRounds(
  communicator: Communicator,
  plan: Plan,
  state: RunState,
  options: LoopOptions,
): Promise<void> {
  const { recordEvery, clock, stopwatch, watch, duties = [] } = options;
  const { skin } = state;
  const pacer = new Pacer(
    plan,
    state.partitions.split,
    recordEvery ?? Infinity,
    watch ? 1 : options.mostStepsPerRound,
  );
  const breather = new Breather();
  communicator.when = `after step ${state.done}`;
  await stopwatch?.start();

  let startMs = clock.nowMs();
  while (state.done < options.steps && !state.hasStopped && !options.signal?.aborted) {
    let halt = options.steps;
    for (const duty of duties) {
      halt = Math.min(halt, duty.nextHalt?.(state.done) ?? halt);
      if (!duty.isDue(state.done, startMs)) continue;
      communicator.when = `after step ${state.done}`;
      await duty.perform(state);
      pacer.fit(state.partitions.split);
      startMs = clock.nowMs();
    }

    const firstStep = state.done + 1;
    const { steps, given } = skin.lookAhead(firstStep, Math.min(pacer.steps, halt - state.done));
    const last = state.done + steps;
    const observeAfter = recordEvery ? multiplesWithin(recordEvery, firstStep, last) : [];
    communicator.when =
      steps === 1 ? `at step ${last}` : `at step ${firstStep} (in the round up to step ${last})`;
    const round = (): Promise<RoundResult> =>
      state.partitions.round({ firstStep, steps, given, observeAfter });
    const result = await (stopwatch?.countRound(round) ?? round());

    const rows: RecordRow[] = [];
    for (let step = firstStep; step <= last; step++) {
      if (!skin.isIdle) state.hasStopped = skin.step(step, result.up(step - firstStep));
      if (step === observeAfter[rows.length]) rows.push(state.rowOf(step, result, rows.length));
    }
    state.done = last;
    if (rows.length > 0) options.onRecords?.(rows);
    options.onProgress?.(last);
    if (watch) await watch(state);
    const endMs = clock.nowMs();
    pacer.learn(steps, endMs - startMs);
    startMs = endMs;
    if (breather.isDue) await breather.breathe();
  }

  communicator.when = `after step ${state.done}`;
  await stopwatch?.lap();
}
