// Turns the coordinator's requests into launches, and blocks' results into the few values that go up.
import { blockCountOf, replicasIn, sizeOf, type BlockRange } from '../src/backends/blocks.js';
import type { FloatArray, Launch, Partition, PartitionSetup } from '../src/backends/partition.js';
import { reduceSubtree, subtreesOf } from '../src/backends/reduction.js';
import { SUMMARY_COMBINATIONS } from '../src/backends/summary.js';
import { checkKernel, type Kernel } from '../src/compiler/kernel.js';
import { KERNEL_NAMES } from '../src/compiler/plan.js';
import type { ReplyOf, RequestOf } from '../src/wire/messages.js';
import { RoundLayout } from '../src/wire/round-layout.js';

/** A backend trusts its plan, so one that would reach outside its memory stops here. */
export function checkSetup({ plan, ranges }: PartitionSetup): void {
  if (ranges.length !== plan.populations.length) throw new Error('the plan and the split disagree');
  plan.populations.forEach((population, index) => {
    const { count, variableCount, columnCount, presetColumns, trace } = population;
    for (const name of KERNEL_NAMES)
      checkKernel(population[name], columnCount, name === 'step' ? plan.givenCount : 0);
    const isSound =
      ranges[index].end <= blockCountOf(count) &&
      variableCount <= columnCount &&
      [...trace.columns, ...presetColumns].every((column) => column < columnCount) &&
      trace.replicas.every((id) => id < count);
    if (!isSound) throw new Error(`population ${index} of the plan is malformed`);
  });
}

export class LoadedPartition {
  readonly #partition: Partition;
  readonly #setup: PartitionSetup;
  readonly #layout: RoundLayout;
  readonly #subtrees: readonly (readonly BlockRange[])[];

  constructor(partition: Partition, setup: PartitionSetup) {
    this.#partition = partition;
    this.#setup = setup;
    this.#layout = new RoundLayout(setup.plan, setup.ranges);
    this.#subtrees = setup.ranges.map(subtreesOf);
  }

  /** Steps are fused into one launch up to each step that is observed. */
  #launchesOf({ firstStep, steps, given, observeAfter }: RequestOf<'round'>): Launch[] {
    const { plan, ranges } = this.#setup;
    const end = firstStep + steps;
    const isSound =
      (firstStep === 0 ? steps === 1 : given.length === steps * plan.givenCount) &&
      observeAfter.every(
        (step, rank) => step < end && step >= (rank > 0 ? observeAfter[rank - 1] + 1 : firstStep - 1),
      );
    if (!isSound) throw new Error('a round is malformed');

    const launches: Launch[] = [];
    ranges.forEach((range, population) => {
      if (sizeOf(range) === 0) return;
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

  async round(request: RequestOf<'round'>): Promise<ReplyOf<'round'>> {
    const { populations } = this.#setup.plan;
    const launches = this.#launchesOf(request);
    const results = await this.#partition.run(launches, request.given);

    const { offsets, length } = this.#layout.of(request.steps, request.observeAfter.length);
    const values = new Float64Array(length);
    launches.forEach(({ population, task }, index) => {
      const next = offsets[population];
      if (task === 'trace') {
        values.set(results[index], next.traced);
        next.traced += results[index].length;
      } else {
        const part = task === 'observe' ? 'observed' : 'stepped';
        next[part] = this.#reduce(
          population,
          populations[population][task],
          results[index],
          values,
          next[part],
        );
      }
    });
    return { kind: 'round', values };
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

  async summarize({ population, withHash }: RequestOf<'summarize'>): Promise<ReplyOf<'summarize'>> {
    const subtrees = this.#subtrees[population];
    const rowCount = this.#setup.plan.populations[population].variableCount * SUMMARY_COMBINATIONS.length;
    const rows = new Float64Array(rowCount * subtrees.length);
    for (const [rank, subtree] of subtrees.entries()) {
      const blocks = await this.#partition.summarize(population, subtree, withHash);
      const size = sizeOf(subtree);
      for (let row = 0; row < rowCount; row++) {
        const how = SUMMARY_COMBINATIONS[row % SUMMARY_COMBINATIONS.length];
        rows[row * subtrees.length + rank] = reduceSubtree(blocks, row * size, size, how);
      }
    }
    return { kind: 'summarize', rows };
  }

  #checkOwn(population: number, range: BlockRange): void {
    const own = this.#setup.ranges[population];
    if (range.first < own.first || range.end > own.end)
      throw new Error("the blocks asked for are another agent's");
  }

  async preset({ population, range, values }: RequestOf<'preset'>): Promise<ReplyOf<'preset'>> {
    this.#checkOwn(population, range);
    const { count, presetColumns } = this.#setup.plan.populations[population];
    if (values.length !== presetColumns.length * replicasIn(range, count))
      throw new Error('the preset values do not fill their blocks');
    await this.#partition.preset(population, range, values);
    return { kind: 'preset' };
  }

  async read({ population, range }: RequestOf<'read'>): Promise<ReplyOf<'read'>> {
    this.#checkOwn(population, range);
    return { kind: 'read', values: await this.#partition.read(population, range) };
  }

  close(): void {
    this.#partition.close();
  }
}
