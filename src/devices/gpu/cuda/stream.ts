// Launches a batch of kernels and reads their results back: one trip to the card, however many there are.
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Batch, DeviceBuffer, DeviceKernel, Dispatch } from '../device.js';
import { STREAM, type Context } from './context.js';
import { given, koffi, type Driver } from './driver.js';
import type { PtxKernel } from './ptx/translate.js';

export interface CudaBuffer extends DeviceBuffer {
  readonly address: bigint;
}

export interface CudaKernel extends DeviceKernel, Omit<PtxKernel, 'ptx'> {
  readonly handle: bigint;
}

/** A buffer on the card, and its twin in host memory that the card can copy to by itself. */
interface Staged extends CudaBuffer {
  readonly host: bigint;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** To grow takes milliseconds. */
const LEAST_BYTES = 2 ** 20;
/** Up to here kernels write their results straight to the host, which saves a copy and its delay. */
const MOST_DIRECT_BYTES = 2 ** 18;
/** Room for a kernel's addresses and the words of its launch. */
const ARGUMENT_BYTES = 512;

export class Stream {
  readonly #staged: { given?: Staged; results?: Staged } = {};
  readonly #arguments = new ArrayBuffer(ARGUMENT_BYTES);
  readonly #addresses = new BigUint64Array(this.#arguments);
  readonly #words = new Uint32Array(this.#arguments);
  readonly #parameters = BigUint64Array.of(koffi().address(this.#addresses));
  #received = new Uint8Array(0);
  /** Before and after the kernels, where the card is to time them. */
  readonly #events: readonly bigint[];

  constructor(
    private readonly context: Context,
    timesKernels: boolean,
  ) {
    this.#events = context.use((driver) =>
      timesKernels ? [0, 1].map(() => given(driver.cuEventCreate, 0)) : [],
    );
  }

  get results(): CudaBuffer | undefined {
    return this.#staged.results;
  }

  async run(batch: Batch, timer: PhaseTimer): Promise<ArrayBuffer> {
    const { context } = this;
    timer.enter('transfer');
    const { bytes } = context.use((driver) => this.#submit(driver, batch));
    timer.enter('compute');
    const beforeMs = timer.totalMs('compute');
    await context.idle(!batch.isAhead);
    timer.enter('transfer');
    // A copy, since that memory is gone once the buffer grows or the device is closed.
    if (this.#received.length < batch.resultBytes)
      this.#received = new Uint8Array(8 * Math.ceil(batch.resultBytes / 4));
    this.#received.set(bytes.subarray(0, batch.resultBytes));
    timer.enter('compute');
    if (this.#events.length > 0) {
      const kernelMs = new Float32Array(1);
      context.use((driver) => driver.cuEventElapsedTime(kernelMs, ...this.#events));
      timer.shift(Math.max(0, timer.totalMs('compute') - beforeMs - kernelMs[0]), 'compute', 'transfer');
    }
    return this.#received.buffer;
  }

  #submit(
    driver: Driver,
    { dispatches, given: values, resultBytes, capacityBytes = 0, zeroedBytes }: Batch,
  ): Staged {
    const inputs = this.#stage(driver, 'given', values?.byteLength ?? 0);
    const results = this.#stage(driver, 'results', Math.max(resultBytes, capacityBytes));
    if (values?.byteLength) {
      inputs.bytes.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
      driver.cuMemcpyHtoDAsync_v2(inputs.address, inputs.host, values.byteLength, STREAM);
    }
    if (zeroedBytes) driver.cuMemsetD8Async(results.address, 0, zeroedBytes, STREAM);
    // Results that begin as 0 are counted up by atomics, which are slow across the bus.
    const isDirect = !zeroedBytes && Math.max(resultBytes, capacityBytes) <= MOST_DIRECT_BYTES;
    const target = isDirect ? results.host : results.address;
    const [before, after] = this.#events;
    if (before) driver.cuEventRecord(before, STREAM);
    for (const dispatch of dispatches)
      if (dispatch.workgroups > 0) this.#launch(driver, dispatch, inputs.address, target);
    if (after) driver.cuEventRecord(after, STREAM);
    if (!isDirect && resultBytes > 0)
      driver.cuMemcpyDtoHAsync_v2(results.host, results.address, resultBytes, STREAM);
    return results;
  }

  #launch(driver: Driver, dispatch: Dispatch, inputs: bigint, results: bigint): void {
    const { handle, threads, buffers, launchWords } = dispatch.kernel as CudaKernel;
    buffers.forEach((name, rank) => {
      const own = dispatch.buffers[name] as CudaBuffer | undefined;
      const address = own?.address ?? (name === 'given' ? inputs : name === 'results' ? results : undefined);
      if (address === undefined) throw new Error(`a dispatch lacks the buffer "${name}"`);
      this.#addresses[rank] = address;
    });
    const first = 2 * buffers.length;
    this.#words.fill(0, first, first + launchWords).set(dispatch.launch, first);
    driver.cuLaunchKernel(
      handle,
      dispatch.workgroups,
      dispatch.rows ?? 1,
      1,
      threads,
      1,
      1,
      0,
      STREAM,
      this.#parameters,
      null,
    );
  }

  /** Buffers grow, by doubling, and never shrink. */
  #stage(driver: Driver, role: 'given' | 'results', leastBytes: number): Staged {
    const current = this.#staged[role];
    if (current && current.size >= leastBytes) return current;
    this.#free(driver, role);
    const size = Math.max(leastBytes, LEAST_BYTES, 2 * (current?.size ?? 0));
    const address = given(driver.cuMemAlloc_v2, size);
    try {
      const host = given(driver.cuMemAllocHost_v2, size);
      return (this.#staged[role] = { size, address, host, bytes: new Uint8Array(koffi().view(host, size)) });
    } catch (error) {
      driver.cuMemFree_v2(address);
      throw error;
    }
  }

  #free(driver: Driver, role: 'given' | 'results'): void {
    const staged = this.#staged[role];
    this.#staged[role] = undefined;
    if (!staged) return;
    driver.cuMemFree_v2(staged.address);
    driver.cuMemFreeHost(staged.host);
  }

  close(driver: Driver): void {
    for (const role of ['given', 'results'] as const) this.#free(driver, role);
    for (const event of this.#events) driver.cuEventDestroy_v2(event);
  }
}
