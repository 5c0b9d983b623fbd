// Submits a batch of dispatches and reads their results back: one trip to the device, however many there are.
import type { Phase, PhaseTimer } from '../../../base/timing/phases.js';
import type { Batch, Dispatch } from '../device.js';
import type { Guard } from './guard.js';
import { KernelClock } from './kernel-clock.js';
import type { Pipeline } from './pipelines.js';

/** The room for one launch. Dynamic offsets must be multiples of this. */
const LAUNCH_BYTES = 256;

const launchOffsetOf = ({ given }: Batch, index: number): number =>
  (Math.ceil((given?.byteLength ?? 0) / LAUNCH_BYTES) + index) * LAUNCH_BYTES;

/** Reading a word back is also how the end of the work is known. */
const resultBytesOf = ({ resultBytes }: Batch): number => Math.max(4, resultBytes);

/** Launches and given values do not count: they are written to a buffer, and are no part of the commands. */
const encodesAlike = (a: Batch, b: Batch): boolean =>
  launchOffsetOf(a, 0) === launchOffsetOf(b, 0) &&
  a.resultBytes === b.resultBytes &&
  a.zeroedBytes === b.zeroedBytes &&
  a.dispatches.length === b.dispatches.length &&
  a.dispatches.every(({ kernel, buffers, workgroups, rows }, index) => {
    const other = b.dispatches[index];
    return (
      kernel === other.kernel &&
      workgroups === other.workgroups &&
      rows === other.rows &&
      (kernel as Pipeline).bindings.every(({ name }) => buffers[name] === other.buffers[name])
    );
  });

/** `inputs` holds the given values and then the launches, so that one write serves both. */
type Role = 'inputs' | 'results' | Readback;

/** They take turns, so that one is read in place, and unmapped while the device works on the next batch. */
type Readback = 'even' | 'odd';

const OTHER = { even: 'odd', odd: 'even' } as const;

/** Bind groups, found by their layout and then by each of their buffers. A freed buffer takes its groups along. */
interface GroupCache {
  group?: GPUBindGroup;
  readonly next: WeakMap<object, GroupCache>;
}

function descend(cache: GroupCache, key: object): GroupCache {
  let found = cache.next.get(key);
  if (!found) cache.next.set(key, (found = { next: new WeakMap() }));
  return found;
}

export class Queue {
  readonly #clock: KernelClock | undefined;
  readonly #buffers: Partial<Record<Role, GPUBuffer>> = {};
  #groups: GroupCache = { next: new WeakMap() };
  #prepared: { readonly batch: Batch; readonly commands: GPUCommandBuffer } | undefined;
  #readback: Readback = 'even';
  #mapped: GPUBuffer | undefined;
  #inputs = new Uint32Array(0);

  constructor(
    private readonly gpu: GPUDevice,
    private readonly guard: Guard,
    private readonly maxBufferBytes: number,
  ) {
    this.#clock = KernelClock.on(gpu);
  }

  run(batch: Batch, timer: PhaseTimer): Promise<ArrayBuffer> {
    const commands = (): GPUCommandBuffer => {
      this.#writeInputs(batch);
      this.#buffer('results', Math.max(resultBytesOf(batch), batch.capacityBytes ?? 0));
      const prepared = this.#prepared;
      return prepared && encodesAlike(prepared.batch, batch)
        ? prepared.commands
        : this.#encode(batch, this.#readback);
    };
    const next = batch.repeats ? batch : undefined;
    const received = this.#roundTrip(commands, this.#readbackBytesOf(batch), timer, 'compute', next);
    return this.#clock?.correct(timer, received) ?? received;
  }

  read(
    source: GPUBuffer | 'results',
    offsetBytes: number,
    bytes: number,
    timer: PhaseTimer,
  ): Promise<ArrayBuffer> {
    const commands = (): GPUCommandBuffer => {
      const encoder = this.gpu.createCommandEncoder();
      const buffer = source === 'results' ? this.#buffer(source) : source;
      encoder.copyBufferToBuffer(buffer, offsetBytes, this.#buffer(this.#readback, bytes), 0, bytes);
      return encoder.finish();
    };
    return this.#roundTrip(commands, bytes, timer, 'transfer');
  }

  #readbackBytesOf(batch: Batch): number {
    return this.#clock?.bytesWith(resultBytesOf(batch)) ?? resultBytesOf(batch);
  }

  #writeInputs(batch: Batch): void {
    const { given, dispatches } = batch;
    const length = launchOffsetOf(batch, dispatches.length) / 4;
    const words = (this.#inputs =
      this.#inputs.length === length ? this.#inputs.fill(0) : new Uint32Array(length));
    if (given) words.set(new Uint32Array(given.buffer, given.byteOffset, given.byteLength / 4));
    dispatches.forEach(({ launch }, index) => words.set(launch, launchOffsetOf(batch, index) / 4));
    this.gpu.queue.writeBuffer(this.#buffer('inputs', words.byteLength), 0, words);
  }

  #encode(batch: Batch, into: Readback): GPUCommandBuffer {
    const [results, readback] = [this.#buffer('results'), this.#buffer(into, this.#readbackBytesOf(batch))];
    const encoder = this.gpu.createCommandEncoder();
    if (batch.zeroedBytes) encoder.clearBuffer(results, 0, batch.zeroedBytes);
    const pass = encoder.beginComputePass(this.#clock?.pass);
    batch.dispatches.forEach(({ kernel, buffers, workgroups, rows = 1 }, index) => {
      const pipeline = kernel as Pipeline;
      pass.setPipeline(pipeline.compiled);
      pass.setBindGroup(
        0,
        this.#bindGroup(pipeline, buffers),
        pipeline.hasLaunch ? [launchOffsetOf(batch, index)] : [],
      );
      pass.dispatchWorkgroups(workgroups, rows);
    });
    pass.end();
    encoder.copyBufferToBuffer(results, 0, readback, 0, resultBytesOf(batch));
    this.#clock?.copyAfter(resultBytesOf(batch), encoder, readback);
    return encoder.finish();
  }

  /** `phase` is that of the wait for the device, and of what follows. `next` is encoded during the wait. */
  async #roundTrip(
    commands: () => GPUCommandBuffer,
    bytes: number,
    timer: PhaseTimer,
    phase: Phase,
    next?: Batch,
  ): Promise<ArrayBuffer> {
    timer.enter('transfer');
    await this.guard(() => {
      this.gpu.queue.submit([commands()]);
      timer.enter(phase);
      const mapping = this.#buffer(this.#readback).mapAsync(GPUMapMode.READ, 0, bytes);
      this.#mapped?.unmap();
      this.#prepared = next && { batch: next, commands: this.#encode(next, OTHER[this.#readback]) };
      return mapping;
    });

    timer.enter('transfer');
    this.#mapped = this.#buffer(this.#readback);
    this.#readback = OTHER[this.#readback];
    const received = this.#mapped.getMappedRange(0, bytes);
    timer.enter(phase);
    return received;
  }

  /** Buffers grow, by doubling, and never shrink. */
  #buffer(role: Role, leastBytes = 0): GPUBuffer {
    const current = this.#buffers[role];
    if (current && current.size >= leastBytes) return current;
    current?.destroy();
    this.#groups = { next: new WeakMap() };
    this.#prepared = undefined;
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const usage = { inputs: UNIFORM | STORAGE, results: STORAGE | COPY_SRC, even: MAP_READ, odd: MAP_READ }[
      role
    ];
    const size = Math.max(leastBytes, Math.min(this.maxBufferBytes, 2 * (current?.size ?? LAUNCH_BYTES)));
    return (this.#buffers[role] = this.gpu.createBuffer({ size, usage: usage | COPY_DST }));
  }

  #bindGroup({ layout, bindings }: Pipeline, buffers: Dispatch['buffers']): GPUBindGroup {
    let cache = descend(this.#groups, layout);
    for (const { name } of bindings) if (name in buffers) cache = descend(cache, buffers[name]);
    return (cache.group ??= this.gpu.createBindGroup({
      layout,
      entries: bindings.map(({ binding, name }) => ({ binding, resource: this.#resource(name, buffers) })),
    }));
  }

  #resource(name: string, buffers: Dispatch['buffers']): GPUBufferBinding {
    if (name in buffers) return { buffer: buffers[name] as GPUBuffer };
    if (name === 'launch') return { buffer: this.#buffer('inputs'), size: LAUNCH_BYTES };
    if (name === 'given') return { buffer: this.#buffer('inputs') };
    if (name === 'results') return { buffer: this.#buffer('results') };
    throw new Error(`a dispatch lacks the buffer "${name}"`);
  }
}
