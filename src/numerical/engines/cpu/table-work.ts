// What one thread does with one batch of a schedule, for one replica.
import type { Work } from '../../../devices/threads/team.js';
import { instantiate } from '../../../devices/wasm/memory.js';
import type { KernelName } from '../../compiler/plan.js';

/** A memory with a shard's tables and some of its replicas. All but the counts are addresses. */
export interface TableMemory {
  readonly memory: WebAssembly.Memory;
  /** For each thread. */
  readonly registers: readonly number[];
  readonly given: number;
  readonly tables: Record<KernelName, number>;
  readonly firstId: number;
  readonly replicas: number;
  /** Each replica has its outputs, and then its cells. */
  readonly state: number;
  readonly outputBytes: number;
  readonly replicaBytes: number;
}

export interface TableSetup {
  readonly module: WebAssembly.Module;
  readonly memories: readonly TableMemory[];
}

/** Each item is a replica with one of the batches or, if `isWhole`, with all of them in order. */
export interface TableOrder {
  readonly memory: number;
  readonly kernel: KernelName;
  readonly step: number;
  readonly firstBatch: number;
  readonly endBatch: number;
  readonly isWhole: boolean;
}

type RunBatch = (
  table: number,
  batch: number,
  registers: number,
  cells: number,
  outputs: number,
  given: number,
  id: number,
  step: number,
) => void;

export function tableWork({ module, memories }: TableSetup, thread: number): Work<TableOrder> {
  const interpreters = memories.map(({ memory }) => instantiate(module, memory).batch as RunBatch);
  return ({ memory, kernel, step, firstBatch, endBatch, isWhole }) => {
    const { registers, given, tables, firstId, state, outputBytes, replicaBytes } = memories[memory];
    const run = (batch: number, replica: number): void => {
      const home = state + replica * replicaBytes;
      interpreters[memory](
        tables[kernel],
        batch,
        registers[thread],
        home + outputBytes,
        home,
        given,
        firstId + replica,
        step,
      );
    };
    const batchCount = endBatch - firstBatch;
    if (!isWhole) return (item) => run(firstBatch + (item % batchCount), Math.floor(item / batchCount));
    return (replica) => {
      for (let batch = firstBatch; batch < endBatch; batch++) run(batch, replica);
    };
  };
}
