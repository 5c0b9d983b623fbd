// Turns the coordinator's requests into launches, and blocks' results into the few values that go up.
import { sum } from '../../src/base/sum.js';
import { Breather } from '../../src/base/timing/clock.js';
import type { PhaseTimer } from '../../src/base/timing/phases.js';
import type { BackendName } from '../../src/devices/backends.js';
import { checkKernel, type Kernel } from '../../src/kernel/kernel.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray } from '../../src/kernel/precision.js';
import { KERNEL_NAMES, realsPerReplica, type PopulationPlan } from '../../src/numerical/compiler/plan.js';
import {
  BLOCK_SIZE,
  blockCountOf,
  firstColumns,
  overlap,
  piecesOf,
  replicasIn,
  sizeOf,
  type BlockRange,
} from '../../src/numerical/engines/blocks.js';
import {
  stateBytes,
  type Launch,
  type Partition,
  type PartitionSetup,
} from '../../src/numerical/engines/engine.js';
import { openMixed } from '../../src/numerical/engines/mixed.js';
import { NUMERICAL_ENGINES, SENSING_ENGINES } from '../../src/numerical/engines/open.js';
import { reduceSubtree, subtreesOf } from '../../src/numerical/engines/reduction.js';
import { SUMMARY_COMBINATIONS } from '../../src/numerical/engines/summary.js';
import { areForcesSound } from '../../src/numerical/forces/check-setup.js';
import type { GATHER, READ, ROUND, SUMMARIZE, WRITE } from '../../src/numerical/messages.js';
import { sensingBackendOf } from '../../src/numerical/neighbours/backend.js';
import { isSensingSound } from '../../src/numerical/neighbours/check-setup.js';
import { SensingPartition } from '../../src/numerical/neighbours/partition.js';
import { isRoamingSound } from '../../src/numerical/roaming/check-setup.js';
import type { Crowds } from '../../src/numerical/roaming/crowds.js';
import { RoundLayout } from '../../src/numerical/round-layout.js';
import type { ReplyOf, RequestOf } from '../../src/wire/calls.js';

/** A backend trusts its plan, so one that would reach outside its memory stops here. */
export function checkSetup(setup: PartitionSetup): void {
  const { plan, ranges } = setup;
  if (ranges.length !== plan.populations.length) throw new Error('the plan and the split disagree');
  plan.populations.forEach((population, index) => {
    const { count, variableCount, columnCount, trace, roaming } = population;
    for (const name of KERNEL_NAMES)
      checkKernel(population[name], columnCount, plan.givenCount, name === 'step' && !!population.sensing);
    const isSound =
      ranges[index].end <= blockCountOf(count) &&
      variableCount <= columnCount &&
      trace.columns.every((column) => column < columnCount) &&
      (!!roaming?.life || trace.replicas.every((id) => id < count)) &&
      isRoamingSound(setup, index) &&
      areForcesSound(plan, index) &&
      isSensingSound(setup, index);
    if (!isSound) throw new Error(`population ${index} of the plan is malformed`);
  });
}

export class LoadedPartition {
  readonly setup: PartitionSetup;
  readonly device: string;
  readonly #partition: Partition;
  readonly #layout: RoundLayout;
  readonly #subtrees: readonly (readonly BlockRange[])[];

  /** `sensing` is the part of the partition whose replicas sense each other, if it has any. */
  constructor(
    partition: Partition,
    setup: PartitionSetup,
    readonly sensing?: SensingPartition,
  ) {
    this.#partition = partition;
    this.setup = setup;
    this.device = partition.device;
    this.#layout = new RoundLayout(setup.plan, setup.ranges);
    this.#subtrees = setup.ranges.map(subtreesOf);
  }

  static async open(
    setup: PartitionSetup,
    backend: BackendName,
    timer: PhaseTimer,
    engines = NUMERICAL_ENGINES,
    sensingEngines = SENSING_ENGINES,
  ): Promise<LoadedPartition> {
    checkSetup(setup);
    let sensing: SensingPartition | undefined;
    const partition = await openMixed(
      setup,
      setup.plan.populations.map((population) => population.sensing !== undefined),
      (part) => engines[backend](part, timer),
      async (part) => {
        const engine = await sensingEngines[sensingBackendOf(part.plan, backend).backend](part, timer);
        return (sensing = await SensingPartition.open(engine, part, timer));
      },
    );
    return new LoadedPartition(partition, setup, sensing);
  }

  get crowds(): Crowds {
    if (!this.sensing?.crowds) throw new Error('it holds no roaming replicas');
    return this.sensing.crowds;
  }

  /** With its roaming replicas. */
  get bytes(): number {
    const rows = this.sensing?.crowds?.all.map(({ count, plan }) => count * realsPerReplica(plan)) ?? [];
    return stateBytes(this.setup) + sum(rows) * realBytesOf(this.setup.plan.precision);
  }

  /** Steps are fused into one launch up to each step that is observed. A round of no steps may be given values to observe with. */
  #launchesOf({ firstStep, steps, given, observeAfter }: RequestOf<typeof ROUND>): Launch[] {
    const { plan, ranges } = this.setup;
    const end = firstStep + steps;
    const isSound =
      (firstStep === 0
        ? steps === 1
        : [steps, steps || 1].some((turns) => given.length === turns * plan.givenCount)) &&
      observeAfter.every(
        (step, rank) => step < end && step >= (rank > 0 ? observeAfter[rank - 1] + 1 : firstStep - 1),
      );
    if (!isSound) throw new Error('a round is malformed');

    const launches: Launch[] = [];
    ranges.forEach((range, population) => {
      // Every agent has a part in a force, even one that holds none of its targets.
      const { roaming, forces } = plan.populations[population];
      if (sizeOf(range) === 0 && !((roaming ?? forces) && this.setup.bands)) return;
      let next = firstStep;
      const stepUntil = (until: number): void => {
        if (until === next) return;
        const givenOffset = (next - firstStep) * plan.givenCount;
        launches.push({
          population,
          task: next === 0 ? 'initialize' : 'step',
          firstStep: next,
          steps: until - next,
          givenOffset,
        });
        next = until;
      };
      for (const step of observeAfter) {
        stepUntil(step + 1);
        for (const task of ['observe', 'trace'] as const)
          launches.push({ population, task, firstStep: step, steps: 1, givenOffset: 0 });
      }
      stepUntil(end);
    });
    return launches;
  }

  async round(request: RequestOf<typeof ROUND>): Promise<ReplyOf<typeof ROUND>> {
    const { populations } = this.setup.plan;
    const launches = this.#launchesOf(request);
    const results = await this.#partition.run(launches, request.given);

    const { offsets, length } = this.#layout.of(request.steps, request.observeAfter.length);
    const values = new Float64Array(length);
    launches.forEach(({ population, task }, index) => {
      const next = offsets[population];
      const part = task === 'trace' ? 'traced' : task === 'observe' ? 'observed' : 'stepped';
      if (task === 'trace' || populations[population].roaming) {
        values.set(results[index], next[part]);
        next[part] += results[index].length;
      } else {
        next[part] = this.#reduce(
          population,
          populations[population][task],
          results[index],
          values,
          next[part],
        );
      }
    });
    const crowds = this.sensing?.crowds?.all.map(({ count, nextId }) => ({ count, nextId }));
    const forceSeconds = this.sensing?.fields?.timer.lap();
    return { values, ...(crowds && { crowds }), ...(forceSeconds && { forceSeconds }) };
  }

  /** Gives where it ended. */
  #reduce(
    population: number,
    { outputs }: Kernel,
    blocks: FloatArray,
    into: Float64Array,
    start: number,
  ): number {
    let next = start;
    for (let row = 0, at = 0; at < blocks.length; row++) {
      const { reduction } = outputs[row % outputs.length];
      for (const subtree of this.#subtrees[population]) {
        into[next++] = reduceSubtree(blocks, at, sizeOf(subtree), reduction);
        at += sizeOf(subtree);
      }
    }
    return next;
  }

  async summarize({
    population,
    firstColumn,
    columnCount,
    withHash,
  }: RequestOf<typeof SUMMARIZE>): Promise<ReplyOf<typeof SUMMARIZE>> {
    if (firstColumn + columnCount > this.setup.plan.populations[population].columnCount)
      throw new Error('the replicas have fewer columns than are asked for');
    const subtrees = this.#subtrees[population];
    const rowCount = columnCount * SUMMARY_COMBINATIONS.length;
    const rows = new Float64Array(rowCount * subtrees.length);
    for (const [rank, subtree] of subtrees.entries()) {
      const blocks = await this.#partition.summarize(population, subtree, {
        firstColumn,
        columnCount,
        withHash,
      });
      const size = sizeOf(subtree);
      for (let row = 0; row < rowCount; row++) {
        const how = SUMMARY_COMBINATIONS[row % SUMMARY_COMBINATIONS.length];
        rows[row * subtrees.length + rank] = reduceSubtree(blocks, row * size, size, how);
      }
    }
    return { rows };
  }

  #checkOwn(population: number, range: BlockRange): PopulationPlan {
    const own = this.setup.ranges.at(population);
    if (!own || sizeOf(range) === 0 || range.first < own.first || range.end > own.end)
      throw new Error("the blocks asked for are not this agent's");
    return this.setup.plan.populations[population];
  }

  async read({ population, range, columns }: RequestOf<typeof READ>): Promise<ReplyOf<typeof READ>> {
    const { count, columnCount } = this.#checkOwn(population, range);
    const needed = columns.reduce((most, column) => Math.max(most, column + 1), 0);
    if (needed > columnCount) throw new Error('the replicas have fewer columns than are asked for');
    if (columns.every((column, rank) => column === rank))
      return { values: await this.#partition.read(population, range, needed) };

    const replicas = replicasIn(range, count);
    const values = new FLOAT_ARRAYS[this.setup.plan.precision](columns.length * replicas);
    for (const piece of piecesOf(range, needed)) {
      const [all, length] = [await this.#partition.read(population, piece, needed), replicasIn(piece, count)];
      const start = (piece.first - range.first) * BLOCK_SIZE;
      columns.forEach((column, rank) =>
        values.set(all.subarray(column * length, (column + 1) * length), rank * replicas + start),
      );
    }
    return { values };
  }

  async gather({ population, ids, columns }: RequestOf<typeof GATHER>): Promise<ReplyOf<typeof GATHER>> {
    const lastId = ids[ids.length - 1];
    const range = { first: Math.floor(ids[0] / BLOCK_SIZE), end: blockCountOf(lastId + 1) };
    const { count, columnCount } = this.#checkOwn(population, range);
    let isSound = lastId < count && columns.every((column) => column < columnCount);
    for (let at = 1; at < ids.length; at++) isSound &&= ids[at - 1] < ids[at];
    if (!isSound) throw new Error('the replicas asked for are not there');
    return { values: await this.#partition.gather(population, ids, columns) };
  }

  async write({
    population,
    range,
    columns,
    values,
  }: RequestOf<typeof WRITE>): Promise<ReplyOf<typeof WRITE>> {
    const { count, columnCount } = this.#checkOwn(population, range);
    if (
      values.length !== columns.length * replicasIn(range, count) ||
      columns.some((each) => each >= columnCount)
    )
      throw new Error('the values do not fit their blocks');
    await this.#partition.write(population, range, columns, values);
    return {};
  }

  /** Takes the blocks that both have, and all roaming replicas. */
  async copyFrom(other: LoadedPartition): Promise<void> {
    const breather = new Breather();
    for (const crowd of other.sensing?.crowds?.all ?? [])
      await this.crowds.of(crowd.population).copyFrom(crowd);
    for (const [population, { columnCount }] of this.setup.plan.populations.entries()) {
      const shared = overlap(this.setup.ranges[population], other.setup.ranges[population]);
      for (const range of piecesOf(shared, columnCount)) {
        const values = await other.#partition.read(population, range, columnCount);
        await this.#partition.write(population, range, firstColumns(columnCount), values);
        if (breather.isDue) await breather.breathe();
      }
    }
  }

  close(): void {
    this.#partition.close();
  }
}
