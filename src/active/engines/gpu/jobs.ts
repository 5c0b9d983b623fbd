// Submits a job's launches and reads its results back, in one trip to the device unless its tally is long.
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device } from '../../../devices/gpu/webgpu/device.js';
import { KernelClock } from '../../../devices/gpu/webgpu/kernel-clock.js';
import { KERNELS, type Job, type JobResult, type Kernel, type Launch } from '../flat/machine.js';
import type { RuleTable } from '../flat/rule-table.js';
import { shaderFor, systemWordsOf, TILE } from './shader.js';

/** Dynamic offsets are multiples of this. */
const LAUNCH_STRIDE_WORDS = 64;
const LAUNCH_BYTES = 80;
/** So many sums of a tally come back with the results. */
const FIRST_SUMS = 1024;

type Pipelines = Readonly<Record<Kernel | 'collect', GPUComputePipeline>>;

type Role = 'launches' | 'given' | 'results' | 'readback';

/** The start of the shader's `Launch`. */
function wordsOf({
  first,
  end,
  position,
  result,
  indices = 0,
  chunk,
  target = chunk,
}: Launch<GPUBuffer>): number[] {
  const shapes = [target, chunk].flatMap(({ capacity, isWide }) => [capacity, isWide ? 2 : 1]);
  return [first, end, position, result, indices, ...shapes];
}

export class Jobs {
  readonly #buffers: Partial<Record<Role, GPUBuffer>> = {};
  readonly #clock: KernelClock | undefined;
  /** By chunk, of the launches that have no other. */
  #bindGroups = new WeakMap<GPUBuffer, GPUBindGroup>();

  private constructor(
    private readonly device: Device,
    private readonly timer: PhaseTimer,
    private readonly layout: GPUBindGroupLayout,
    private readonly pipelines: Pipelines,
    private readonly fixed: {
      readonly table: GPUBuffer;
      readonly tally: GPUBuffer;
      readonly words: readonly number[];
    },
  ) {
    this.#clock = KernelClock.on(device.gpu);
  }

  static async open(device: Device, timer: PhaseTimer, rules: RuleTable, tallySize: number): Promise<Jobs> {
    const { gpu } = device;
    const types = [
      'uniform',
      'storage',
      ...Array<'read-only-storage'>(3).fill('read-only-storage'),
      'storage',
      'storage',
    ] as const;
    const layout = gpu.createBindGroupLayout({
      entries: types.map((type, binding) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer: { type, hasDynamicOffset: type === 'uniform' },
      })),
    });
    const pipelines = await device.checked(() => {
      const module = gpu.createShaderModule({ code: shaderFor(rules, device.isSoftware) });
      const pipelineLayout = gpu.createPipelineLayout({ bindGroupLayouts: [layout] });
      return Promise.all(
        [...KERNELS, 'collect'].map(async (name) => {
          const compute = { module, entryPoint: `run_${name}` };
          return [name, await gpu.createComputePipelineAsync({ layout: pipelineLayout, compute })] as const;
        }),
      );
    });
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    const [table, tally] = await device.checked(() =>
      [rules.words.byteLength, 8 * tallySize].map((size) => gpu.createBuffer({ size, usage })),
    );
    await device.write(table, 0, new Uint32Array(rules.words));
    return new Jobs(device, timer, layout, Object.fromEntries(pipelines) as Pipelines, {
      table,
      tally,
      words: systemWordsOf(rules),
    });
  }

  /** Buffers grow, by doubling, and never shrink. */
  #buffer(role: Role, leastWords = 0): GPUBuffer {
    const current = this.#buffers[role];
    if (current && current.size >= 4 * leastWords) return current;
    current?.destroy();
    this.#bindGroups = new WeakMap();
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const usage = { launches: UNIFORM, given: STORAGE, results: STORAGE | COPY_SRC, readback: MAP_READ }[
      role
    ];
    const size = Math.max(4 * leastWords, Math.min(this.device.maxBindingBytes, 2 * (current?.size ?? 256)));
    return (this.#buffers[role] = this.device.gpu.createBuffer({ size, usage: usage | COPY_DST }));
  }

  #bindGroup({ chunk, target }: Launch<GPUBuffer>): GPUBindGroup {
    const known = target ? undefined : this.#bindGroups.get(chunk.memory);
    if (known) return known;
    const { table, tally } = this.fixed;
    const own = target ? [target.memory, chunk.memory] : [chunk.memory, table];
    const storage = [...own, table, this.#buffer('given'), this.#buffer('results'), tally];
    const resources = [
      { buffer: this.#buffer('launches'), size: LAUNCH_BYTES },
      ...storage.map((buffer) => ({ buffer })),
    ];
    const group = this.device.gpu.createBindGroup({
      layout: this.layout,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    if (!target) this.#bindGroups.set(chunk.memory, group);
    return group;
  }

  #encode(
    { kernel, launches, given, resultWords, tallySize = 0 }: Job<GPUBuffer>,
    encoder: GPUCommandEncoder,
  ): void {
    const { queue } = this.device.gpu;
    const collecting = {
      chunk: launches[0].chunk,
      first: 0,
      end: tallySize,
      position: 0,
      result: resultWords,
    };
    const all = tallySize > 0 ? [...launches, collecting] : launches;
    const words = new Uint32Array(all.length * LAUNCH_STRIDE_WORDS);
    all.forEach((launch, rank) =>
      words.set(wordsOf(launch).concat(this.fixed.words), rank * LAUNCH_STRIDE_WORDS),
    );
    queue.writeBuffer(this.#buffer('launches', words.length), 0, words);
    queue.writeBuffer(this.#buffer('given', given.length), 0, given as Uint32Array<ArrayBuffer>);
    encoder.clearBuffer(this.#buffer('results', resultWords + 1 + 3 * tallySize), 0, 4 * (resultWords + 1));

    const pass = encoder.beginComputePass(this.#clock?.pass);
    all.forEach((launch, rank) => {
      pass.setPipeline(this.pipelines[launch === collecting ? 'collect' : kernel]);
      pass.setBindGroup(0, this.#bindGroup(launch), [4 * rank * LAUNCH_STRIDE_WORDS]);
      pass.dispatchWorkgroups(Math.ceil((launch.end - launch.first) / TILE));
    });
    pass.end();
  }

  /** `fill` encodes what ends in the readback buffer. */
  async #trip(
    bytes: number,
    phase: 'compute' | 'transfer',
    fill: (encoder: GPUCommandEncoder, readback: GPUBuffer) => void,
  ): Promise<ArrayBuffer> {
    const { device, timer } = this;
    timer.enter('transfer');
    await device.checked(() => {
      const [encoder, readback] = [device.gpu.createCommandEncoder(), this.#buffer('readback', bytes / 4)];
      fill(encoder, readback);
      device.gpu.queue.submit([encoder.finish()]);
      timer.enter(phase);
      return readback.mapAsync(GPUMapMode.READ, 0, bytes);
    });
    timer.enter('transfer');
    const received = this.#buffer('readback').getMappedRange(0, bytes).slice(0);
    this.#buffer('readback').unmap();
    timer.enter('compute');
    return received;
  }

  async read(buffer: GPUBuffer, first: number, end: number): Promise<Uint32Array> {
    const bytes = 4 * (end - first);
    const copy = (encoder: GPUCommandEncoder, readback: GPUBuffer): void =>
      encoder.copyBufferToBuffer(buffer, 4 * first, readback, 0, bytes);
    return new Uint32Array(await this.#trip(bytes, 'transfer', copy));
  }

  async run(job: Job<GPUBuffer>): Promise<JobResult> {
    const [{ resultWords, tallySize = 0 }, tally, clock] = [job, new Map<number, number>(), this.#clock];
    if (job.launches.length === 0) return { results: new Uint32Array(resultWords), tally };
    const bytes = 4 * (resultWords + 1 + 3 * Math.min(FIRST_SUMS, tallySize));
    const trip = this.#trip(clock?.bytesWith(bytes) ?? bytes, 'compute', (encoder, readback) => {
      this.#encode(job, encoder);
      encoder.copyBufferToBuffer(this.#buffer('results'), 0, readback, 0, bytes);
      clock?.copyAfter(bytes, encoder, readback);
    });
    const results = new Uint32Array(await (clock?.correct(this.timer, trip) ?? trip));

    const [first, end] = [resultWords + 1, resultWords + 1 + 3 * results[resultWords]];
    const sums =
      4 * end > bytes ? await this.read(this.#buffer('results'), first, end) : results.subarray(first, end);
    for (let at = 0; at < sums.length; at += 3) tally.set(sums[at], sums[at + 1] + sums[at + 2] * 2 ** 32);
    return { results, tally };
  }
}
