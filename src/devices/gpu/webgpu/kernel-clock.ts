// The GPU's own timestamps around a batch. Without them, the whole wait for the device counts as compute.
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { TIMESTAMPS } from './adapter.js';

const STAMPS_BYTES = 2 * BigUint64Array.BYTES_PER_ELEMENT;

export class KernelClock {
  readonly pass: GPUComputePassDescriptor;
  readonly #querySet: GPUQuerySet;
  readonly #resolved: GPUBuffer;

  private constructor(gpu: GPUDevice) {
    const querySet = (this.#querySet = gpu.createQuerySet({ type: 'timestamp', count: 2 }));
    this.#resolved = gpu.createBuffer({
      size: STAMPS_BYTES,
      usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
    });
    this.pass = { timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } };
  }

  static on(gpu: GPUDevice): KernelClock | undefined {
    return gpu.features.has(TIMESTAMPS) ? new KernelClock(gpu) : undefined;
  }

  /** The stamps come back behind the results. */
  bytesWith(resultBytes: number): number {
    return Math.ceil(resultBytes / 8) * 8 + STAMPS_BYTES;
  }

  copyAfter(resultBytes: number, encoder: GPUCommandEncoder, readback: GPUBuffer): void {
    encoder.resolveQuerySet(this.#querySet, 0, 2, this.#resolved, 0);
    encoder.copyBufferToBuffer(
      this.#resolved,
      0,
      readback,
      this.bytesWith(resultBytes) - STAMPS_BYTES,
      STAMPS_BYTES,
    );
  }

  /** For a trip that was just submitted. What the kernels did not take of the wait was transfer. */
  async correct(timer: PhaseTimer, trip: Promise<ArrayBuffer>): Promise<ArrayBuffer> {
    const before = timer.totalMs('compute');
    const received = await trip;
    const [begin, end] = new BigUint64Array(received, received.byteLength - STAMPS_BYTES);
    const [waitedMs, kernelMs] = [timer.totalMs('compute') - before, Number(end - begin) / 1e6];
    // A card may reset its counter.
    if (end >= begin) timer.shift(Math.max(0, waitedMs - kernelMs), 'compute', 'transfer');
    return received;
  }
}
