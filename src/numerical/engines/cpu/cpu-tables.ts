// Runs tables on a team of threads.
import { CapacityError } from '../../../base/errors.js';
import { checkHostMemory, threadsFor } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { counted } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import { assemble } from '../../../devices/wasm/assemble.js';
import { allocate, LARGEST_MEMORY_BYTES } from '../../../devices/wasm/memory.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray } from '../../../kernel/precision.js';
import { byKernel, KERNEL_NAMES, type AgentPlan, type KernelName } from '../../compiler/plan.js';
import { slicesOf } from '../blocks.js';
import type { PartitionSetup } from '../engine.js';
import { BATCH_REGISTERS } from '../tables/schedule.js';
import {
  cellCountIn,
  inShard,
  type TableEngine,
  type TableShard,
  type TableShards,
} from '../tables/shard.js';
import { aligned } from './memories.js';
import { renderTableWat } from './table-wat.js';
import { tableWork, type TableMemory, type TableSetup } from './table-work.js';

/** With this many replicas for each thread, whole ones are shared out, and no thread waits between levels. */
const REPLICAS_PER_THREAD = 4;

/** The most batches that can run at once. */
const widthOf = ({ replicas, schedules: { step } }: TableShard): number =>
  replicas *
  step.levels.reduce((widest, end, level) => Math.max(widest, end - (step.levels[level - 1] ?? 0)), 1);

function layOut(
  { precision, givenCount, populations }: AgentPlan,
  [population, shard]: [number, TableShard],
  needs: { readonly constantBytes: number; readonly threads: number; readonly memoryBytes: number },
): TableMemory[] {
  const realBytes = realBytesOf(precision);
  let used = aligned(needs.constantBytes);
  const reserve = (bytes: number): number => (used += aligned(bytes)) - aligned(bytes);
  const registers = Array.from({ length: needs.threads }, () => reserve(BATCH_REGISTERS * realBytes));
  const given = reserve(givenCount * realBytes);
  const tables = byKernel((name) => reserve(shard.schedules[name].table.byteLength));
  const outputBytes =
    Math.max(...KERNEL_NAMES.map((name) => populations[population][name].outputs.length)) * realBytes;
  const replicaBytes = aligned(outputBytes + shard.cellCount * realBytes);

  const mostReplicas = Math.floor((needs.memoryBytes - used) / replicaBytes);
  if (mostReplicas < 1) throw new CapacityError("the model's tables exceed a WebAssembly memory");
  return slicesOf({ first: 0, end: shard.replicas }, mostReplicas).map(({ first, end }) => {
    const memory = allocate(used + (end - first) * replicaBytes);
    for (const name of KERNEL_NAMES)
      new Uint32Array(memory.buffer, tables[name]).set(shard.schedules[name].table);
    const firstId = shard.firstId + first;
    return {
      memory,
      registers,
      given,
      tables,
      firstId,
      replicas: end - first,
      state: used,
      outputBytes,
      replicaBytes,
    };
  });
}

export async function openCpuTables(
  partition: PartitionSetup,
  shards: TableShards,
  memoryBytes = LARGEST_MEMORY_BYTES,
): Promise<TableEngine> {
  const { plan } = partition;
  const { precision, givenCount } = plan;
  checkHostMemory(partition, cellCountIn(shards) * realBytesOf(precision));
  const threads = threadsFor(partition, Math.max(...[...shards.values()].map(widthOf)));
  const all = [...shards.values()].flatMap(({ schedules }) => Object.values(schedules));
  const { text, constantBytes } = renderTableWat(all, precision);
  const byPopulation = new Map(
    [...shards].map((entry) => [entry[0], layOut(plan, entry, { constantBytes, threads, memoryBytes })]),
  );
  const setup: TableSetup = { module: await assemble(text), memories: [...byPopulation.values()].flat() };
  const team = await Team.start(tableWork(setup, 0), threads, programPath('table-thread'), setup);

  const reals = ({ memory }: TableMemory, address: number, length: number): FloatArray =>
    new FLOAT_ARRAYS[precision](memory.buffer, address, length);
  const columnsOf = (population: number, replica: number): FloatArray => {
    const memories = inShard(byPopulation, population);
    const held = memories[Math.floor(replica / memories[0].replicas)];
    const home = held.state + (replica % memories[0].replicas) * held.replicaBytes;
    return reals(held, home + held.outputBytes, inShard(shards, population).columnCount);
  };
  const runLevels = async (
    held: TableMemory,
    levels: readonly number[],
    kernel: KernelName,
    step: number,
  ): Promise<void> => {
    const isWhole = held.replicas >= REPLICAS_PER_THREAD * threads;
    const stages = isWhole ? [0, levels[levels.length - 1]] : levels;
    for (let stage = 1; stage < stages.length; stage++) {
      const [firstBatch, endBatch] = [stages[stage - 1], stages[stage]];
      const order = { memory: setup.memories.indexOf(held), kernel, step, firstBatch, endBatch, isWhole };
      await team.run(order, isWhole ? held.replicas : held.replicas * (endBatch - firstBatch));
    }
  };

  return {
    device: `tables, ${counted(threads, 'thread')}`,
    async run(population, kernel, turns, given, resultCount) {
      const { firstId, replicas, schedules } = inShard(shards, population);
      const outputCount = plan.populations[population][kernel].outputs.length;
      const results = new Float64Array(resultCount);
      for (const held of inShard(byPopulation, population)) {
        for (const { step, givenOffset, resultOffset } of turns) {
          reals(held, held.given, givenCount).set(given.subarray(givenOffset, givenOffset + givenCount));
          await runLevels(held, schedules[kernel].levels, kernel, step);
          for (let replica = 0; outputCount > 0 && replica < held.replicas; replica++) {
            reals(held, held.state + replica * held.replicaBytes, outputCount).forEach((value, output) => {
              results[resultOffset + output * replicas + held.firstId - firstId + replica] = value;
            });
          }
        }
      }
      return results;
    },
    read: (population, replica) => Promise.resolve(columnsOf(population, replica)),
    write: (population, replica, columns) => Promise.resolve(columnsOf(population, replica).set(columns)),
    close: () => team.close(),
  };
}
