// Where a run stands between two rounds. When an agent is lost it is thrown away whole, and made again.
import type { Plan } from '../src/compiler/plan.js';
import type { RecordRow } from '../src/model/result.js';
import type { Swarm } from '../src/model/swarm.js';
import type { Partitions, RoundResult } from './partitions.js';
import { Skin } from './skin.js';

const NOTHING = new Float64Array(0);

export class RunState {
  /** The steps that were run. */
  done = 0;
  hasStopped = false;
  lastRecord: RecordRow | undefined;

  private constructor(
    public partitions: Partitions,
    readonly skin: Skin,
  ) {}

  /** Runs step 0, which gives every replica its initial values and its parameters. */
  static async initial(
    partitions: Partitions,
    swarm: Pick<Swarm, 'populations'>,
    plan: Plan,
  ): Promise<RunState> {
    for (const [population, { presets }] of swarm.populations.entries())
      if (presets) await partitions.bulk.fill(population, presets);
    const result = await partitions.round({ firstStep: 0, steps: 1, given: NOTHING, observeAfter: [] });
    return new RunState(partitions, new Skin(plan.skin, result.up(0)));
  }

  /** The row of the step that the skin has just ended, which is this observation of the round. */
  rowOf(step: number, result: RoundResult, rank: number): RecordRow {
    const values = this.skin.record(step, result.observed(rank));
    return (this.lastRecord = { step, values, traces: result.traced(rank) });
  }

  /** The row of the last step. */
  async observe(): Promise<RecordRow> {
    const { done, lastRecord } = this;
    if (lastRecord?.step === done) return lastRecord;
    const round = { firstStep: done + 1, steps: 0, given: NOTHING, observeAfter: [done] };
    return this.rowOf(done, await this.partitions.round(round), 0);
  }
}
