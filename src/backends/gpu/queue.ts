// Submits a batch of dispatches and reads their results back: one trip to the device, however many there are.
import { CapacityError } from '../../model/errors.js';
import { formatBytes } from '../../report/format.js';
import type { PhaseTimer } from '../../timing/phases.js';
import type { Device } from './device.js';

/** Dynamic offsets are multiples of this. */
const LAUNCH_STRIDE_BYTES = 256;
const LAUNCH_BYTES = 32;

export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly state: GPUBuffer;
  /** Takes the place of the given values. */
  readonly input?: GPUBuffer;
  /** The shader's `Launch`. What is left out is 0. */
  readonly launch: readonly number[];
  readonly workgroups: number;
}

type Role = 'launches' | 'given' | 'results' | 'readback';

export class Queue {
  readonly #device: Device;
  readonly #timer: PhaseTimer;
  readonly #buffers: Partial<Record<Role, GPUBuffer>> = {};
  readonly #bindGroups = new Map<GPUBuffer, GPUBindGroup>();
  #received = new Uint8Array(0);

  constructor(device: Device, timer: PhaseTimer) {
    this.#device = device;
    this.#timer = timer;
  }

  /** Gives the first `resultBytes` of the results, which last until the next call. */
  dispatch(
    dispatches: readonly Dispatch[],
    resultBytes: number,
    given = new Float32Array(0),
  ): Promise<ArrayBuffer> {
    const { gpu, maxBindingBytes } = this.#device;
    if (resultBytes > maxBindingBytes) {
      const limit = formatBytes(maxBindingBytes);
      throw new CapacityError(
        `one step's sums take ${formatBytes(resultBytes)}, and a buffer of the GPU holds ${limit}`,
      );
    }
    return this.#roundTrip(resultBytes, (encoder) => {
      const words = new Uint32Array((dispatches.length * LAUNCH_STRIDE_BYTES) / 4);
      dispatches.forEach(({ launch }, index) => words.set(launch, (index * LAUNCH_STRIDE_BYTES) / 4));
      gpu.queue.writeBuffer(this.#buffer('launches', words.byteLength), 0, words);
      if (given.length > 0) gpu.queue.writeBuffer(this.#buffer('given', given.byteLength), 0, given);
      const results = this.#buffer('results', resultBytes);

      const pass = encoder.beginComputePass();
      dispatches.forEach((dispatch, index) => {
        pass.setPipeline(dispatch.pipeline);
        pass.setBindGroup(0, this.#bindGroup(dispatch), [index * LAUNCH_STRIDE_BYTES]);
        pass.dispatchWorkgroups(dispatch.workgroups);
      });
      pass.end();
      return [results, 0];
    });
  }

  read(buffer: GPUBuffer, offsetBytes: number, bytes: number): Promise<ArrayBuffer> {
    return this.#roundTrip(bytes, () => [buffer, offsetBytes]);
  }

  async #roundTrip(
    wantedBytes: number,
    encode: (encoder: GPUCommandEncoder) => [GPUBuffer, number],
  ): Promise<ArrayBuffer> {
    const { gpu } = this.#device;
    // Reading a word back is also how the end of the work is known.
    const bytes = Math.max(4, wantedBytes);
    this.#timer.enter('transfer');
    await this.#device.checked(() => {
      const encoder = gpu.createCommandEncoder();
      const [source, offsetBytes] = encode(encoder);
      const readback = this.#buffer('readback', bytes);
      encoder.copyBufferToBuffer(source, offsetBytes, readback, 0, bytes);
      gpu.queue.submit([encoder.finish()]);
      this.#timer.enter('compute');
      return readback.mapAsync(GPUMapMode.READ, 0, bytes);
    });

    this.#timer.enter('transfer');
    const readback = this.#buffer('readback', bytes);
    if (this.#received.length < bytes) this.#received = new Uint8Array(readback.size);
    this.#received.set(new Uint8Array(readback.getMappedRange(0, bytes)));
    readback.unmap();
    this.#timer.enter('compute');
    return this.#received.buffer;
  }

  /** Buffers grow, by doubling, and never shrink. */
  #buffer(role: Role, leastBytes = 0): GPUBuffer {
    const current = this.#buffers[role];
    if (current && current.size >= leastBytes) return current;
    current?.destroy();
    this.#bindGroups.clear();
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const usage = {
      launches: UNIFORM | COPY_DST,
      given: STORAGE | COPY_DST,
      results: STORAGE | COPY_SRC,
      readback: MAP_READ | COPY_DST,
    }[role];
    const doubled = Math.min(this.#device.maxBindingBytes, 2 * (current?.size ?? LAUNCH_STRIDE_BYTES));
    return (this.#buffers[role] = this.#device.gpu.createBuffer({
      size: Math.max(leastBytes, doubled),
      usage,
    }));
  }

  #bindGroup({ state, input }: Dispatch): GPUBindGroup {
    // An input belongs to one chunk, so either buffer names the group.
    const key = input ?? state;
    const known = this.#bindGroups.get(key);
    if (known) return known;
    const resources = [
      { buffer: this.#buffer('launches'), size: LAUNCH_BYTES },
      { buffer: state },
      { buffer: input ?? this.#buffer('given') },
      { buffer: this.#buffer('results') },
    ];
    const group = this.#device.gpu.createBindGroup({
      layout: this.#device.bindings,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    this.#bindGroups.set(key, group);
    return group;
  }
}
