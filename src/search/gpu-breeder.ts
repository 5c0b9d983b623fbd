// Breeds on a GPU, and leaves the candidates' values there for their runs.
import { concatenated } from '../base/collections.js';
import { readShader } from '../base/package.js';
import type { PhaseTimer } from '../base/timing/phases.js';
import type { Device, DeviceBuffer, DeviceKernel } from '../devices/gpu/device.js';
import { checkBufferSize } from '../devices/gpu/limits.js';
import { upload } from '../devices/gpu/upload.js';
import { renderLibrary, type Numerics } from '../devices/gpu/wgsl.js';
import { FLOAT_ARRAYS, realBytesOf } from '../kernel/precision.js';
import {
  decoded,
  mutationWordOf,
  TOURNAMENT_SIZE,
  type GeneticBreeder,
  type Genetics,
  type Scores,
} from './genetics.js';

/** As shaders/search/breed.wgsl has them. */
const THREADS = 256;
const LANES = 32;

const WORD_BYTES = Uint32Array.BYTES_PER_ELEMENT;

type Buffers = Record<'genes' | 'values' | 'parents' | 'children' | 'settings' | 'couples', DeviceBuffer>;

export class GpuBreeder implements GeneticBreeder {
  #generation = 0;

  private constructor(
    private readonly device: Device,
    private readonly genetics: Genetics,
    private readonly kernels: readonly DeviceKernel[],
    private buffers: Buffers,
    private readonly timer: PhaseTimer,
  ) {}

  /** Only an exact device finds the values in a range that the host does. */
  static async open(
    device: Device,
    genetics: Genetics,
    numerics: Numerics,
    timer: PhaseTimer,
  ): Promise<GpuBreeder> {
    const [{ genes, size }, { precision }] = [genetics, numerics];
    const settingBytes = size * genes.length * realBytesOf(precision);
    checkBufferSize(device, settingBytes, 'the candidates take');
    let first = 0;
    const table = genes.flatMap(({ isRange, values: { length } }) => [
      isRange ? 0 : length,
      (first += length) - length,
    ]);
    const buffers = {
      genes: await upload(device, Uint32Array.from(table)),
      values: await upload(
        device,
        new FLOAT_ARRAYS[precision](
          concatenated(
            Float64Array,
            genes.map(({ values }) => values),
          ),
        ),
      ),
      parents: await device.allocate(size * genes.length * WORD_BYTES),
      children: await device.allocate(size * genes.length * WORD_BYTES),
      settings: await device.allocate(settingBytes),
      couples: await device.allocate(4 * size * WORD_BYTES),
    };
    const source = [renderLibrary(numerics), ...['common/mix', 'search/breed'].map(readShader)].join('\n');
    const kernels = await device.compile(source, ['pair', 'bear']);
    return new GpuBreeder(device, genetics, kernels, buffers, timer);
  }

  /** [candidate][gene] */
  get settings(): DeviceBuffer {
    return this.buffers.settings;
  }

  async breed(scores?: Scores): Promise<void> {
    const [{ genetics, device }, [pair, bear]] = [this, this.kernels];
    const { genes, size, key } = genetics;
    const buffers = (this.buffers = {
      ...this.buffers,
      parents: this.buffers.children,
      children: this.buffers.parents,
    });
    const { costs = new Float64Array(size), failures } = scores ?? {};
    const given = failures
      ? concatenated(Uint32Array, [new Uint32Array(costs.buffer, costs.byteOffset, 2 * size), failures])
      : costs;
    const elite = scores?.best ?? 0;
    const launch = [
      size,
      genes.length,
      ...key,
      this.#generation++,
      elite,
      mutationWordOf(genetics),
      TOURNAMENT_SIZE,
      Number(failures !== undefined),
    ];
    const workgroups = Math.ceil((size * LANES) / THREADS);
    const rows = Math.ceil(workgroups / device.maxWorkgroups);
    const dispatches = [
      { kernel: pair, buffers, launch, workgroups: Math.ceil(size / THREADS) },
      { kernel: bear, buffers, launch, workgroups: Math.ceil(workgroups / rows), rows },
    ];
    await device.run({ dispatches, given, resultBytes: 0 }, this.timer);
  }

  async wordsOf(first: number, count: number): Promise<Uint32Array> {
    const bytes = this.genetics.genes.length * WORD_BYTES;
    const words = await this.device.read(this.buffers.children, first * bytes, count * bytes, this.timer);
    return new Uint32Array(words.slice(0, count * bytes));
  }

  async valuesOf(first: number, count: number): Promise<Float64Array> {
    return decoded(this.genetics, await this.wordsOf(first, count));
  }
}
