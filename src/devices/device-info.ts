// What a device tells of itself.
import type { Precision } from '../kernel/precision.js';

export const NO_ADAPTER = 'no GPU adapter was found';

/** Of the devices that round every operation as IEEE 754 says. Checkpoints hold this word. */
export const EXACT_ROUNDING = 'cpu';

export const describeRounding = (rounding: string): string =>
  rounding === EXACT_ROUNDING ? 'cpu or CUDA' : rounding;

export const GPU_APIS = ['cuda', 'webgpu'] as const;

export type GpuApi = (typeof GPU_APIS)[number];

export interface DeviceInfo {
  readonly description: string;
  readonly gpuApi?: GpuApi;
  /** Tells it from the other cards of its host. Left out, it is the one that the API takes by default. */
  readonly card?: string;
  readonly precisions: readonly Precision[];
  /** How many times faster a GPU is in f32 than in f64. */
  readonly doubleSlowdown?: number;
  /** Devices give the same bits where this is the same. */
  readonly rounding: string;
  /** It is a GPU's driver that runs on the CPU. */
  readonly isSoftware: boolean;
  /** It can time its own kernels. */
  readonly hasTimestamps: boolean;
}

export interface DeviceSearch {
  readonly device?: DeviceInfo;
  /** Beside a device: why the better API was passed over. */
  readonly whyNone?: string;
}
