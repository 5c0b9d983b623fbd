// A partition that is run from tables. Its engine steps the replicas; sums and summaries are made here.
import { FLOAT_ARRAYS, type FloatArray } from '../../../kernel/precision.js';
import type { KernelName } from '../../compiler/plan.js';
import { BLOCK_SIZE, idsWithin, replicasIn, sizeOf, type BlockRange } from '../blocks.js';
import type { Launch, Partition, PartitionSetup, Summarized } from '../engine.js';
import { reduceBlock } from '../reduction.js';
import { summarizeBlock, SUMMARY_COMBINATIONS } from '../summary.js';
import { inShard, shardOf, type OpenEngine, type TableEngine, type TableShard } from './shard.js';

/** Bounds on what an engine is given at once. */
const MOST_LEVELS = 2048;
const MOST_RESULTS = 2 ** 22;

class TablePartition implements Partition {
  readonly device: string;

  constructor(
    private readonly setup: PartitionSetup,
    private readonly shards: ReadonlyMap<number, TableShard>,
    private readonly engine: TableEngine,
  ) {
    this.device = engine.device;
  }

  #floats(length: number): FloatArray {
    return new FLOAT_ARRAYS[this.setup.plan.precision](length);
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const results: FloatArray[] = [];
    for (const launch of launches)
      results.push(
        await (launch.task === 'trace'
          ? this.#trace(launch.population)
          : this.#run(launch.task, launch, given)),
      );
    return results;
  }

  async #run(name: KernelName, launch: Launch, given: Float64Array): Promise<FloatArray> {
    const { population, firstStep, steps, givenOffset } = launch;
    const { plan, ranges } = this.setup;
    const { outputs } = plan.populations[population][name];
    const { replicas, schedules } = inShard(this.shards, population);
    const perTurn = outputs.length * replicas;
    const mostTurns = Math.ceil(
      Math.min(MOST_LEVELS / schedules[name].levels.length, MOST_RESULTS / perTurn),
    );
    const results = this.#floats(steps * outputs.length * sizeOf(ranges[population]));
    const lanes = this.#floats(BLOCK_SIZE);

    for (let done = 0, next = 0; done < steps; done += mostTurns) {
      const turns = Array.from({ length: Math.min(mostTurns, steps - done) }, (_, turn) => ({
        step: firstStep + done + turn,
        givenOffset: givenOffset + (done + turn) * plan.givenCount,
        resultOffset: turn * perTurn,
      }));
      const values = await this.engine.run(population, name, turns, given, turns.length * perTurn);
      for (let row = 0; row < turns.length * outputs.length; row++) {
        for (let first = 0; first < replicas; first += BLOCK_SIZE) {
          const live = Math.min(BLOCK_SIZE, replicas - first);
          lanes.set(values.subarray(row * replicas + first, row * replicas + first + live));
          results[next++] = reduceBlock(lanes, live, outputs[row % outputs.length].reduction);
        }
      }
    }
    return results;
  }

  async #trace(population: number): Promise<FloatArray> {
    const { replicas, columns } = this.setup.plan.populations[population].trace;
    const traced: number[] = [];
    for (const id of idsWithin(replicas, this.setup.ranges[population])) {
      const values = await this.engine.read(population, id - inShard(this.shards, population).firstId);
      for (const column of columns) traced.push(values[column]);
    }
    return Float64Array.from(traced);
  }

  async summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    const columnsRead = wanted.firstColumn + wanted.columnCount;
    const rows = new Float64Array(wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
    for (let block = range.first; block < range.end; block++) {
      const values = await this.read(population, { first: block, end: block + 1 }, columnsRead);
      const live = values.length / columnsRead;
      summarizeBlock(rows, range, block, wanted, (column) =>
        values.subarray(column * live, (column + 1) * live),
      );
    }
    return rows;
  }

  /** How many replicas a range has, and the rank of its first in the shard. */
  #replicasIn(population: number, range: BlockRange): [count: number, first: number] {
    return [
      replicasIn(range, this.setup.plan.populations[population].count),
      range.first * BLOCK_SIZE - inShard(this.shards, population).firstId,
    ];
  }

  async read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const [replicas, first] = this.#replicasIn(population, range);
    const values = this.#floats(columnCount * replicas);
    for (let replica = 0; replica < replicas; replica++) {
      const row = await this.engine.read(population, first + replica);
      for (let column = 0; column < columnCount; column++) values[column * replicas + replica] = row[column];
    }
    return values;
  }

  async write(
    population: number,
    range: BlockRange,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    const [replicas, first] = this.#replicasIn(population, range);
    const row = this.#floats(inShard(this.shards, population).columnCount);
    for (let replica = 0; replica < replicas; replica++) {
      if (columns.length < row.length) row.set(await this.engine.read(population, first + replica));
      columns.forEach((column, rank) => (row[column] = values[rank * replicas + replica]));
      await this.engine.write(population, first + replica, row);
    }
  }

  close(): void {
    this.engine.close();
  }
}

export async function openTablePartition(setup: PartitionSetup, openEngine: OpenEngine): Promise<Partition> {
  const shards = new Map<number, TableShard>();
  setup.plan.populations.forEach((population, index) => {
    const shard = shardOf(population, setup.ranges[index], setup.plan.precision);
    if (shard) shards.set(index, shard);
  });
  return new TablePartition(setup, shards, await openEngine(shards));
}
