// Submits a batch of dispatches and reads their results back: one trip to the device, however many there are.
import { CapacityError } from '../../../base/errors.js';
import type { Phase, PhaseTimer } from '../../../base/timing/phases.js';
import { formatBytes } from '../../../base/words.js';
import type { Device } from './device.js';
import { KernelClock } from './kernel-clock.js';

/** Dynamic offsets are multiples of this. */
const LAUNCH_STRIDE_BYTES = 256;
const LAUNCH_BYTES = 32;

export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly state: GPUBuffer;
  readonly table?: GPUBuffer;
  /** The shader's `Launch`. What is left out is 0. */
  readonly launch: readonly number[];
  readonly workgroups: number;
  /** Of workgroups. The default is 1. */
  readonly rows?: number;
}

/** All that a command buffer depends on. Launches and given values are not in it: they are written to a buffer. */
interface Batch {
  readonly dispatches: readonly Dispatch[];
  readonly launchOffsetBytes: number;
  readonly resultBytes: number;
}

const encodesAlike = (a: Batch, b: Batch): boolean =>
  a.launchOffsetBytes === b.launchOffsetBytes &&
  a.resultBytes === b.resultBytes &&
  a.dispatches.length === b.dispatches.length &&
  a.dispatches.every(({ pipeline, state, table, workgroups, rows }, index) => {
    const other = b.dispatches[index];
    return (
      pipeline === other.pipeline &&
      state === other.state &&
      table === other.table &&
      workgroups === other.workgroups &&
      rows === other.rows
    );
  });

/** `down` holds the given values and then the launches, so that one write serves both. */
type Role = 'down' | 'results' | Readback;

/** They take turns, so that one is read in place, and unmapped while the device works on the next batch. */
type Readback = 'even' | 'odd';

const OTHER = { even: 'odd', odd: 'even' } as const;

export class Queue {
  readonly #device: Device;
  readonly #timer: PhaseTimer;
  readonly #kernelClock: KernelClock | undefined;
  readonly #buffers: Partial<Record<Role, GPUBuffer>> = {};
  readonly #bindGroups = new Map<GPUBuffer, Map<GPUBuffer | undefined, GPUBindGroup>>();
  #prepared: { readonly batch: Batch; readonly commands: GPUCommandBuffer } | undefined;
  #readback: Readback = 'even';
  #mapped: GPUBuffer | undefined;
  #words = new Uint32Array(0);

  constructor(device: Device, timer: PhaseTimer) {
    this.#device = device;
    this.#timer = timer;
    this.#kernelClock = KernelClock.on(device.gpu);
  }

  /** Gives the first `resultBytes` of the results, which last until the next call. */
  dispatch(
    dispatches: readonly Dispatch[],
    resultBytes: number,
    given: ArrayLike<number> = [],
  ): Promise<ArrayBuffer> {
    const { gpu, maxBindingBytes } = this.#device;
    if (resultBytes > maxBindingBytes) {
      const limit = formatBytes(maxBindingBytes);
      throw new CapacityError(
        `one step's sums take ${formatBytes(resultBytes)}, and a buffer of the GPU holds ${limit}`,
      );
    }
    const launchOffsetBytes = Math.ceil((given.length * 4) / LAUNCH_STRIDE_BYTES) * LAUNCH_STRIDE_BYTES;
    // Reading a word back is also how the end of the work is known.
    const batch = { dispatches, launchOffsetBytes, resultBytes: Math.max(4, resultBytes) };

    const received = this.#roundTrip(
      this.#kernelClock?.bytesWith(batch.resultBytes) ?? batch.resultBytes,
      'compute',
      () => {
        const length = (launchOffsetBytes + dispatches.length * LAUNCH_STRIDE_BYTES) / 4;
        const words = (this.#words =
          this.#words.length === length ? this.#words.fill(0) : new Uint32Array(length));
        new Float32Array(words.buffer).set(given);
        dispatches.forEach(({ launch }, index) =>
          words.set(launch, (launchOffsetBytes + index * LAUNCH_STRIDE_BYTES) / 4),
        );
        gpu.queue.writeBuffer(this.#buffer('down', words.byteLength), 0, words);
        const prepared = this.#prepared;
        gpu.queue.submit([
          prepared && encodesAlike(prepared.batch, batch)
            ? prepared.commands
            : this.#encode(batch, this.#readback),
        ]);
      },
      () => {
        // The next round is most likely the same again, and encoding it is free while the device works.
        this.#prepared = { batch, commands: this.#encode(batch, OTHER[this.#readback]) };
      },
    );
    return this.#kernelClock?.correct(this.#timer, received) ?? received;
  }

  read(buffer: GPUBuffer, offsetBytes: number, bytes: number): Promise<ArrayBuffer> {
    const { gpu } = this.#device;
    return this.#roundTrip(bytes, 'transfer', () => {
      this.#prepared = undefined;
      const encoder = gpu.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, offsetBytes, this.#buffer(this.#readback, bytes), 0, bytes);
      gpu.queue.submit([encoder.finish()]);
    });
  }

  #encode({ dispatches, launchOffsetBytes, resultBytes }: Batch, into: Readback): GPUCommandBuffer {
    const [results, readback] = [
      this.#buffer('results', resultBytes),
      this.#buffer(into, this.#kernelClock?.bytesWith(resultBytes) ?? resultBytes),
    ];
    const encoder = this.#device.gpu.createCommandEncoder();
    const pass = encoder.beginComputePass(this.#kernelClock?.pass);
    dispatches.forEach((dispatch, index) => {
      pass.setPipeline(dispatch.pipeline);
      pass.setBindGroup(0, this.#bindGroup(dispatch), [launchOffsetBytes + index * LAUNCH_STRIDE_BYTES]);
      pass.dispatchWorkgroups(dispatch.workgroups, dispatch.rows ?? 1);
    });
    pass.end();
    encoder.copyBufferToBuffer(results, 0, readback, 0, resultBytes);
    this.#kernelClock?.copyAfter(resultBytes, encoder, readback);
    return encoder.finish();
  }

  /** `phase` is that of the wait for the device, and of what follows. */
  async #roundTrip(
    bytes: number,
    phase: Phase,
    submit: () => void,
    meanwhile?: () => void,
  ): Promise<ArrayBuffer> {
    this.#timer.enter('transfer');
    await this.#device.checked(() => {
      submit();
      this.#timer.enter(phase);
      const mapping = this.#buffer(this.#readback).mapAsync(GPUMapMode.READ, 0, bytes);
      this.#mapped?.unmap();
      meanwhile?.();
      return mapping;
    });

    this.#timer.enter('transfer');
    this.#mapped = this.#buffer(this.#readback);
    this.#readback = OTHER[this.#readback];
    const received = this.#mapped.getMappedRange(0, bytes);
    this.#timer.enter(phase);
    return received;
  }

  /** Buffers grow, by doubling, and never shrink. */
  #buffer(role: Role, leastBytes = 0): GPUBuffer {
    const current = this.#buffers[role];
    if (current && current.size >= leastBytes) return current;
    current?.destroy();
    this.#bindGroups.clear();
    this.#prepared = undefined;
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const usage = {
      down: UNIFORM | STORAGE | COPY_DST,
      results: STORAGE | COPY_SRC,
      even: MAP_READ | COPY_DST,
      odd: MAP_READ | COPY_DST,
    }[role];
    const doubled = Math.min(this.#device.maxBindingBytes, 2 * (current?.size ?? LAUNCH_STRIDE_BYTES));
    return (this.#buffers[role] = this.#device.gpu.createBuffer({
      size: Math.max(leastBytes, doubled),
      usage,
    }));
  }

  #bindGroup({ state, table }: Dispatch): GPUBindGroup {
    const byTable = this.#bindGroups.get(state) ?? new Map<GPUBuffer | undefined, GPUBindGroup>();
    const known = byTable.get(table);
    if (known) return known;
    const resources = [
      { buffer: this.#buffer('down'), size: LAUNCH_BYTES },
      { buffer: state },
      { buffer: this.#buffer('down') },
      { buffer: this.#buffer('results') },
      { buffer: table ?? this.#buffer('down') },
    ];
    const group = this.#device.gpu.createBindGroup({
      layout: this.#device.bindings,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    this.#bindGroups.set(state, byTable.set(table, group));
    return group;
  }
}
