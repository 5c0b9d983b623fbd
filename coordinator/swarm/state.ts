// Where a swarm stands between two rounds, and its rounds.
import type { Plan } from '../../src/compiler/plan.js';
import type { RecordRow } from '../../src/model/result.js';
import type { Swarm } from '../../src/model/swarm.js';
import type { RoundOptions, RunState } from '../family.js';
import { Pacer } from './pacer.js';
import type { Partitions, RoundResult } from './partitions.js';
import { Skin } from './skin.js';

function multiplesWithin(every: number, first: number, last: number): number[] {
  const multiples: number[] = [];
  for (let step = Math.ceil(first / every) * every; step <= last; step += every) multiples.push(step);
  return multiples;
}

const NOTHING = new Float64Array(0);

export class SwarmState implements RunState {
  done = 0;
  hasStopped = false;
  lastRecord: RecordRow | undefined;

  private constructor(
    public partitions: Partitions,
    readonly skin: Skin,
    private readonly plan: Plan,
  ) {}

  /** Runs step 0, which gives every replica its initial values and its parameters. */
  static async initial(
    partitions: Partitions,
    swarm: Pick<Swarm, 'populations'>,
    plan: Plan,
  ): Promise<SwarmState> {
    for (const [population, { presets }] of swarm.populations.entries())
      if (presets) await partitions.bulk.fill(population, presets);
    const result = await partitions.round({ firstStep: 0, steps: 1, given: NOTHING, observeAfter: [] });
    return new SwarmState(partitions, new Skin(plan.skin, result.up(0)), plan);
  }

  get devices(): readonly string[] {
    return this.partitions.devices;
  }

  rounds(options: RoundOptions): (halt: number) => Promise<void> {
    const { recordEvery = Infinity, mostStepsPerRound, clock } = options;
    let { split } = this.partitions;
    const pacer = new Pacer(this.plan, split, recordEvery, mostStepsPerRound);
    return async (halt) => {
      if (split !== this.partitions.split) pacer.fit((split = this.partitions.split));
      // A coupled swarm has one step in every round, and no use for the time.
      const [before, startMs] = [this.done, pacer.isFixed ? 0 : clock.nowMs()];
      await this.#round(Math.min(pacer.steps, halt - before), options);
      if (!pacer.isFixed) pacer.learn(this.done - before, clock.nowMs() - startMs);
    };
  }

  async #round(mostSteps: number, { recordEvery, stopwatch, onRecords }: RoundOptions): Promise<void> {
    const [{ skin, partitions }, firstStep] = [this, this.done + 1];
    const { steps, given } = skin.lookAhead(firstStep, mostSteps);
    const last = this.done + steps;
    const observeAfter = recordEvery ? multiplesWithin(recordEvery, firstStep, last) : [];
    partitions.communicator.when =
      steps === 1 ? `at step ${last}` : `at step ${firstStep} (in the round up to step ${last})`;
    const round = (): Promise<RoundResult> => partitions.round({ firstStep, steps, given, observeAfter });
    const result = await (stopwatch?.countRound(round) ?? round());

    const rows: RecordRow[] = [];
    for (let step = firstStep; step <= last; step++) {
      if (!skin.isIdle) this.hasStopped = skin.step(step, result.up(step - firstStep));
      if (step === observeAfter[rows.length]) rows.push(this.#rowOf(step, result, rows.length));
    }
    this.done = last;
    if (rows.length > 0) onRecords?.(rows);
  }

  /** The row of the step that the skin has just ended, which is this observation of the round. */
  #rowOf(step: number, result: RoundResult, rank: number): RecordRow {
    const values = this.skin.record(step, result.observed(rank));
    return (this.lastRecord = { step, values, traces: result.traced(rank) });
  }

  async observe(): Promise<RecordRow> {
    const { done, lastRecord } = this;
    if (lastRecord?.step === done) return lastRecord;
    const round = { firstStep: done + 1, steps: 0, given: NOTHING, observeAfter: [done] };
    return this.#rowOf(done, await this.partitions.round(round), 0);
  }
}
