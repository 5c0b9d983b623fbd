// The one step loop, for dev mode and for any number of agents.
import type { Plan } from '../src/compiler/plan.js';
import type { Ending, RecordRow, SteppingTime } from '../src/model/result.js';
import { Breather, type Clock } from '../src/timing/clock.js';
import type { Communicator } from '../src/wire/communicator.js';
import { Pacer } from './pacer.js';
import type { Partitions, RoundResult } from './partitions.js';
import { Skin } from './skin.js';
import { Stopwatch } from './stopwatch.js';

export interface LoopOptions {
  readonly steps: number;
  /** Step 0 and the last step are recorded too. Left out, nothing is. */
  readonly recordEvery?: number;
  readonly mostStepsPerRound?: number;
  readonly clock: Clock;
  /** Ends the run after the round. */
  readonly signal?: AbortSignal;
  readonly onRecords?: (rows: readonly RecordRow[]) => void;
  readonly onProgress?: (step: number) => void;
}

export interface LoopResult {
  readonly steps: number;
  readonly ended: Ending;
  readonly skinValues: Float64Array;
  readonly lastRecord?: RecordRow;
  readonly time: SteppingTime;
}

const NOTHING = new Float64Array(0);

function multiplesWithin(every: number, first: number, last: number): number[] {
  const multiples: number[] = [];
  for (let step = Math.ceil(first / every) * every; step <= last; step += every) multiples.push(step);
  return multiples;
}

export async function runRounds(
  communicator: Communicator,
  partitions: Partitions,
  plan: Plan,
  options: LoopOptions,
): Promise<LoopResult> {
  const { recordEvery, clock } = options;
  const recordedWithin = (first: number, last: number): number[] =>
    recordEvery ? multiplesWithin(recordEvery, first, last) : [];

  communicator.when = 'at step 0';
  const initial = await partitions.round({
    firstStep: 0,
    steps: 1,
    given: NOTHING,
    observeAfter: recordedWithin(0, 0),
  });
  const skin = new Skin(plan.skin, initial.up(0));

  let lastRecord: RecordRow | undefined;
  const rowOf = (step: number, result: RoundResult, rank: number): RecordRow =>
    (lastRecord = { step, values: skin.record(step, result.observed(rank)), traces: result.traced(rank) });
  const record = (rows: readonly RecordRow[]): void => options.onRecords?.(rows);
  if (recordEvery) record([rowOf(0, initial, 0)]);

  const pacer = new Pacer(plan, partitions.split, recordEvery ?? Infinity, options.mostStepsPerRound);
  const breather = new Breather();
  const stopwatch = await Stopwatch.start(communicator, clock);
  let [done, hasStopped] = [0, false];
  while (done < options.steps && !hasStopped && !options.signal?.aborted) {
    const startMs = clock.nowMs();
    const firstStep = done + 1;
    const { steps, given } = skin.lookAhead(firstStep, Math.min(pacer.steps, options.steps - done));
    done += steps;
    const observeAfter = recordedWithin(firstStep, done);

    communicator.when =
      steps === 1 ? `at step ${done}` : `at step ${firstStep} (in the round up to step ${done})`;
    const result = await stopwatch.timeRound(() =>
      partitions.round({ firstStep, steps, given, observeAfter }),
    );

    const rows: RecordRow[] = [];
    for (let step = firstStep; step <= done; step++) {
      if (!skin.isIdle) hasStopped = skin.step(step, result.up(step - firstStep));
      if (step === observeAfter[rows.length]) rows.push(rowOf(step, result, rows.length));
    }
    if (rows.length > 0) record(rows);
    options.onProgress?.(done);
    pacer.learn(steps, clock.nowMs() - startMs);
    if (breather.isDue) await breather.breathe();
  }

  communicator.when = `after step ${done}`;
  const time = await stopwatch.stop();
  if (recordEvery && lastRecord?.step !== done) {
    record([
      rowOf(
        done,
        await partitions.round({ firstStep: done + 1, steps: 0, given: NOTHING, observeAfter: [done] }),
        0,
      ),
    ]);
  }
  const ended = hasStopped ? 'stop' : done < options.steps ? 'interrupted' : 'steps';
  return { steps: done, ended, skinValues: skin.variables, lastRecord, time };
}
