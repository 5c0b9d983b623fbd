// The buffers of chunks. A driver takes longer to make or free one than a kernel takes to fill it, so they are reused.
import { CapacityError } from '../../../base/errors.js';
import { formatBytes } from '../../../base/words.js';
import type { Device } from '../../../devices/gpu/webgpu/device.js';

const LEAST_BYTES = 2 ** 12;
/** Of each size below a full chunk's. */
const MOST_SMALL_SPARES = 2;

export class BufferPool {
  /** By size, which is a power of two. */
  readonly #spares = new Map<number, GPUBuffer[]>();
  #usedBytes = 0;

  constructor(
    private readonly device: Device,
    /** A card says only when it is full. A software driver takes the host's memory, and would never say. */
    private readonly mostBytes: number,
  ) {}

  /** Refuses so many more, if it knows that they will not fit. */
  expect(bytes: number): void {
    if (this.#usedBytes + bytes <= this.mostBytes) return;
    const [needed, most] = [this.#usedBytes + bytes, this.mostBytes].map(formatBytes);
    throw new CapacityError(`they need ${needed}, and it may use ${most} of the host's memory`);
  }

  #create(size: number): Promise<GPUBuffer> {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.device.checked(() => this.device.gpu.createBuffer({ size, usage }));
  }

  async #createOrMakeRoom(size: number): Promise<GPUBuffer> {
    try {
      return await this.#create(size);
    } catch (error) {
      const spares = [...this.#spares.values()].flat();
      if (!(error instanceof CapacityError) || spares.length === 0) throw error;
      this.#spares.clear();
      for (const buffer of spares) buffer.destroy();
      // The driver frees them once it sees that no work uses them.
      await this.device.checked(() => this.device.gpu.queue.onSubmittedWorkDone());
      return this.#create(size);
    }
  }

  /** Its contents are left over. */
  async take(bytes: number): Promise<GPUBuffer> {
    const { maxBindingBytes, largestChunkBytes } = this.device;
    if (bytes > maxBindingBytes) {
      const [needed, most] = [bytes, maxBindingBytes].map(formatBytes);
      throw new CapacityError(`a few neighbours need ${needed}, and a buffer of the GPU holds ${most}`);
    }
    let size = LEAST_BYTES;
    while (size < bytes) size *= 2;
    size = Math.max(bytes, Math.min(size, largestChunkBytes));
    this.expect(size);
    const buffer = this.#spares.get(size)?.pop() ?? (await this.#createOrMakeRoom(size));
    this.#usedBytes += size;
    return buffer;
  }

  giveBack(buffer: GPUBuffer): void {
    const [{ size }, { largestChunkBytes }] = [buffer, this.device];
    const spares = this.#spares.get(size) ?? [];
    this.#usedBytes -= size;
    if (size > largestChunkBytes || (size < largestChunkBytes && spares.length >= MOST_SMALL_SPARES))
      return buffer.destroy();
    this.#spares.set(size, [...spares, buffer]);
  }
}
