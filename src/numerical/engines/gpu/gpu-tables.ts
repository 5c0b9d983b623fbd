// Runs tables on a GPU: a dispatch for each level.
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device, DeviceBuffer, Dispatch } from '../../../devices/gpu/device.js';
import { checkBufferSize, mostInChunk } from '../../../devices/gpu/limits.js';
import { FLOAT_ARRAYS, realBytesOf, type Precision } from '../../../kernel/precision.js';
import { KERNEL_NAMES, type KernelName } from '../../compiler/plan.js';
import { sizeOf, slicesOf, type BlockRange } from '../blocks.js';
import type { PartitionSetup } from '../engine.js';
import {
  cellCountIn,
  inShard,
  type TableEngine,
  type TableShard,
  type TableShards,
} from '../tables/shard.js';
import { loadOnDevice, numericsOf, runBatch } from './batches.js';
import { renderTableWgsl } from './table-wgsl.js';

interface OnDevice extends TableShard {
  /** Each holds a range of replicas. */
  readonly chunks: (BlockRange & { readonly state: DeviceBuffer })[];
  readonly tables: Record<KernelName, DeviceBuffer>;
}

async function upload(device: Device, shard: TableShard, realBytes: number): Promise<OnDevice> {
  const allocate = (bytes: number): Promise<DeviceBuffer> => {
    checkBufferSize(device, bytes, 'a table of the model takes');
    return device.allocate(bytes);
  };
  const tables = {} as OnDevice['tables'];
  for (const name of KERNEL_NAMES) {
    const words = shard.schedules[name].table;
    await device.write((tables[name] = await allocate(words.byteLength)), 0, words);
  }
  const replicaBytes = shard.cellCount * realBytes;
  const mostReplicas = Math.max(1, mostInChunk(device, replicaBytes));
  const chunks: OnDevice['chunks'] = [];
  for (const range of slicesOf({ first: 0, end: shard.replicas }, mostReplicas))
    chunks.push({ ...range, state: await allocate(sizeOf(range) * replicaBytes) });
  return { ...shard, chunks, tables };
}

async function load(
  device: Device,
  precision: Precision,
  given: TableShards,
  timer: PhaseTimer,
): Promise<TableEngine> {
  const [Reals, realBytes] = [FLOAT_ARRAYS[precision], realBytesOf(precision)];
  const shards = new Map<number, OnDevice>();
  for (const [population, shard] of given) shards.set(population, await upload(device, shard, realBytes));
  const [kernel] = await device.compile(renderTableWgsl(numericsOf(device, precision)), ['main']);

  const locate = (population: number, replica: number): [DeviceBuffer, offsetBytes: number] => {
    const { chunks, cellCount } = inShard(shards, population);
    const { first, state } = chunks[chunks.findIndex(({ end }) => replica < end)];
    return [state, (replica - first) * cellCount * realBytes];
  };
  return {
    device: `tables, ${device.description}`,
    run(population, name, turns, values, resultCount) {
      const { firstId, replicas, cellCount, schedules, chunks, tables } = inShard(shards, population);
      const { levels } = schedules[name];
      const dispatches: Dispatch[] = [];
      for (const { step, givenOffset, resultOffset } of turns) {
        for (const { first, end, state } of chunks) {
          const buffers = { state, table: tables[name] };
          const shared = [firstId + first, step, givenOffset, resultOffset + first, replicas, cellCount];
          for (let level = 1; level < levels.length; level++) {
            const launch = [levels[level - 1], ...shared];
            const workgroups = levels[level] - levels[level - 1];
            dispatches.push({ kernel, buffers, launch, workgroups, rows: end - first });
          }
        }
      }
      return runBatch(device, timer, precision, dispatches, values, resultCount);
    },
    async read(population, replica) {
      const { columnCount } = inShard(shards, population);
      const bytes = Math.max(1, columnCount) * realBytes;
      return new Reals(await device.read(...locate(population, replica), bytes, timer), 0, columnCount);
    },
    write: (population, replica, columns) => device.write(...locate(population, replica), new Reals(columns)),
    close: () => device.close(),
  };
}

/** The engine takes the device over, and closes it. */
export function openGpuTables(
  setup: PartitionSetup,
  shards: TableShards,
  timer: PhaseTimer,
  opened?: Device,
): Promise<TableEngine> {
  const { precision } = setup.plan;
  const bytes = cellCountIn(shards) * realBytesOf(precision);
  return loadOnDevice(setup, bytes, opened, (device) => load(device, precision, shards, timer));
}
