// The backends by name. Each is loaded only when it is wanted: a missing driver must not break a CPU run.
import type { OpenActivePartition } from '../active/partition.js';
import type { PhaseTimer } from '../timing/phases.js';
import type { BackendName, OpenPartition, PartitionSetup } from './partition.js';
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
      import('./tables/partition.js'),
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
      async (setup, timer) => (await import('./gpu/partition.js')).openGpuPartition(setup, timer),
      async (setup, shards, timer) =>
        (await import('./gpu/table-engine.js')).openGpuTables(setup, shards, timer),
    ),
    cpu: withTables(
      'cpu',
      async (setup) => (await import('./cpu/partition.js')).openCpuPartition(setup),
      async (setup, shards) => (await import('./cpu/table-engine.js')).openCpuTables(setup, shards),
    ),
    reference: async (setup) => new (await import('./reference/partition.js')).ReferencePartition(setup),
  },
  openActive: {
    gpu: async (setup, timer) => (await import('../active/gpu/machine.js')).openGpuMembranes(setup, timer),
    cpu: async (setup) => (await import('../active/cpu/machine.js')).openCpuMembranes(setup),
    reference: async (setup) => new (await import('../active/reference.js')).ReferenceMembranes(setup),
  },
  async findGpu() {
    const { findAdapter, kindOfAdapter, TIMESTAMPS } = await import('./gpu/adapter.js');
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
