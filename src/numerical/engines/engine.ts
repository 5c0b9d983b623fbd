// What a backend does: it holds one agent's blocks of every population, and runs kernels on them.
import type { HostShare } from '../../base/host/host.js';
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { DeviceOptions } from '../../devices/gpu/device.js';
import { realBytesOf, type FloatArray } from '../../kernel/precision.js';
import { realsPerReplica, type AgentPlan, type KernelName } from '../compiler/plan.js';
import type { Run } from '../neighbours/id-runs.js';
import type { HeldLinks } from '../neighbours/links/lists.js';
import { replicasIn, type BlockRange } from './blocks.js';

/**
 * Software Vulkan drivers end a shader's loops after 65,535 turns without a word.
 * No launch comes near that, on any backend.
 */
export const MAX_LAUNCH_STEPS = 4096;

export interface Launch {
  readonly population: number;
  /** A kernel, or the reading of the traced replicas. */
  readonly task: KernelName | 'trace';
  readonly firstStep: number;
  /** 1 for all but `step`. */
  readonly steps: number;
  /** Where the given values of its first step start. */
  readonly givenOffset: number;
}

export interface PartitionSetup extends HostShare, DeviceOptions {
  readonly plan: AgentPlan;
  /** One for each population. Any may be empty, and is then never launched, summarized or read. */
  readonly ranges: readonly BlockRange[];
  readonly links?: HeldLinks;
  /** Only a partition that has them holds roaming replicas. By population: the sites that those may sense around its region. */
  readonly bands?: readonly (readonly Run[])[];
}

/** Consecutive columns. */
export interface Summarized {
  readonly firstColumn: number;
  readonly columnCount: number;
  readonly withHash: boolean;
}

export interface Partition {
  /** The hardware, in words. */
  readonly device: string;
  /**
   * Runs the launches in order. A kernel gives [step][output][block], reduced within each block, and a trace
   * gives [replica][column]. For a roaming population, Crowds says what they give. The arrays last until the next call.
   */
  run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]>;
  /** Gives [column][summary field][block], which also lasts until the next call. */
  summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array>;
  /** Gives the first columns, as [column][replica]. */
  read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray>;
  /** Likewise of chosen columns and replicas, at a cost that follows their number. The ids ascend. */
  gather(population: number, ids: Uint32Array, columns: Uint32Array): Promise<FloatArray>;
  /** Takes [column][replica], and leaves the other columns as they are. */
  write(population: number, range: BlockRange, columns: Uint32Array, values: FloatArray): Promise<void>;
  close(): void;
}

/** The partition tells the timer when it moves from `compute` to `transfer` and back. */
export type OpenPartition = (setup: PartitionSetup, timer: PhaseTimer) => Promise<Partition>;

/** Of its blocks. */
export function stateBytes({ plan, ranges }: PartitionSetup): number {
  const values = plan.populations.reduce(
    (sum, each, population) => sum + replicasIn(ranges[population], each.count) * realsPerReplica(each),
    0,
  );
  return values * realBytesOf(plan.precision);
}
