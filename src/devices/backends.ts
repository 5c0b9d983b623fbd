// The backends that a user can name, and how each finds its device.
import { PRECISIONS } from '../kernel/precision.js';
import { EXACT_ROUNDING, type DeviceSearch, type GpuApi } from './device-info.js';

export const BACKEND_NAMES = ['gpu', 'cpu', 'reference'] as const;

export type BackendName = (typeof BACKEND_NAMES)[number];

export interface Backend {
  /** What an agent occupies: a card, as many threads as it is given, or one. */
  readonly runsOn: 'card' | 'threads' | 'one thread';
  /** On this host. */
  readonly findDevice: (gpuApi?: GpuApi) => Promise<DeviceSearch>;
}

const onHost = (runsOn: Backend['runsOn']): Backend => ({
  runsOn,
  findDevice: () =>
    Promise.resolve({
      device: {
        description: 'CPU',
        precisions: PRECISIONS,
        rounding: EXACT_ROUNDING,
        isSoftware: false,
        hasTimestamps: false,
      },
    }),
});

export const BACKENDS: Readonly<Record<BackendName, Backend>> = {
  gpu: {
    runsOn: 'card',
    // It is loaded late, since a missing driver must not break a run on the CPU.
    findDevice: async (gpuApi) => (await import('./gpu/registry.js')).findGpu(gpuApi),
  },
  cpu: onHost('threads'),
  reference: onHost('one thread'),
};
