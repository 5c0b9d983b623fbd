// The buffers of chunks. A driver takes longer to make or free one than a kernel takes to fill it, so they are reused.
import { CapacityError } from '../../../base/errors.js';
import { formatBytes } from '../../../base/words.js';
import type { Device, DeviceBuffer } from '../../../devices/gpu/device.js';
import { checkBufferSize, largestChunkBytes } from '../../../devices/gpu/limits.js';

const LEAST_BYTES = 2 ** 12;
/** How many buffers are kept of each size below a full chunk's. */
const MOST_SMALL_SPARES = 2;

export class BufferPool {
  /** By size, which is a power of two. */
  readonly #spares = new Map<number, DeviceBuffer[]>();
  #usedBytes = 0;

  constructor(
    private readonly device: Device,
    /** A card says only when it is full. A software driver takes the host's memory, and would never say. */
    private readonly mostBytes: number,
  ) {}

  /** Throws if so many more bytes are sure not to fit. */
  expect(bytes: number): void {
    if (this.#usedBytes + bytes <= this.mostBytes) return;
    const [needed, most] = [this.#usedBytes + bytes, this.mostBytes].map(formatBytes);
    throw new CapacityError(`they need ${needed}, and it may use ${most} of the host's memory`);
  }

  async #createOrMakeRoom(size: number): Promise<DeviceBuffer> {
    try {
      return await this.device.allocate(size);
    } catch (error) {
      const spares = [...this.#spares.values()].flat();
      if (!(error instanceof CapacityError) || spares.length === 0) throw error;
      this.#spares.clear();
      for (const buffer of spares) this.device.free(buffer);
      await this.device.idle();
      return this.device.allocate(size);
    }
  }

  /** The buffer is not cleared. */
  async take(bytes: number): Promise<DeviceBuffer> {
    checkBufferSize(this.device, bytes, 'a few neighbours need');
    let size = LEAST_BYTES;
    while (size < bytes) size *= 2;
    size = Math.max(bytes, Math.min(size, largestChunkBytes(this.device)));
    this.expect(size);
    const buffer = this.#spares.get(size)?.pop() ?? (await this.#createOrMakeRoom(size));
    this.#usedBytes += size;
    return buffer;
  }

  giveBack(buffer: DeviceBuffer): void {
    const [{ size }, fullBytes] = [buffer, largestChunkBytes(this.device)];
    const spares = this.#spares.get(size) ?? [];
    this.#usedBytes -= size;
    if (size > fullBytes || (size < fullBytes && spares.length >= MOST_SMALL_SPARES))
      return this.device.free(buffer);
    this.#spares.set(size, [...spares, buffer]);
  }
}
