// Reads scattered values from a GPU's buffers, in one trip.
import { concatenated } from '../../../base/collections.js';
import { readShader } from '../../../base/package.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device, DeviceBuffer, DeviceKernel } from '../../../devices/gpu/device.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray, type Precision } from '../../../kernel/precision.js';
import { THREADS } from './view-layout.js';

export class Gatherer {
  #kernel: DeviceKernel | undefined;

  constructor(
    private readonly gpu: Device,
    private readonly precision: Precision,
    private readonly timer: PhaseTimer,
  ) {}

  /** Gives the values of one part after another. */
  async gather(parts: readonly { source: DeviceBuffer; indices: Uint32Array }[]): Promise<FloatArray> {
    const { gpu, precision } = this;
    const wgsl = (): string => `${readShader(`common/${precision}`)}\n${readShader('numerical/gather')}`;
    const kernel = (this.#kernel ??= (await gpu.compile(wgsl(), ['main']))[0]);
    let count = 0;
    const dispatches = parts.map(({ source, indices: { length } }) => ({
      kernel,
      buffers: { source },
      launch: [count, (count += length)],
      workgroups: Math.ceil(length / THREADS),
    }));
    const given = concatenated(
      Uint32Array,
      parts.map(({ indices }) => indices),
    );
    const received = await gpu.run(
      { dispatches, given, resultBytes: count * realBytesOf(precision) },
      this.timer,
    );
    return new FLOAT_ARRAYS[precision](received, 0, count).slice();
  }
}
