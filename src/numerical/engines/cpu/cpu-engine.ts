// The `cpu` backend: kernels as WebAssembly SIMD, on a team of threads that share the replicas' memory.
import { checkHostMemory, threadsFor } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { counted } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import { assemble } from '../../../devices/wasm/assemble.js';
import { LARGEST_MEMORY_BYTES } from '../../../devices/wasm/memory.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../../kernel/precision.js';
import { BLOCK_SIZE, blockCountIn, idsWithin, replicasIn, sizeOf, type BlockRange } from '../blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup, type Summarized } from '../engine.js';
import { SUMMARY_COMBINATIONS } from '../summary.js';
import { BlockStore } from './block-store.js';
import { blockWork, type BlockOrder, type BlockSetup, type PlacedLaunch } from './block-work.js';
import { layOut } from './memories.js';
import { renderWat } from './wat-module.js';

class CpuPartition implements Partition {
  readonly device: string;
  readonly #store: BlockStore;
  /** For each population, how many values a trace gives. */
  readonly #traceLengths: readonly number[];

  constructor(
    private readonly setup: BlockSetup,
    private readonly team: Team<BlockOrder>,
  ) {
    this.device = `WebAssembly SIMD, ${counted(setup.layout.scratches.length, 'thread')}`;
    this.#store = new BlockStore(setup.plan, setup.layout);
    this.#traceLengths = setup.plan.populations.map(
      ({ trace }, population) =>
        idsWithin(trace.replicas, setup.ranges[population]).length * trace.columns.length,
    );
  }

  #resultCountOf({ population, task, steps }: Launch): number {
    if (task === 'trace') return this.#traceLengths[population];
    const { plan, ranges } = this.setup;
    return steps * plan.populations[population][task].outputs.length * sizeOf(ranges[population]);
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const offsets = [0];
    for (const launch of launches) offsets.push(offsets[offsets.length - 1] + this.#resultCountOf(launch));
    const results = this.team.prepare(given, offsets[launches.length]);
    const placed = this.setup.ranges.map((): PlacedLaunch[] => []);
    launches.forEach((launch, index) =>
      placed[launch.population].push({ ...launch, resultOffset: offsets[index] }),
    );
    await this.team.run({ launches: placed }, blockCountIn(this.setup.ranges));
    return launches.map((_, index) => results.subarray(offsets[index], offsets[index + 1]));
  }

  async summarize(population: number, range: BlockRange, wanted: Summarized): Promise<Float64Array> {
    const rows = this.team.prepare([], wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
    await this.team.run({ population, range, wanted }, sizeOf(range));
    return rows;
  }

  read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const { precision, populations } = this.setup.plan;
    const replicas = replicasIn(range, populations[population].count);
    const values = new FLOAT_ARRAYS[precision](columnCount * replicas);
    for (let index = range.first; index < range.end; index++) {
      const block = this.#store.block(population, index);
      for (let column = 0; column < columnCount; column++)
        this.#store.readColumn(block, column, values, column * replicas + (index - range.first) * BLOCK_SIZE);
    }
    return Promise.resolve(values);
  }

  write(population: number, range: BlockRange, columns: Uint32Array, values: FloatArray): Promise<void> {
    const replicas = replicasIn(range, this.setup.plan.populations[population].count);
    for (let index = range.first; index < range.end; index++) {
      const block = this.#store.block(population, index);
      columns.forEach((column, rank) =>
        this.#store.writeColumn(block, column, values, rank * replicas + (index - range.first) * BLOCK_SIZE),
      );
    }
    return Promise.resolve();
  }

  close(): void {
    this.team.close();
  }
}

export async function openCpuPartition(
  given: PartitionSetup,
  memoryBytes = LARGEST_MEMORY_BYTES,
): Promise<Partition> {
  checkHostMemory(given, stateBytes(given));
  const { plan, ranges } = given;
  const threads = threadsFor(given, blockCountIn(ranges));
  const { text, constantBytes } = renderWat(
    plan,
    [...ranges.keys()].filter((index) => sizeOf(ranges[index]) > 0),
  );
  const setup: BlockSetup = {
    plan,
    ranges,
    module: await assemble(text),
    layout: layOut(plan, ranges, { constantBytes, threads, memoryBytes }),
  };
  const program = programPath('block-thread');
  return new CpuPartition(setup, await Team.start(blockWork(setup, 0), threads, program, setup));
}
