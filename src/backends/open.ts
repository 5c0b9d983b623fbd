// The backends by name. Each is loaded only when it is wanted: a missing driver must not break a CPU run.
import type { BackendName, OpenPartition } from './partition.js';

export interface Backends {
  readonly open: Record<BackendName, OpenPartition>;
  /** A software driver does not count. */
  readonly hasHardwareGpu: () => Promise<boolean>;
}

export const backends: Backends = {
  open: {
    gpu: async (setup, timer) => (await import('./gpu/partition.js')).openGpuPartition(setup, timer),
    cpu: async (setup) => (await import('./cpu/partition.js')).openCpuPartition(setup),
    reference: async (setup) => new (await import('./reference/partition.js')).ReferencePartition(setup),
  },
  async hasHardwareGpu() {
    const { adapter } = await (await import('./gpu/adapter.js')).findAdapter();
    return adapter !== undefined && !adapter.info.isFallbackAdapter;
  },
};
