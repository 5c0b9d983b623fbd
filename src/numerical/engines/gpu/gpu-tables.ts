// Runs tables on a GPU: a dispatch for each level.
import { CapacityError } from '../../../base/errors.js';
import { checkHostMemory } from '../../../base/host/host.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { formatBytes } from '../../../base/words.js';
import { Device } from '../../../devices/gpu/webgpu/device.js';
import { Queue, type Dispatch } from '../../../devices/gpu/webgpu/queue.js';
import { KERNEL_NAMES, type KernelName } from '../../compiler/plan.js';
import { slicesOf, type BlockRange } from '../blocks.js';
import type { PartitionSetup } from '../engine.js';
import {
  cellCountIn,
  inShard,
  type TableEngine,
  type TableShard,
  type TableShards,
} from '../tables/shard.js';
import { renderTableWgsl } from './table-wgsl.js';

interface OnDevice extends TableShard {
  /** Each holds a range of replicas. */
  readonly chunks: readonly (BlockRange & { readonly state: GPUBuffer })[];
  readonly tables: Partial<Record<KernelName, GPUBuffer>>;
}

async function upload(device: Device, shard: TableShard): Promise<OnDevice> {
  const allocate = (size: number): Promise<GPUBuffer> => {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    if (size <= device.maxBindingBytes)
      return device.checked(() => device.gpu.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }));
    const limit = formatBytes(device.maxBindingBytes);
    throw new CapacityError(
      `a table of the model takes ${formatBytes(size)}, and a buffer of the GPU holds ${limit}`,
    );
  };
  const tables: OnDevice['tables'] = {};
  for (const name of KERNEL_NAMES) {
    const words = shard.schedules[name].table;
    await device.write((tables[name] = await allocate(words.byteLength)), 0, words);
  }
  const replicaBytes = shard.cellCount * 4;
  const chunks: OnDevice['chunks'][number][] = [];
  for (const range of slicesOf(
    { first: 0, end: shard.replicas },
    Math.max(1, device.mostInChunk(replicaBytes)),
  ))
    chunks.push({ ...range, state: await allocate((range.end - range.first) * replicaBytes) });
  return { ...shard, chunks, tables };
}

/** The engine takes the device over, and closes it. */
export async function openGpuTables(
  setup: PartitionSetup,
  given: TableShards,
  timer: PhaseTimer,
  opened?: Device,
): Promise<TableEngine> {
  const device = opened ?? (await Device.open(setup));
  const shards = new Map<number, OnDevice>();
  let pipeline: GPUComputePipeline;
  try {
    if (device.isSoftware) checkHostMemory(setup, cellCountIn(given) * 4);
    for (const [population, shard] of given) shards.set(population, await upload(device, shard));
    pipeline = await device.pipeline(renderTableWgsl());
  } catch (error) {
    device.close();
    throw error;
  }

  const queue = new Queue(device, timer);
  const locate = (population: number, replica: number): [GPUBuffer, offsetBytes: number] => {
    const { chunks, cellCount } = inShard(shards, population);
    const { first, state } = chunks[chunks.findIndex(({ end }) => replica < end)];
    return [state, (replica - first) * cellCount * 4];
  };
  return {
    device: `tables, ${device.description}`,
    async run(population, kernel, turns, values, resultCount) {
      const { firstId, replicas, cellCount, schedules, chunks, tables } = inShard(shards, population);
      const { levels } = schedules[kernel];
      const dispatches: Dispatch[] = [];
      for (const { step, givenOffset, resultOffset } of turns) {
        for (const { first, end, state } of chunks) {
          for (let level = 1; level < levels.length; level++) {
            const launch = [
              levels[level - 1],
              firstId + first,
              step,
              givenOffset,
              resultOffset + first,
              replicas,
              cellCount,
            ];
            const workgroups = levels[level] - levels[level - 1];
            dispatches.push({
              pipeline,
              state,
              table: tables[kernel],
              launch,
              workgroups,
              rows: end - first,
            });
          }
        }
      }
      if (dispatches.length === 0) return new Float32Array(0);
      return new Float32Array(await queue.dispatch(dispatches, resultCount * 4, values), 0, resultCount);
    },
    async read(population, replica) {
      const { columnCount } = inShard(shards, population);
      return new Float32Array(
        await queue.read(...locate(population, replica), Math.max(1, columnCount) * 4),
        0,
        columnCount,
      );
    },
    write: (population, replica, columns) =>
      device.write(...locate(population, replica), new Float32Array(columns)),
    close: () => device.close(),
  };
}
