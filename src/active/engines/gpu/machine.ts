// The gpu engine for active membranes: a buffer for each chunk.
import { usableBytes } from '../../../base/host/host.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { Device } from '../../../devices/gpu/webgpu/device.js';
import type { ActivePartition, ActiveSetup } from '../engine.js';
import type { Job, JobResult, Machine, Tuning } from '../flat/machine.js';
import { openFlat } from '../flat/open.js';
import { BufferPool } from './buffer-pool.js';
import { Jobs } from './jobs.js';
import { LANES, TILE } from './shader.js';

const FEW_MEMBRANES = 1024;

class GpuMachine implements Machine<GPUBuffer> {
  readonly lanes = LANES;
  readonly tile = TILE;
  readonly mostInChunk: number;
  readonly description: string;

  constructor(
    private readonly device: Device,
    private readonly jobs: Jobs,
    private readonly buffers: BufferPool,
    readonly tuning: Tuning,
  ) {
    this.description = device.description;
    this.mostInChunk = TILE * device.mostInChunk(1);
  }

  expect(words: number): void {
    this.buffers.expect(4 * words);
  }

  allocate(words: number): Promise<GPUBuffer> {
    return this.buffers.take(4 * words);
  }

  free(buffer: GPUBuffer): void {
    this.buffers.giveBack(buffer);
  }

  write(buffer: GPUBuffer, words: Uint32Array<ArrayBuffer>): Promise<void> {
    return this.device.write(buffer, 0, words);
  }

  read(buffer: GPUBuffer, first: number, end: number): Promise<Uint32Array> {
    return this.jobs.read(buffer, first, end);
  }

  run(job: Job<GPUBuffer>): Promise<JobResult> {
    return this.jobs.run(job);
  }

  close(): void {
    this.device.close();
  }
}

export function openGpuMembranes(
  setup: ActiveSetup,
  timer: PhaseTimer,
  tuning: Partial<Tuning> = {},
): Promise<ActivePartition> {
  return openFlat(setup, async (table, tallySize) => {
    const device = await Device.open(setup);
    try {
      const chunkWords = device.largestChunkBytes / 4;
      return new GpuMachine(
        device,
        await Jobs.open(device, timer, table, tallySize),
        new BufferPool(device, device.isSoftware ? usableBytes(setup) : Infinity),
        { chunkWords, batchWords: chunkWords, fewMembranes: FEW_MEMBRANES, ...tuning },
      );
    } catch (error) {
      device.close();
      throw error;
    }
  });
}
