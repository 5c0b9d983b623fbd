// A WebGPU device whose every failure is an exception. Left alone, a failed buffer reads as zeros.
import { CapacityError, messageOf, NoDeviceError, RunError } from '../../../base/errors.js';
import { TIMEOUTS } from '../../../base/timing/timeouts.js';
import type { PartitionSetup } from '../../../numerical/engines/engine.js';
import { describeAdapter, findAdapter, TIMESTAMPS } from './adapter.js';

/** Some drivers refuse a buffer of just the size that they state as their limit. */
const LARGEST_CHUNK_BYTES = 2 ** 30;

const SCOPES: readonly GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];

export class Device {
  readonly gpu: GPUDevice;
  readonly description: string;
  readonly isSoftware: boolean;
  readonly maxBindingBytes: number;
  readonly #maxWorkgroups: number;
  /** Every shader has the same bindings: its launch, the state, given values, results and a table. */
  readonly bindings: GPUBindGroupLayout;
  readonly #hangMs: number;
  #lostBecause: string | undefined;

  private constructor(adapter: GPUAdapter, gpu: GPUDevice, hangMs: number) {
    this.#hangMs = hangMs;
    this.gpu = gpu;
    this.description = describeAdapter(adapter);
    this.isSoftware = adapter.info.isFallbackAdapter;
    const { limits } = gpu;
    this.maxBindingBytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
    this.#maxWorkgroups = limits.maxComputeWorkgroupsPerDimension;
    const buffers: GPUBufferBindingLayout[] = [
      { type: 'uniform', hasDynamicOffset: true },
      { type: 'storage' },
      { type: 'read-only-storage' },
      { type: 'storage' },
      { type: 'read-only-storage' },
    ];
    this.bindings = gpu.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer })),
    });
    void gpu.lost.then(({ message }) => (this.#lostBecause = message));
  }

  static async open({
    hangMs = TIMEOUTS.hangMs,
    timesKernels,
  }: Partial<Pick<PartitionSetup, 'hangMs' | 'timesKernels'>> = {}): Promise<Device> {
    const { adapter, whyNone } = await findAdapter();
    if (!adapter) throw new NoDeviceError(whyNone);
    const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
    const requiredFeatures = timesKernels && adapter.features.has(TIMESTAMPS) ? [TIMESTAMPS] : [];
    return new Device(
      adapter,
      await adapter.requestDevice({
        requiredFeatures,
        requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
      }),
      hangMs,
    );
  }

  get largestChunkBytes(): number {
    return Math.min(this.maxBindingBytes, LARGEST_CHUNK_BYTES);
  }

  /** How many items of a size one buffer holds, and one dispatch covers. */
  mostInChunk(itemBytes: number): number {
    return Math.min(Math.floor(this.largestChunkBytes / itemBytes), this.#maxWorkgroups);
  }

  /** Watches the calls that `work` makes before it first waits, and then waits for it. */
  async checked<T>(work: () => T | Promise<T>): Promise<T> {
    for (const scope of SCOPES) this.gpu.pushErrorScope(scope);
    const working = new Promise<T>((resolve) => resolve(work()));
    const scopes = Promise.all(SCOPES.map(() => this.gpu.popErrorScope()));

    let timer: NodeJS.Timeout | undefined;
    const [outcome, errors] = await new Promise<
      [PromiseSettledResult<T>, PromiseSettledResult<(GPUError | null)[]>]
    >((resolve, reject) => {
      const giveUp = (): void => reject(new RunError(`the GPU gave no answer in ${this.#hangMs / 1000} s`));
      timer = setTimeout(giveUp, this.#hangMs);
      void Promise.allSettled([working, scopes]).then(resolve);
    }).finally(() => clearTimeout(timer));

    const error =
      errors.status === 'fulfilled'
        ? errors.value.find((each) => each !== null)
        : new Error(messageOf(errors.reason));
    if (error instanceof GPUOutOfMemoryError) throw new CapacityError(`${this.description} is out of memory`);
    if (this.#lostBecause !== undefined)
      throw new RunError(`the GPU was lost: ${firstLine(this.#lostBecause)}`);
    if (error) throw new RunError(`the GPU reported an error: ${firstLine(error.message)}`);
    if (outcome.status === 'rejected')
      throw new RunError(`the GPU failed: ${firstLine(messageOf(outcome.reason))}`);
    return outcome.value;
  }

  pipeline(code: string): Promise<GPUComputePipeline> {
    return this.checked(() =>
      this.gpu.createComputePipelineAsync({
        layout: this.gpu.createPipelineLayout({ bindGroupLayouts: [this.bindings] }),
        compute: { module: this.gpu.createShaderModule({ code }), entryPoint: 'main' },
      }),
    );
  }

  /** Waits until the data has arrived, so that no more than one piece is on its way. */
  write(
    buffer: GPUBuffer,
    offsetBytes: number,
    data: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>,
  ): Promise<void> {
    return this.checked(() => {
      this.gpu.queue.writeBuffer(buffer, offsetBytes, data);
      return this.gpu.queue.onSubmittedWorkDone();
    });
  }

  close(): void {
    this.gpu.destroy();
  }
}

const firstLine = (message: string): string => message.trim().split('\n')[0];
