// What one thread does with one block: all of a round's launches, while the block is in its cache.
import { addTo } from '../../../base/collections.js';
import type { JobMemory } from '../../../devices/threads/job-memory.js';
import type { Work } from '../../../devices/threads/team.js';
import { instantiate } from '../../../devices/wasm/memory.js';
import type { Reduction } from '../../../kernel/kernel.js';
import { FLOAT_ARRAYS, realBytesOf } from '../../../kernel/precision.js';
import { byKernel, type AgentPlan, type KernelName } from '../../compiler/plan.js';
import { BLOCK_SIZE, blockCountIn, idsWithin, sizeOf, type BlockRange } from '../blocks.js';
import type { Launch, Summarized } from '../engine.js';
import { reduceBlock } from '../reduction.js';
import { summarizeBlock } from '../summary.js';
import { BlockStore, type Block } from './block-store.js';
import type { Layout } from './memories.js';
import { exportName, lanesOf, VECTOR_BYTES, type KernelFunction } from './vectors.js';

export interface BlockSetup {
  readonly plan: AgentPlan;
  readonly ranges: readonly BlockRange[];
  readonly module: WebAssembly.Module;
  readonly layout: Layout;
}

export interface PlacedLaunch extends Launch {
  readonly resultOffset: number;
}

/** The items are the blocks: of all populations for launches, and of the range for a summary. */
export type BlockOrder = { readonly launches: readonly (readonly PlacedLaunch[])[] } | SummaryOrder;

type SummaryOrder = { readonly population: number; readonly range: BlockRange; readonly wanted: Summarized };

const TILE_BYTES = 24 * 1024;

type Kernels = Partial<Record<KernelName, KernelFunction>>;

export class BlockWorker {
  readonly #plan: AgentPlan;
  readonly #ranges: readonly BlockRange[];
  /** For each item of a round its population, and for each population what makes an item a block's index. */
  readonly #populations: Uint32Array;
  readonly #blockOffsets: readonly number[];
  readonly store: BlockStore;
  readonly scratch: Layout['scratches'][number];
  /** For each memory. */
  readonly instances: readonly {
    kernels: Kernels[];
    exports: WebAssembly.Exports;
  }[];
  /** For each population, by block: the traced replicas, each with its rank among the partition's. */
  readonly #traced: readonly Map<number, { id: number; rank: number }[]>[];

  constructor({ plan, ranges, module, layout }: BlockSetup, thread: number) {
    this.#plan = plan;
    this.#ranges = ranges;
    this.#populations = new Uint32Array(blockCountIn(ranges));
    let items = 0;
    this.#blockOffsets = ranges.map((range, population) => {
      this.#populations.fill(population, items, (items += sizeOf(range)));
      return range.end - items;
    });
    this.store = new BlockStore(plan, layout);
    this.scratch = layout.scratches[thread];
    this.instances = layout.memories.map((memory) => {
      const exports = instantiate(module, memory);
      const kernels = plan.populations.map((_, population) =>
        byKernel((name) => exports[exportName(population, name)] as KernelFunction | undefined),
      );
      return { kernels, exports };
    });
    this.#traced = plan.populations.map(({ trace }, population) => {
      const byBlock = new Map<number, { id: number; rank: number }[]>();
      idsWithin(trace.replicas, ranges[population]).forEach((id, rank) =>
        addTo(byBlock, Math.floor(id / BLOCK_SIZE), { id, rank }),
      );
      return byBlock;
    });
  }

  /** `launches` are by population. */
  launch(launches: readonly (readonly PlacedLaunch[])[], item: number, memory: JobMemory): void {
    const population = this.#populations[item];
    const block = this.store.block(population, item + this.#blockOffsets[population]);
    for (const launch of launches[population]) {
      if (launch.task === 'trace') this.#trace(block, launch, memory.results);
      else this.#run(block, launch.task, launch, memory);
    }
  }

  #run(block: Block, name: KernelName, launch: PlacedLaunch, { given, results }: JobMemory): void {
    const { population, firstStep, steps, givenOffset } = launch;
    const kernel = this.instances[block.memory].kernels[population][name];
    if (!kernel) return;
    const { precision, populations } = this.#plan;
    const { outputs } = populations[population][name];
    const { givenCount } = this.#plan;
    const reals = this.store.reals[block.memory];
    const scratch = this.scratch;
    const realBytes = realBytesOf(precision);
    const lanes = lanesOf(precision);
    const vectors = Math.ceil(block.live / lanes);
    const range = this.#ranges[population];
    let resultAt = launch.resultOffset + block.index - range.first;

    // Sums need the whole block after each step. Without them, a part of it takes all its steps while in the L1 cache.
    const vectorBytes = block.columnCount * VECTOR_BYTES;
    const tile = outputs.length > 0 || steps === 1 ? vectors : Math.ceil(TILE_BYTES / vectorBytes);

    for (let done = 0; done < vectors; done += tile) {
      const at = block.address + done * vectorBytes;
      const id = block.index * BLOCK_SIZE + done * lanes;
      // A call for each step, since V8 moves to its optimised code only between calls.
      for (let turn = 0; turn < steps; turn++) {
        for (let slot = 0; slot < givenCount; slot++)
          reals[scratch.given / realBytes + slot] = given[givenOffset + turn * givenCount + slot];
        kernel(at, Math.min(tile, vectors - done), id, firstStep + turn, scratch.given, scratch.outputs);
        for (let output = 0; output < outputs.length; output++, resultAt += sizeOf(range))
          results[resultAt] = this.reduce(block, output, outputs[output].reduction);
      }
    }
  }

  /** Combines what the block's replicas have just left in the scratch. */
  reduce({ memory, live }: Block, output: number, reduction: Reduction): number {
    const reals = this.store.reals[memory];
    const first = this.scratch.outputs / reals.BYTES_PER_ELEMENT + output * BLOCK_SIZE;
    if (live === BLOCK_SIZE)
      (this.instances[memory].exports[reduction] as (lanes: number) => void)(first * reals.BYTES_PER_ELEMENT);
    else if (live > 1) reduceBlock(reals.subarray(first, first + BLOCK_SIZE), live, reduction);
    return reals[first];
  }

  #trace(block: Block, { population, resultOffset }: PlacedLaunch, results: Float64Array): void {
    const { columns } = this.#plan.populations[population].trace;
    for (const { id, rank } of this.#traced[population].get(block.index) ?? []) {
      columns.forEach((column, position) => {
        results[resultOffset + rank * columns.length + position] = this.store.value(
          block,
          column,
          id % BLOCK_SIZE,
        );
      });
    }
  }

  summarize({ population, range, wanted }: SummaryOrder, position: number, { results }: JobMemory): void {
    const block = this.store.block(population, range.first + position);
    const values = new FLOAT_ARRAYS[this.#plan.precision](block.live);
    summarizeBlock(results, range, block.index, wanted, (column) => {
      this.store.readColumn(block, column, values, 0);
      return values;
    });
  }
}

export function blockWork(
  setup: BlockSetup,
  thread: number,
  worker = new BlockWorker(setup, thread),
): Work<BlockOrder> {
  return (order, memory) =>
    'launches' in order
      ? (item) => worker.launch(order.launches, item, memory)
      : (item) => worker.summarize(order, item, memory);
}
