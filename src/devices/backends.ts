// The backends that a user can name, and what the device behind each can do.
import type { Precision } from '../kernel/precision.js';
import { EXACT_ROUNDING, type DeviceSearch } from './device-info.js';

export const BACKEND_NAMES = ['gpu', 'cpu', 'reference'] as const;

export type BackendName = (typeof BACKEND_NAMES)[number];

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
