// A partition that is run from tables. Its engine steps the replicas; sums and summaries are made here.
import { FLOAT_ARRAYS, type FloatArray } from '../../../kernel/precision.js';
import type { KernelName } from '../../compiler/plan.js';
import { BLOCK_SIZE, idsWithin, replicasIn, sizeOf, type BlockRange } from '../blocks.js';
import type { Launch, Partition, PartitionSetup } from '../engine.js';
import { reduceBlock } from '../reduction.js';
import { summarizeBlock, SUMMARY_COMBINATIONS } from '../summary.js';
import { inShard, shardOf, type OpenEngine, type TableShard } from './shard.js';

/** Bounds on what an engine is given at once. */
const MOST_LEVELS = 2048;
const MOST_RESULTS = 2 ** 22;

export async function openTablePartition(setup: PartitionSetup, openEngine: OpenEngine): Promise<Partition> {
  const { plan, ranges } = setup;
  const shards = new Map<number, TableShard>();
  plan.populations.forEach((population, index) => {
    const shard = shardOf(population, ranges[index], plan.precision);
    if (shard) shards.set(index, shard);
  });
  const engine = await openEngine(shards);
  const floats = (length: number): FloatArray => new FLOAT_ARRAYS[plan.precision](length);

  async function runKernel(name: KernelName, launch: Launch, given: Float64Array): Promise<FloatArray> {
    const { population, firstStep, steps, givenOffset } = launch;
    const { outputs } = plan.populations[population][name];
    const { replicas, schedules } = inShard(shards, population);
    const perTurn = outputs.length * replicas;
    const mostTurns = Math.ceil(
      Math.min(MOST_LEVELS / schedules[name].levels.length, MOST_RESULTS / perTurn),
    );
    const results = floats(steps * outputs.length * sizeOf(ranges[population]));
    const lanes = floats(BLOCK_SIZE);

    for (let done = 0, next = 0; done < steps; done += mostTurns) {
      const turns = Array.from({ length: Math.min(mostTurns, steps - done) }, (_, turn) => ({
        step: firstStep + done + turn,
        givenOffset: givenOffset + (done + turn) * plan.givenCount,
        resultOffset: turn * perTurn,
      }));
      const values = await engine.run(population, name, turns, given, turns.length * perTurn);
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

  async function trace(population: number): Promise<FloatArray> {
    const { replicas, columns } = plan.populations[population].trace;
    const traced: number[] = [];
    for (const id of idsWithin(replicas, ranges[population])) {
      const values = await engine.read(population, id - inShard(shards, population).firstId);
      for (const column of columns) traced.push(values[column]);
    }
    return Float64Array.from(traced);
  }

  /** How many replicas a range has, and the rank of its first in the shard. */
  function placeOf(population: number, range: BlockRange): [count: number, first: number] {
    return [
      replicasIn(range, plan.populations[population].count),
      range.first * BLOCK_SIZE - inShard(shards, population).firstId,
    ];
  }

  async function read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const [replicas, first] = placeOf(population, range);
    const values = floats(columnCount * replicas);
    for (let replica = 0; replica < replicas; replica++) {
      const row = await engine.read(population, first + replica);
      for (let column = 0; column < columnCount; column++) values[column * replicas + replica] = row[column];
    }
    return values;
  }

  return {
    device: engine.device,
    async run(launches, given) {
      const results: FloatArray[] = [];
      for (const launch of launches) {
        const { task, population } = launch;
        results.push(await (task === 'trace' ? trace(population) : runKernel(task, launch, given)));
      }
      return results;
    },
    async summarize(population, range, wanted) {
      const columnsRead = wanted.firstColumn + wanted.columnCount;
      const rows = new Float64Array(wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
      for (let block = range.first; block < range.end; block++) {
        const values = await read(population, { first: block, end: block + 1 }, columnsRead);
        const live = values.length / columnsRead;
        summarizeBlock(rows, range, block, wanted, (column) =>
          values.subarray(column * live, (column + 1) * live),
        );
      }
      return rows;
    },
    read,
    async gather(population, ids, columns) {
      const values = floats(columns.length * ids.length);
      for (const [at, id] of ids.entries()) {
        const row = await engine.read(population, id - inShard(shards, population).firstId);
        columns.forEach((column, rank) => (values[rank * ids.length + at] = row[column]));
      }
      return values;
    },
    async write(population, range, columns, values) {
      const [replicas, first] = placeOf(population, range);
      const row = floats(inShard(shards, population).columnCount);
      for (let replica = 0; replica < replicas; replica++) {
        if (columns.length < row.length) row.set(await engine.read(population, first + replica));
        columns.forEach((column, rank) => (row[column] = values[rank * replicas + replica]));
        await engine.write(population, first + replica, row);
      }
    },
    close: () => engine.close(),
  };
}
