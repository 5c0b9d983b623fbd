// The gpu engine for active membranes: a buffer for each chunk.
import { Device } from '../../backends/gpu/device.js';
import { usableBytes } from '../../backends/host.js';
import { CapacityError } from '../../model/errors.js';
import { formatBytes } from '../../report/format.js';
import type { PhaseTimer } from '../../timing/phases.js';
import type { Job, JobResult, Machine, Tuning } from '../flat/machine.js';
import { openFlat } from '../flat/open.js';
import type { ActivePartition, ActiveSetup } from '../partition.js';
import { Jobs } from './jobs.js';
import { LANES, TILE } from './shader.js';

const FEW_MEMBRANES = 1024;

class GpuMachine implements Machine<GPUBuffer> {
  readonly lanes = LANES;
  readonly tile = TILE;
  readonly mostInChunk: number;
  readonly description: string;
  #heldBytes = 0;

  constructor(
    private readonly device: Device,
    private readonly jobs: Jobs,
    /** A card says only when it is full. A software driver takes the host's memory, and would never say. */
    private readonly mostBytes: number,
    readonly tuning: Tuning,
  ) {
    this.description = device.description;
    this.mostInChunk = TILE * device.mostInChunk(1);
  }

  expect(words: number): void {
    const bytes = this.#heldBytes + 4 * words;
    if (bytes <= this.mostBytes) return;
    throw new CapacityError(
      `they need ${formatBytes(bytes)}, and it may use ${formatBytes(this.mostBytes)} of the host's memory`,
    );
  }

  async allocate(words: number): Promise<GPUBuffer> {
    const [{ device }, size] = [this, 4 * words];
    if (size > device.maxBindingBytes) {
      const [needed, most] = [size, device.maxBindingBytes].map(formatBytes);
      throw new CapacityError(`a few neighbours need ${needed}, and a buffer of the GPU holds ${most}`);
    }
    this.expect(words);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = await device.checked(() => device.gpu.createBuffer({ size, usage }));
    this.#heldBytes += size;
    return buffer;
  }

  free(buffer: GPUBuffer): void {
    this.#heldBytes -= buffer.size;
    buffer.destroy();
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
        device.isSoftware ? usableBytes(setup) : Infinity,
        { chunkWords, batchWords: chunkWords, fewMembranes: FEW_MEMBRANES, ...tuning },
      );
    } catch (error) {
      device.close();
      throw error;
    }
  });
}
