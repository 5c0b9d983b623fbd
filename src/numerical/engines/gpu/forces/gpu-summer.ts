// The walks of a force on a GPU, and the sums of its waves.
import { CapacityError } from '../../../../base/errors.js';
import type { PhaseTimer } from '../../../../base/timing/phases.js';
import type { Device, DeviceBuffer } from '../../../../devices/gpu/device.js';
import { realBytesOf, type FloatArray } from '../../../../kernel/precision.js';
import type { Summer } from '../../../forces/engine.js';
import { WAVE } from '../../../forces/ewald.js';
import type { Method } from '../../../forces/method.js';
import { BODY_WIDTH, LINK, type Bodies, type Strictness, type Tree } from '../../../forces/tree.js';
import type { PartitionSetup } from '../../engine.js';
import { CrowdQueue } from '../crowd-queue.js';
import { LOOPS_WERE_CUT, WORD_BYTES } from '../view-layout.js';
import { BUFFER_NAMES, ForceBuffers, loosened, type BufferName } from './force-buffers.js';
import { compileSummer, type SummerProgram } from './force-kernels.js';
import { WARP } from './force-wgsl.js';

/** Of the shaders that have a long loop in each thread. */
export const FEW_THREADS = 64;

/** Desktop drivers end a dispatch that runs for seconds. So the threads of one are fitted to take about this long. */
const DISPATCH = { ms: 200, leastThreads: 2 ** 14, mostGrowth: 4 };

export interface GpuPlace {
  readonly gpu: Device;
  readonly timer: PhaseTimer;
  readonly setup: PartitionSetup;
  readonly method: Method;
}

/** Where a walk finds its targets, and where it puts their pulls. Without `results`, those are the batch's. */
interface Walk {
  readonly loose: BufferName;
  readonly count: number;
  readonly order?: number;
  readonly results?: DeviceBuffer;
  readonly result: number;
  readonly stride: number;
}

export class GpuSummer<Program extends SummerProgram = SummerProgram> implements Summer {
  protected readonly queue: CrowdQueue;
  protected readonly buffers: ForceBuffers;
  protected readonly realBytes: number;
  /** Of this agent's own branches. */
  protected own = { nodeCount: 0, bodyCount: 0 };
  #sums: FloatArray = new Float32Array(0);
  #threads = DISPATCH.leastThreads;
  #root = 0;
  #waveCount = 0;

  constructor(
    private readonly place: GpuPlace,
    protected readonly program: Program,
  ) {
    this.queue = new CrowdQueue(place.gpu, place.timer);
    this.buffers = new ForceBuffers(place.gpu, place.setup, this.queue, program.copy);
    this.realBytes = realBytesOf(place.method.precision);
  }

  /** A shader must be given all the buffers that it declares. */
  async allocate(): Promise<void> {
    for (const name of BUFFER_NAMES) await this.buffers.reserve(name, WORD_BYTES);
  }

  protected realsOf(numbers: ArrayLike<number>): FloatArray {
    if (numbers instanceof this.place.method.Reals) return numbers;
    const reals = new this.place.method.Reals(numbers.length);
    reals.set(numbers);
    return reals;
  }

  /** Gives the real of `results` at which so many will begin. They are copied to `into`. */
  protected takeReals(into: FloatArray): number {
    const words = new Uint32Array(into.buffer, 0, into.byteLength / WORD_BYTES);
    return (this.queue.take(words.length, (taken) => words.set(taken)) * WORD_BYTES) / this.realBytes;
  }

  async graft({ nodes, links, bodies }: Tree, root: number): Promise<void> {
    const [{ buffers, realBytes }, { nodeCount, bodyCount }] = [this, this.own];
    await buffers.write('nodes', nodeCount * this.place.method.stride * realBytes, this.realsOf(nodes));
    await buffers.write('links', nodeCount * LINK.width * WORD_BYTES, links);
    await buffers.write('bodies', bodyCount * BODY_WIDTH * realBytes, this.realsOf(bodies.values));
    await buffers.write('ids', bodyCount * WORD_BYTES, bodies.ids);
    this.#root = root;
  }

  setWaves(waves: Float64Array): Promise<void> {
    this.#waveCount = waves.length / WAVE.width;
    return this.buffers.write('waves', 0, this.realsOf(waves));
  }

  async transform(spans: Uint32Array, firstWave: number, endWave: number): Promise<FloatArray> {
    const [{ queue }, kernel, length] = [this, this.program.transform, spans.length * (endWave - firstWave)];
    if (this.#sums.length < length) this.#sums = new this.place.method.Reals(length);
    const sums = this.#sums.subarray(0, length);
    const launch = [length / 2, queue.give(spans), firstWave, endWave - firstWave, this.takeReals(sums)];
    if (kernel) queue.addOver(length / 2, FEW_THREADS, { kernel, buffers: { ...this.buffers.all }, launch });
    await queue.flush();
    return sums;
  }

  /** Targets that are probed each have a warp, since they lie far apart. */
  protected async walk(
    { loose, count, order = 0, results, result, stride }: Walk,
    strictness: readonly Strictness[],
    isProbe = false,
  ): Promise<void> {
    const [{ gpu, timer }, { all }] = [this.place, this.buffers];
    const levels = strictness
      .flat()
      .flatMap((each) => [...new Uint32Array(this.realsOf([each]).buffer), 0].slice(0, 2));
    const dispatch = {
      kernel: this.program.walk,
      buffers: { ...all, loose: all[loose], ...(results && { results }) },
      launch: [
        count,
        order,
        this.#root,
        this.#waveCount,
        result,
        stride,
        isProbe ? strictness.length : 0,
        ...levels,
      ],
    };
    for (let first = 0, total = count * (isProbe ? WARP : 1); first < total;) {
      const [end, startMs] = [Math.min(total, first + this.#threads), performance.now()];
      this.queue.addOver(end, FEW_THREADS, dispatch, first);
      await this.queue.flush();
      const fitting =
        (end - first) * Math.min(DISPATCH.mostGrowth, DISPATCH.ms / (performance.now() - startMs));
      if (fitting < end - first || fitting > this.#threads)
        this.#threads = Math.max(DISPATCH.leastThreads, FEW_THREADS * Math.floor(fitting / FEW_THREADS));
      first = end;
    }
    if (
      gpu.isSoftware &&
      new Uint32Array(await gpu.read(all.index, LOOPS_WERE_CUT * WORD_BYTES, WORD_BYTES, timer))[0] > 0
    )
      throw new CapacityError(
        'a force has more terms than a software driver can go through; the cpu backend has no such limit',
      );
  }

  /** `parts` are [part][target]. */
  protected pullsOf(parts: FloatArray): FloatArray {
    const [pulls, count] = [new this.place.method.Reals(parts.length), parts.length / BODY_WIDTH];
    for (let part = 0; part < BODY_WIDTH; part++)
      for (let target = 0; target < count; target++)
        pulls[BODY_WIDTH * target + part] = parts[part * count + target];
    return pulls;
  }

  async probe(targets: Bodies, strictness: readonly Strictness[]): Promise<FloatArray> {
    const [{ method }, { length: count }] = [this.place, targets.ids];
    const parts = new method.Reals(BODY_WIDTH * count * strictness.length);
    if (count === 0) return parts;
    await this.buffers.write(
      'probes',
      0,
      loosened({ ...targets, values: this.realsOf(targets.values) }, method),
    );
    await this.walk(
      { loose: 'probes', count, result: this.takeReals(parts), stride: count * strictness.length },
      strictness,
      true,
    );
    return this.pullsOf(parts);
  }

  close(): void {
    for (const buffer of Object.values(this.buffers.all)) this.place.gpu.free(buffer);
  }
}

export async function openGpuSummer(place: GpuPlace): Promise<Summer> {
  const summer = new GpuSummer(place, await compileSummer(place.gpu, place.method));
  await summer.allocate();
  return summer;
}
