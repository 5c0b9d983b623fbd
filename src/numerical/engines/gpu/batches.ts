// What compiled kernels and tables share on a GPU: taking a device, and batches of reals in the plan's precision.
import { checkHostMemory } from '../../../base/host/host.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { EXACT_ROUNDING } from '../../../devices/device-info.js';
import type { Device, Dispatch } from '../../../devices/gpu/device.js';
import { checkBufferSize } from '../../../devices/gpu/limits.js';
import { openGpu } from '../../../devices/gpu/registry.js';
import type { Numerics } from '../../../devices/gpu/wgsl.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray, type Precision } from '../../../kernel/precision.js';
import type { PartitionSetup } from '../engine.js';

export const numericsOf = (
  { rounding, isSoftware, hasSubgroups }: Device,
  precision: Precision,
): Numerics => ({
  precision,
  isExact: rounding === EXACT_ROUNDING,
  cutsLoops: isSoftware,
  hasSubgroups,
});

/** Loads a state of so many bytes onto a device, which is closed if that fails. */
export async function loadOnDevice<Engine>(
  setup: PartitionSetup,
  bytes: number,
  opened: Device | undefined,
  load: (device: Device) => Promise<Engine>,
): Promise<Engine> {
  const device = opened ?? (await openGpu(setup));
  try {
    const { precision } = setup.plan;
    if (!device.precisions.includes(precision)) throw new Error(`${device.description} has no ${precision}`);
    // A software driver takes its buffers from the host, which promises more memory than it has.
    if (device.isSoftware) checkHostMemory(setup, bytes);
    return await load(device);
  } catch (error) {
    device.close();
    throw error;
  }
}

/** The results last until the next trip to the device. */
export async function runBatch(
  device: Device,
  timer: PhaseTimer,
  precision: Precision,
  dispatches: readonly Dispatch[],
  given: FloatArray,
  resultCount: number,
): Promise<FloatArray> {
  const [Reals, resultBytes] = [FLOAT_ARRAYS[precision], resultCount * realBytesOf(precision)];
  if (dispatches.length === 0) return new Reals(0);
  checkBufferSize(device, resultBytes, "one step's sums take");
  const batch = { dispatches, given: new Reals(given), resultBytes, repeats: true };
  return new Reals(await device.run(batch, timer), 0, resultCount);
}
