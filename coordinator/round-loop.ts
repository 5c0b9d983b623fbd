// The one step loop, for both families, for dev mode and for any number of agents.
import { Breather } from '../src/base/timing/clock.js';
import type { Communicator } from '../src/wire/communicator.js';
import type { Duty, RoundOptions, RunState } from './family.js';

export interface LoopOptions<State> extends RoundOptions {
  readonly steps: number;
  readonly duties?: readonly Duty<State>[];
  /** Ends the run after the round. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (step: number) => void;
  /** Sees the state after every round. */
  readonly watch?: (state: State) => Promise<void>;
  /** The next step after which a round must end for `watch`. By default, each. */
  readonly nextWatched?: (done: number) => number;
}

export async function runRounds<State extends RunState>(
  communicator: Communicator,
  state: State,
  options: LoopOptions<State>,
): Promise<void> {
  const { clock, stopwatch, watch, nextWatched = (done) => done + 1, duties = [] } = options;
  const runRound = state.rounds(options);
  const breather = new Breather();
  communicator.when = `after step ${state.done}`;
  await stopwatch?.start();

  while (state.done < options.steps && !state.hasStopped && !state.failure && !options.signal?.aborted) {
    let halt = Math.min(options.steps, watch ? nextWatched(state.done) : Infinity);
    for (const duty of duties) {
      halt = Math.min(halt, duty.nextHalt?.(state.done) ?? halt);
      if (!duty.isDue(state.done, clock.nowMs())) continue;
      communicator.when = `after step ${state.done}`;
      await duty.perform(state);
    }
    await runRound(halt);
    options.onProgress?.(state.done);
    if (watch) await watch(state);
    if (breather.isDue) await breather.breathe();
  }

  communicator.when = `after step ${state.done}`;
  await stopwatch?.lap();
}
