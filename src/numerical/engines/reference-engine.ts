// The `reference` backend: the interpreter, a block at a time.
import { checkHostMemory } from '../../base/host/host.js';
import { sum } from '../../base/sum.js';
import { Breather } from '../../base/timing/clock.js';
import { Interpreter, type Lanes, type Senses } from '../../devices/interpreter.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../kernel/precision.js';
import {
  byKernel,
  KERNEL_NAMES,
  type AgentPlan,
  type KernelName,
  type PopulationPlan,
} from '../compiler/plan.js';
import { BLOCK_SIZE, idsWithin, replicasIn, sizeOf, slicesOf, type BlockRange } from './blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup, type Summarized } from './engine.js';
import { reduceBlock } from './reduction.js';
import { summarizeBlock, SUMMARY_COMBINATIONS } from './summary.js';

/** An agent's part of one population. */
interface Shard extends PopulationPlan {
  readonly range: BlockRange;
  readonly blocks: readonly Lanes[];
  readonly interpreters: Record<KernelName, Interpreter>;
}

export class ReferencePartition implements Partition {
  readonly device = 'the interpreter';
  readonly #plan: AgentPlan;
  readonly #breather = new Breather();
  #shards: Shard[];

  constructor(setup: PartitionSetup, sensesOf?: (population: number) => Senses) {
    const { plan, ranges } = setup;
    // The interpreter keeps every value of every kernel, for a block.
    const lanes = plan.populations.map(({ count }, index) =>
      Math.min(BLOCK_SIZE, replicasIn(ranges[index], count)),
    );
    const valueCounts = plan.populations.flatMap((population, index) =>
      KERNEL_NAMES.map((name) => population[name].codes.length * lanes[index]),
    );
    checkHostMemory(setup, stateBytes(setup) + sum(valueCounts) * Float64Array.BYTES_PER_ELEMENT);

    this.#plan = plan;
    this.#shards = plan.populations.map((population, index) => ({
      ...population,
      range: ranges[index],
      blocks: slicesOf(ranges[index], 1).map((block) => {
        const count = replicasIn(block, population.count);
        return {
          firstId: block.first * BLOCK_SIZE,
          count,
          columns: this.#floats(population.columnCount * count),
        };
      }),
      interpreters: byKernel(
        (name) => new Interpreter(population[name], plan.precision, lanes[index], sensesOf?.(index)),
      ),
    }));
  }

  #floats(length: number): FloatArray {
    return new FLOAT_ARRAYS[this.#plan.precision](length);
  }

  protected column(population: number, block: number, column: number): FloatArray {
    const { blocks, range } = this.#shards[population];
    const { columns, count } = blocks[block - range.first];
    return columns.subarray(column * count, (column + 1) * count);
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const results: FloatArray[] = [];
    for (const launch of launches) {
      const { task, population } = launch;
      results.push(
        task === 'trace'
          ? this.#trace(population)
          : await this.runBlocks(task, launch, this.#shards[population].range, given),
      );
    }
    return results;
  }

  /** Gives [step][output][block of the range]. */
  protected async runBlocks(
    name: KernelName,
    launch: Omit<Launch, 'task'>,
    range: BlockRange,
    given: Float64Array,
  ): Promise<FloatArray> {
    const { population, firstStep, steps, givenOffset } = launch;
    const shard = this.#shards[population];
    const [interpreter, { outputs }] = [shard.interpreters[name], shard[name]];
    const blocks = shard.blocks.slice(range.first - shard.range.first, range.end - shard.range.first);
    const results = this.#floats(steps * outputs.length * blocks.length);
    const lanes = this.#floats(BLOCK_SIZE);
    for (const [position, block] of blocks.entries()) {
      for (let turn = 0; turn < steps; turn++) {
        interpreter.run(block, firstStep + turn, given, givenOffset + turn * this.#plan.givenCount);
        outputs.forEach(({ value, reduction }, output) => {
          for (let lane = 0; lane < block.count; lane++) lanes[lane] = interpreter.valueAt(value, lane);
          const row = turn * outputs.length + output;
          results[row * blocks.length + position] = reduceBlock(lanes, block.count, reduction);
        });
      }
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    return results;
  }

  #trace(population: number): FloatArray {
    const { trace, range } = this.#shards[population];
    return Float64Array.from(
      idsWithin(trace.replicas, range).flatMap((id) =>
        trace.columns.map(
          (column) => this.column(population, Math.floor(id / BLOCK_SIZE), column)[id % BLOCK_SIZE],
        ),
      ),
    );
  }

  async summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    const rows = new Float64Array(wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
    for (let block = range.first; block < range.end; block++) {
      summarizeBlock(rows, range, block, wanted, (column) => this.column(population, block, column));
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    return rows;
  }

  read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const replicas = replicasIn(range, this.#shards[population].count);
    const values = this.#floats(columnCount * replicas);
    for (let block = range.first; block < range.end; block++) {
      const start = (block - range.first) * BLOCK_SIZE;
      for (let column = 0; column < columnCount; column++)
        values.set(this.column(population, block, column), column * replicas + start);
    }
    return Promise.resolve(values);
  }

  gather(population: number, ids: Uint32Array, columns: Uint32Array): Promise<FloatArray> {
    const values = this.#floats(columns.length * ids.length);
    columns.forEach((column, rank) =>
      ids.forEach((id, at) => {
        values[rank * ids.length + at] = this.column(population, Math.floor(id / BLOCK_SIZE), column)[
          id % BLOCK_SIZE
        ];
      }),
    );
    return Promise.resolve(values);
  }

  write(population: number, range: BlockRange, columns: Uint32Array, values: FloatArray): Promise<void> {
    const replicas = replicasIn(range, this.#shards[population].count);
    for (let block = range.first; block < range.end; block++) {
      columns.forEach((column, rank) => {
        const own = this.column(population, block, column);
        const from = rank * replicas + (block - range.first) * BLOCK_SIZE;
        own.set(values.subarray(from, from + own.length));
      });
    }
    return Promise.resolve();
  }

  close(): void {
    this.#shards = [];
  }
}
