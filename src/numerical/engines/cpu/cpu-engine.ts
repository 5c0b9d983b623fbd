// The `cpu` backend: kernels as WebAssembly SIMD, on a team of threads that share the replicas' memory.
import { checkHostMemory, threadsFor } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { counted } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import { assemble } from '../../../devices/wasm/assemble.js';
import { LARGEST_MEMORY_BYTES } from '../../../devices/wasm/memory.js';
import { FLOAT_ARRAYS } from '../../../kernel/precision.js';
import { BLOCK_SIZE, blockCountIn, idsWithin, replicasIn, sizeOf } from '../blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup } from '../engine.js';
import { SUMMARY_COMBINATIONS } from '../summary.js';
import { BlockStore } from './block-store.js';
import { blockWork, type BlockOrder, type BlockSetup, type PlacedLaunch } from './block-work.js';
import { layOut } from './memories.js';
import { renderWat } from './wat-module.js';

export function partitionOf(
  { plan, ranges, layout }: BlockSetup,
  team: Pick<Team<BlockOrder>, 'prepare' | 'run' | 'close'>,
): Partition {
  const { precision, populations } = plan;
  const store = new BlockStore(plan, layout);
  const traceLengths = populations.map(
    ({ trace }, population) => idsWithin(trace.replicas, ranges[population]).length * trace.columns.length,
  );
  const resultCountOf = ({ population, task, steps }: Launch): number =>
    task === 'trace'
      ? traceLengths[population]
      : steps * populations[population][task].outputs.length * sizeOf(ranges[population]);

  return {
    device: `WebAssembly SIMD, ${counted(layout.scratches.length, 'thread')}`,
    async run(launches, given) {
      const offsets = [0];
      for (const launch of launches) offsets.push(offsets[offsets.length - 1] + resultCountOf(launch));
      const results = team.prepare(given, offsets[launches.length]);
      const placed = ranges.map((): PlacedLaunch[] => []);
      launches.forEach((launch, index) =>
        placed[launch.population].push({ ...launch, resultOffset: offsets[index] }),
      );
      await team.run({ launches: placed }, blockCountIn(ranges));
      return launches.map((_, index) => results.subarray(offsets[index], offsets[index + 1]));
    },
    async summarize(population, range, wanted) {
      const rows = team.prepare([], wanted.columnCount * SUMMARY_COMBINATIONS.length * sizeOf(range));
      await team.run({ population, range, wanted }, sizeOf(range));
      return rows;
    },
    read(population, range, columnCount) {
      const replicas = replicasIn(range, populations[population].count);
      const values = new FLOAT_ARRAYS[precision](columnCount * replicas);
      for (let index = range.first; index < range.end; index++) {
        const block = store.block(population, index);
        for (let column = 0; column < columnCount; column++)
          store.readColumn(block, column, values, column * replicas + (index - range.first) * BLOCK_SIZE);
      }
      return Promise.resolve(values);
    },
    gather(population, ids, columns) {
      const values = new FLOAT_ARRAYS[precision](columns.length * ids.length);
      for (let at = 0; at < ids.length;) {
        const block = store.block(population, Math.floor(ids[at] / BLOCK_SIZE));
        for (; at < ids.length && ids[at] < (block.index + 1) * BLOCK_SIZE; at++)
          for (let rank = 0; rank < columns.length; rank++)
            values[rank * ids.length + at] = store.value(block, columns[rank], ids[at] % BLOCK_SIZE);
      }
      return Promise.resolve(values);
    },
    write(population, range, columns, values) {
      const replicas = replicasIn(range, populations[population].count);
      for (let index = range.first; index < range.end; index++) {
        const block = store.block(population, index);
        columns.forEach((column, rank) =>
          store.writeColumn(block, column, values, rank * replicas + (index - range.first) * BLOCK_SIZE),
        );
      }
      return Promise.resolve();
    },
    close: () => team.close(),
  };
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
  return partitionOf(setup, await Team.start(blockWork(setup, 0), threads, program, setup));
}
