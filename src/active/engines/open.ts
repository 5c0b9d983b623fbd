// The engine of each backend. Each is loaded only when it is wanted: a missing driver must not break a CPU run.
import type { BackendName } from '../../devices/backends.js';
import type { OpenActivePartition } from './engine.js';

export const ACTIVE_ENGINES: Readonly<Record<BackendName, OpenActivePartition>> = {
  gpu: async (setup, timer) => (await import('./gpu/machine.js')).openGpuMembranes(setup, timer),
  cpu: async (setup) => (await import('./cpu/machine.js')).openCpuMembranes(setup),
  reference: async (setup) => new (await import('./reference-engine.js')).ReferenceMembranes(setup),
};
