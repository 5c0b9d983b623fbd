// The backends that a user can name, and what the device behind each can do.
import type { Precision } from '../kernel/precision.js';

export const BACKEND_NAMES = ['gpu', 'cpu', 'reference'] as const;

export type BackendName = (typeof BACKEND_NAMES)[number];

export const NO_ADAPTER = 'no GPU adapter was found';

/** Of the devices that round every operation as IEEE 754 says. Checkpoints hold this word. */
export const EXACT_ROUNDING = 'cpu';

export interface DeviceInfo {
  /** Devices give the same bits where this is the same. */
  readonly rounding: string;
  /** It is a GPU's driver that runs on the CPU. */
  readonly isSoftware: boolean;
  /** It can time its own kernels. */
  readonly hasTimestamps: boolean;
}

export interface DeviceSearch {
  readonly device?: DeviceInfo;
  readonly whyNone?: string;
}

export interface Backend {
  readonly precisions: readonly Precision[];
  /** What an agent occupies: a card, as many threads as it is given, or one. */
  readonly runsOn: 'card' | 'threads' | 'one thread';
  /** On this host. */
  readonly findDevice: () => Promise<DeviceSearch>;
}

const onHost = (runsOn: Backend['runsOn']): Backend => ({
  precisions: ['f64', 'f32'],
  runsOn,
  findDevice: () =>
    Promise.resolve({ device: { rounding: EXACT_ROUNDING, isSoftware: false, hasTimestamps: false } }),
});

export const BACKENDS: Readonly<Record<BackendName, Backend>> = {
  gpu: {
    precisions: ['f32'],
    runsOn: 'card',
    // It is loaded late, since a missing driver must not break a run on the CPU.
    findDevice: async () => (await import('./gpu/registry.js')).findGpu(),
  },
  cpu: onHost('threads'),
  reference: onHost('one thread'),
};
