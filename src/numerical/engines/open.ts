// The backends by name. Each is loaded only when it is wanted: a missing driver must not break a CPU run.
import type { OpenActivePartition } from '../../active/engines/engine.js';
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { BackendName } from '../../devices/backends.js';
import type { OpenPartition, PartitionSetup } from './engine.js';
import { runsFromTables } from './tables/needed.js';
import type { TableEngine, TableShards } from './tables/shard.js';

export interface GpuSearch {
  /** Its kind is the model of the card, and its driver. GPUs round alike where that is the same. */
  readonly gpu?: { readonly kind: string; readonly isSoftware: boolean; readonly hasTimestamps: boolean };
  readonly whyNoGpu?: string;
}

export interface Backends {
  readonly open: Record<BackendName, OpenPartition>;
  readonly openActive: Record<BackendName, OpenActivePartition>;
  readonly findGpu: () => Promise<GpuSearch>;
}

const withTables =
  (
    backend: BackendName,
    openCompiled: OpenPartition,
    openEngine: (setup: PartitionSetup, shards: TableShards, timer: PhaseTimer) => Promise<TableEngine>,
  ): OpenPartition =>
  async (setup, timer) => {
    const isTabled = setup.plan.populations.map((population) => runsFromTables(population, backend));
    if (!isTabled.includes(true)) return openCompiled(setup, timer);
    const [{ openMixed }, { openTablePartition }] = await Promise.all([
      import('./mixed.js'),
      import('./tables/table-engine.js'),
    ]);
    return openMixed(
      setup,
      isTabled,
      (part) => openCompiled(part, timer),
      (part) => openTablePartition(part, (shards) => openEngine(part, shards, timer)),
    );
  };

export const backends: Backends = {
  open: {
    gpu: withTables(
      'gpu',
      async (setup, timer) => (await import('./gpu/gpu-engine.js')).openGpuPartition(setup, timer),
      async (setup, shards, timer) =>
        (await import('./gpu/gpu-tables.js')).openGpuTables(setup, shards, timer),
    ),
    cpu: withTables(
      'cpu',
      async (setup) => (await import('./cpu/cpu-engine.js')).openCpuPartition(setup),
      async (setup, shards) => (await import('./cpu/cpu-tables.js')).openCpuTables(setup, shards),
    ),
    reference: async (setup) => new (await import('./reference-engine.js')).ReferencePartition(setup),
  },
  openActive: {
    gpu: async (setup, timer) =>
      (await import('../../active/engines/gpu/machine.js')).openGpuMembranes(setup, timer),
    cpu: async (setup) => (await import('../../active/engines/cpu/machine.js')).openCpuMembranes(setup),
    reference: async (setup) =>
      new (await import('../../active/engines/reference-engine.js')).ReferenceMembranes(setup),
  },
  async findGpu() {
    const { findAdapter, kindOfAdapter, TIMESTAMPS } = await import('../../devices/gpu/webgpu/adapter.js');
    const { adapter, whyNone } = await findAdapter();
    if (!adapter) return { whyNoGpu: whyNone };
    return {
      gpu: {
        kind: kindOfAdapter(adapter),
        isSoftware: adapter.info.isFallbackAdapter,
        hasTimestamps: adapter.features.has(TIMESTAMPS),
      },
    };
  },
};
