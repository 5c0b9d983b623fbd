// An agent's replicas of a population that is run from tables, and the interface of the engines that run them.
import type { FloatArray, Precision } from '../../../kernel/precision.js';
import { byKernel, type KernelName, type PopulationPlan } from '../../compiler/plan.js';
import { BLOCK_SIZE, replicasIn, type BlockRange } from '../blocks.js';
import { scheduleOf, type Schedule } from './schedule.js';

/** Its state is [replica][cell]: there are few replicas, each with many values. */
export interface TableShard {
  readonly firstId: number;
  readonly replicas: number;
  readonly columnCount: number;
  readonly cellCount: number;
  readonly schedules: Record<KernelName, Schedule>;
}

export const schedulesOf = (population: PopulationPlan, precision: Precision): TableShard['schedules'] =>
  byKernel((name) => scheduleOf(population[name], population.columnCount, precision));

export function shardOf(
  population: PopulationPlan,
  range: BlockRange,
  precision: Precision,
): TableShard | undefined {
  const { count, columnCount } = population;
  const replicas = replicasIn(range, count);
  if (replicas === 0) return undefined;
  const schedules = schedulesOf(population, precision);
  const cellCount = Math.max(1, ...Object.values(schedules).map((each) => each.cellCount));
  return { firstId: range.first * BLOCK_SIZE, replicas, columnCount, cellCount, schedules };
}

/** By population. Those that are compiled, or of which the agent has no replica, are left out. */
export type TableShards = ReadonlyMap<number, TableShard>;

export function inShard<Item>(byPopulation: ReadonlyMap<number, Item>, population: number): Item {
  const item = byPopulation.get(population);
  if (!item) throw new Error(`population ${population} is not run from tables here`);
  return item;
}

export const cellCountIn = (shards: TableShards): number =>
  [...shards.values()].reduce((sum, { replicas, cellCount }) => sum + replicas * cellCount, 0);

/** One step of all of a shard's replicas. */
interface Turn {
  readonly step: number;
  readonly givenOffset: number;
  /** Its results are [output][replica]. */
  readonly resultOffset: number;
}

/** A replica is known by its rank in the shard. What is given back lasts until the next call. */
export interface TableEngine {
  readonly device: string;
  run(
    population: number,
    kernel: KernelName,
    turns: readonly Turn[],
    given: Float64Array,
    resultCount: number,
  ): Promise<FloatArray>;
  read(population: number, replica: number): Promise<FloatArray>;
  write(population: number, replica: number, columns: FloatArray): Promise<void>;
  close(): void;
}

export type OpenEngine = (shards: TableShards) => Promise<TableEngine>;
