// The `reference` backend: the interpreter, a block at a time.
import { checkHostMemory } from '../../base/host/host.js';
import { Breather } from '../../base/timing/clock.js';
import { Interpreter, type Lanes } from '../../devices/interpreter.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../kernel/precision.js';
import { KERNEL_NAMES, type AgentPlan, type KernelName, type PopulationPlan } from '../compiler/plan.js';
import { BLOCK_SIZE, idsWithin, replicasIn, sizeOf, slicesOf, type BlockRange } from './blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup, type Summarized } from './engine.js';
import { reduceBlock } from './reduction.js';
import { summarizeBlock, SUMMARY_COMBINATIONS } from './summary.js';

const columnOf = ({ columns, count }: Lanes, column: number): FloatArray =>
  columns.subarray(column * count, (column + 1) * count);

class Shard {
  readonly #blocks: Lanes[];
  readonly #interpreters: Record<KernelName, Interpreter>;
  readonly #breather = new Breather();

  constructor(
    private readonly plan: AgentPlan,
    private readonly population: PopulationPlan,
    private readonly range: BlockRange,
  ) {
    this.#blocks = slicesOf(range, 1).map((block) => {
      const count = replicasIn(block, population.count);
      return {
        firstId: block.first * BLOCK_SIZE,
        count,
        columns: this.#floats(population.columnCount * count),
      };
    });
    const interpreter = (name: KernelName): Interpreter =>
      new Interpreter(population[name], plan.precision, this.#blocks.at(0)?.count ?? 0);
    this.#interpreters = {
      initialize: interpreter('initialize'),
      step: interpreter('step'),
      observe: interpreter('observe'),
    };
  }

  #floats(length: number): FloatArray {
    return new FLOAT_ARRAYS[this.plan.precision](length);
  }

  #block(index: number): Lanes {
    return this.#blocks[index - this.range.first];
  }

  async run(
    name: KernelName,
    { firstStep, steps, givenOffset }: Launch,
    given: Float64Array,
  ): Promise<FloatArray> {
    const interpreter = this.#interpreters[name];
    const { outputs } = this.population[name];
    const results = this.#floats(steps * outputs.length * this.#blocks.length);
    const lanes = this.#floats(BLOCK_SIZE);
    for (const [position, block] of this.#blocks.entries()) {
      for (let turn = 0; turn < steps; turn++) {
        interpreter.run(block, firstStep + turn, given, givenOffset + turn * this.plan.givenCount);
        outputs.forEach(({ value, reduction }, output) => {
          for (let lane = 0; lane < block.count; lane++) lanes[lane] = interpreter.valueAt(value, lane);
          results[(turn * outputs.length + output) * this.#blocks.length + position] = reduceBlock(
            lanes,
            block.count,
            reduction,
          );
        });
      }
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    return results;
  }

  trace(): FloatArray {
    const { replicas, columns } = this.population.trace;
    return Float64Array.from(
      idsWithin(replicas, this.range).flatMap((id) =>
        columns.map((column) => columnOf(this.#block(Math.floor(id / BLOCK_SIZE)), column)[id % BLOCK_SIZE]),
      ),
    );
  }

  async summarize(range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    const rows = new Float64Array(wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
    for (let block = range.first; block < range.end; block++) {
      summarizeBlock(rows, range, block, wanted, (column) => columnOf(this.#block(block), column));
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    return rows;
  }

  read(range: BlockRange, columnCount: number): FloatArray {
    const replicas = replicasIn(range, this.population.count);
    const values = this.#floats(columnCount * replicas);
    for (let block = range.first; block < range.end; block++) {
      for (let column = 0; column < columnCount; column++)
        values.set(
          columnOf(this.#block(block), column),
          column * replicas + (block - range.first) * BLOCK_SIZE,
        );
    }
    return values;
  }

  write(range: BlockRange, columns: Uint32Array, values: FloatArray): void {
    const replicas = replicasIn(range, this.population.count);
    for (let index = range.first; index < range.end; index++) {
      const block = this.#block(index);
      columns.forEach((column, rank) => {
        const from = rank * replicas + (index - range.first) * BLOCK_SIZE;
        columnOf(block, column).set(values.subarray(from, from + block.count));
      });
    }
  }
}

export class ReferencePartition implements Partition {
  readonly device = 'the interpreter';
  #shards: Shard[];

  constructor(setup: PartitionSetup) {
    const { plan, ranges } = setup;
    // The interpreter keeps every value of every kernel, for a block.
    const valueCounts = plan.populations.flatMap((population, index) =>
      KERNEL_NAMES.map(
        (name) =>
          population[name].codes.length * Math.min(BLOCK_SIZE, replicasIn(ranges[index], population.count)),
      ),
    );
    checkHostMemory(
      setup,
      valueCounts.reduce((bytes, count) => bytes + count * Float64Array.BYTES_PER_ELEMENT, stateBytes(setup)),
    );
    this.#shards = plan.populations.map((population, index) => new Shard(plan, population, ranges[index]));
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const results: FloatArray[] = [];
    for (const launch of launches) {
      const shard = this.#shards[launch.population];
      results.push(launch.task === 'trace' ? shard.trace() : await shard.run(launch.task, launch, given));
    }
    return results;
  }

  summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    return this.#shards[population].summarize(range, wanted);
  }

  read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    return Promise.resolve(this.#shards[population].read(range, columnCount));
  }

  write(population: number, range: BlockRange, columns: Uint32Array, values: FloatArray): Promise<void> {
    return Promise.resolve(this.#shards[population].write(range, columns, values));
  }

  close(): void {
    this.#shards = [];
  }
}
