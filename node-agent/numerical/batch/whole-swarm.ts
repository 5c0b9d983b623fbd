// A swarm with its skin, all in one place. It serves one run after another, with nothing compiled or allocated anew.
import { counting } from '../../../src/base/collections.js';
import { CapacityError, OverflowError } from '../../../src/base/errors.js';
import { MAX_COUNT } from '../../../src/base/limits.js';
import { sum } from '../../../src/base/sum.js';
import { Breather } from '../../../src/base/timing/clock.js';
import type { PhaseTimer } from '../../../src/base/timing/phases.js';
import { FLOAT_ARRAYS } from '../../../src/kernel/precision.js';
import { RUN_ENDINGS, type LOAD_BATCH } from '../../../src/numerical/batch/messages.js';
import { MOST_BLOCKED_STEPS } from '../../../src/numerical/batch/runner.js';
import { hasRegions } from '../../../src/numerical/compiler/plan.js';
import { blockCountOf } from '../../../src/numerical/engines/blocks.js';
import type { PartitionSetup } from '../../../src/numerical/engines/engine.js';
import { TreeTop } from '../../../src/numerical/engines/reduction.js';
import { wholeRound, type Replicas, type RoundValues } from '../../../src/numerical/late-aggregates.js';
import type { ROUND } from '../../../src/numerical/messages.js';
import { hasBirths } from '../../../src/numerical/roaming/plan.js';
import { RoundLayout } from '../../../src/numerical/round-layout.js';
import { RoundResult } from '../../../src/numerical/round-result.js';
import { Skin } from '../../../src/numerical/skin.js';
import type { RequestOf } from '../../../src/wire/calls.js';
import { LoadedPartition } from '../partition.js';

export type BatchSetup = RequestOf<typeof LOAD_BATCH>;

export interface Outcome {
  readonly ending: number;
  readonly steps: number;
  /** Some may be missing where it failed. */
  readonly values: readonly number[];
}

/** A round is short, so that the thread soon hears of the end of its work. */
const IN_A_ROUND = { steps: 256, replicaSteps: 2 ** 18, stepsWithBirths: 4 };

const NOTHING = new Float64Array(0);

export function partitionSetupOf(setup: BatchSetup): PartitionSetup {
  const { agents, links } = setup.plan;
  return {
    ...setup,
    plan: agents,
    ranges: agents.populations.map(({ count, roaming }) => ({
      first: 0,
      end: roaming ? 0 : blockCountOf(count),
    })),
    links: links.map((lists) => lists.map((each) => ({ ...each, firstId: 0 }))),
    bands: hasRegions(agents) ? agents.populations.map(() => []) : undefined,
  };
}

export class WholeSwarm implements Replicas {
  readonly #skin: Skin;
  readonly #layout: RoundLayout;
  readonly #trees: readonly TreeTop[];
  readonly #stepsInRound: number;
  readonly #breather = new Breather();
  /** What the run's settings send down. */
  #varied: Float64Array = NOTHING;
  #isClosed = false;

  private constructor(
    private readonly plan: BatchSetup['plan'],
    private readonly partition: LoadedPartition,
  ) {
    const [{ agents, skin, valueCount, keyCount }, { ranges }] = [plan, partition.setup];
    const series = plan.series.map(({ values, columnCount, ...others }) => ({
      ...others,
      table: {
        columnCount,
        rowCount: values.length / columnCount,
        read: (first: number, count: number) =>
          values.subarray(first * columnCount, (first + count) * columnCount),
      },
    }));
    this.#skin = new Skin(
      { ...skin, series, lostMarkSlots: [], columnCount: skin.columnCount + valueCount + keyCount },
      [],
    );
    this.#layout = new RoundLayout(agents, ranges);
    this.#trees = ranges.map((range) => new TreeTop([range]));
    this.#stepsInRound = !skin.hasLookahead
      ? 1
      : hasBirths(agents)
        ? IN_A_ROUND.stepsWithBirths
        : Math.min(
            IN_A_ROUND.steps,
            Math.ceil(IN_A_ROUND.replicaSteps / sum(agents.populations.map(({ count }) => count))),
          );
  }

  static async open(setup: BatchSetup, timer: PhaseTimer): Promise<WholeSwarm> {
    const partition = await LoadedPartition.open(partitionSetupOf(setup), setup.backend, timer);
    if (!partition.sensing?.wants.length) return new WholeSwarm(setup.plan, partition);
    partition.close();
    throw new CapacityError('a run does not fit in one piece of its memory');
  }

  get device(): string {
    return this.partition.device;
  }

  countOf(population: number): number {
    const { count, roaming } = this.plan.agents.populations[population];
    return roaming ? this.partition.crowds.of(population).count : count;
  }

  async round(request: RequestOf<typeof ROUND>): Promise<RoundValues> {
    const given = request.given.length > 0 ? request.given : new Float64Array(this.plan.agents.givenCount);
    given.set(this.#varied);
    const { values } = await this.partition.round({ ...request, given });
    const [{ offsets }, { sizes }] = [
      this.#layout.of(request.steps, request.observeAfter.length),
      this.#layout,
    ];
    return new RoundResult(this.plan, this.#trees, [{ values, offsets, sizes }]);
  }

  /** Gives what comes up from step 0. */
  async #begin(settings: ArrayLike<number>): Promise<number[]> {
    const [{ plan, partition }, skin] = [this, this.#skin];
    skin.restart(settings);
    this.#varied = skin
      .lookAhead(1, 1)
      .given.subarray(0, plan.exchange.down.findLastIndex(({ kind }) => kind === 'varied') + 1);
    for (const [population, { count, roaming }] of plan.agents.populations.entries()) {
      const [{ columns, values: exact }, crowd] = [
        plan.presets[population],
        roaming && partition.crowds.of(population),
      ];
      await crowd?.populate(0, count, 0, count);
      if (exact.length === 0) continue;
      const values = new FLOAT_ARRAYS[plan.agents.precision](exact);
      await (crowd?.write(counting(0, count), columns, values) ??
        partition.write({ population, range: partition.setup.ranges[population], columns, values }));
    }
    const up = (
      await wholeRound(this, plan, { firstStep: 0, steps: 1, given: NOTHING, observeAfter: [] })
    ).up(0);
    skin.carried = Float64Array.from(up);
    return up;
  }

  #astray(up: readonly number[], steps: number): Outcome | undefined {
    const { astraySlots } = this.plan.skin;
    const population = astraySlots.findIndex((slot) => slot !== undefined && up[slot] < Infinity);
    return population < 0
      ? undefined
      : { ending: RUN_ENDINGS.astray + population, steps, values: [up[astraySlots[population] ?? 0]] };
  }

  async #stepToEnd(settings: ArrayLike<number>): Promise<Outcome | undefined> {
    const [{ plan }, skin] = [this, this.#skin];
    let [failure, done, hasStopped] = [this.#astray(await this.#begin(settings), 0), 0, false];
    for (;;) {
      if (this.#breather.isDue) await this.#breather.breathe();
      if (this.#isClosed) return undefined;
      if (failure || hasStopped || done === plan.steps) break;
      const { steps, given } = skin.lookAhead(done + 1, Math.min(this.#stepsInRound, plan.steps - done));
      const result = await wholeRound(this, plan, { firstStep: done + 1, steps, given, observeAfter: [] });
      for (let rank = 0; rank < steps && !failure; rank++) {
        const up = result.up(rank);
        hasStopped = skin.step(++done, up);
        failure = this.#astray(up, done);
        if (skin.blockedSteps === MOST_BLOCKED_STEPS && plan.steps === MAX_COUNT)
          failure ??= { ending: RUN_ENDINGS.blocked, steps: done, values: [] };
      }
    }
    if (failure) return failure;
    const last = await wholeRound(this, plan, {
      firstStep: done + 1,
      steps: 0,
      given: NOTHING,
      observeAfter: [done],
    });
    return {
      ending: hasStopped ? RUN_ENDINGS.stop : RUN_ENDINGS.steps,
      steps: done,
      values: skin.record(done, last.observed(0)),
    };
  }

  /** Gives nothing if it is closed meanwhile. */
  run(settings: ArrayLike<number>): Promise<Outcome | undefined> {
    return this.#stepToEnd(settings).catch((error: unknown) => {
      if (error instanceof CapacityError || error instanceof OverflowError)
        return { ending: RUN_ENDINGS.outgrown, steps: 0, values: [] };
      throw error;
    });
  }

  close(): void {
    this.#isClosed = true;
    this.partition.close();
  }
}
