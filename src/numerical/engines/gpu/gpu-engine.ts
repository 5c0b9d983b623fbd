// The `gpu` backend. Replicas are made on the device and stay there; only block sums come back.
import { CapacityError } from '../../../base/errors.js';
import { checkHostMemory } from '../../../base/host/host.js';
import { readShader } from '../../../base/package.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { formatBytes } from '../../../base/words.js';
import { Device } from '../../../devices/gpu/webgpu/device.js';
import { Queue, type Dispatch } from '../../../devices/gpu/webgpu/queue.js';
import { doesNothing } from '../../../kernel/kernel.js';
import type { FloatArray } from '../../../kernel/precision.js';
import { KERNEL_NAMES, type KernelName, type PopulationPlan } from '../../compiler/plan.js';
import { BLOCK_SIZE, overlap, replicasIn, sizeOf, type BlockRange } from '../blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup, type Summarized } from '../engine.js';
import { storeSummary, SUMMARY_COMBINATIONS } from '../summary.js';
import { allocateChunks, blockBytesOf, type Chunk } from './chunks.js';
import { renderWgsl } from './wgsl.js';

const SUMMARY_WORKGROUP_SIZE = 64;
const SUMMARY_WORDS = SUMMARY_COMBINATIONS.length;

interface Shard {
  readonly population: PopulationPlan;
  readonly range: BlockRange;
  readonly chunks: readonly Chunk[];
  /** A kernel that does nothing has none. */
  readonly pipelines: Partial<Record<KernelName | 'trace', GPUComputePipeline>>;
}

async function loadShard(device: Device, setup: PartitionSetup, index: number): Promise<Shard> {
  const [population, range] = [setup.plan.populations[index], setup.ranges[index]];
  const chunks = await allocateChunks(device, population, range).catch((error: unknown) => {
    if (!(error instanceof CapacityError)) throw error;
    throw new CapacityError(`its replicas need ${formatBytes(stateBytes(setup))}, and ${error.message}`);
  });
  const pipelines: Shard['pipelines'] = {};
  const compileKernel = async (name: KernelName): Promise<void> => {
    const kernel = population[name];
    if (chunks.length === 0 || doesNothing(kernel)) return;
    pipelines[name] = await device.pipeline(
      renderWgsl(kernel, population.columnCount, setup.plan.givenCount),
    );
  };
  await Promise.all(KERNEL_NAMES.map(compileKernel));
  if (chunks.some(({ tracePositions }) => tracePositions))
    pipelines.trace = await device.pipeline(readShader('numerical/trace'));
  return { population, range, chunks, pipelines };
}

/** Adds a launch's dispatches to a batch, and gives the number of its results. */
function addDispatches(batch: Dispatch[], shard: Shard, launch: Launch, resultOffset: number): number {
  const { population, range, chunks } = shard;
  const { task, firstStep, steps, givenOffset } = launch;
  const pipeline = shard.pipelines[task];
  if (!pipeline) return 0;

  if (task === 'trace') {
    let traced = 0;
    for (const { state, tracePositions: table } of chunks) {
      if (!table) continue;
      const count = table.size / 4;
      batch.push({
        pipeline,
        state,
        table,
        launch: [count, resultOffset + traced],
        workgroups: Math.ceil(count / BLOCK_SIZE),
      });
      traced += count;
    }
    return traced;
  }
  for (const chunk of chunks) {
    const chunkOffset = resultOffset + chunk.first - range.first;
    const words = [
      chunk.first,
      population.count - 1,
      firstStep,
      steps,
      givenOffset,
      chunkOffset,
      sizeOf(range),
    ];
    batch.push({ pipeline, state: chunk.state, launch: words, workgroups: sizeOf(chunk) });
  }
  return steps * population[task].outputs.length * sizeOf(range);
}

class GpuPartition implements Partition {
  readonly device: string;
  readonly #device: Device;
  readonly #queue: Queue;
  readonly #shards: readonly Shard[];
  #summaryPipeline: GPUComputePipeline | undefined;

  constructor(device: Device, shards: readonly Shard[], timer: PhaseTimer) {
    this.device = device.description;
    this.#device = device;
    this.#queue = new Queue(device, timer);
    this.#shards = shards;
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const batch: Dispatch[] = [];
    const offsets = [0];
    launches.forEach((launch, index) => {
      offsets.push(
        offsets[index] + addDispatches(batch, this.#shards[launch.population], launch, offsets[index]),
      );
    });
    const count = offsets[launches.length];
    const received =
      batch.length > 0 ? await this.#queue.dispatch(batch, count * 4, given) : new ArrayBuffer(0);
    const results = new Float32Array(received, 0, count);
    return launches.map((_, index) => results.subarray(offsets[index], offsets[index + 1]));
  }

  *#piecesOf(population: number, range: BlockRange): Generator<[Chunk, BlockRange]> {
    for (const chunk of this.#shards[population].chunks) {
      const piece = overlap(chunk, range);
      if (sizeOf(piece) > 0) yield [chunk, piece];
    }
  }

  async summarize(
    population: number,
    range: BlockRange,
    { firstColumn, columnCount: variableCount }: Summarized,
  ): Promise<Float64Array> {
    const { count, columnCount } = this.#shards[population].population;
    this.#summaryPipeline ??= await this.#device.pipeline(
      ['numerical/summary', 'common/floats', 'common/random'].map(readShader).join('\n'),
    );
    const rows = new Float64Array(variableCount * SUMMARY_WORDS * sizeOf(range));

    for (const [chunk, piece] of this.#piecesOf(population, range)) {
      const threads = sizeOf(piece) * variableCount;
      if (threads === 0) continue;
      const dispatch: Dispatch = {
        pipeline: this.#summaryPipeline,
        state: chunk.state,
        launch: [
          piece.first,
          count - 1,
          piece.first - chunk.first,
          sizeOf(piece),
          variableCount,
          columnCount,
          firstColumn,
        ],
        workgroups: Math.ceil(threads / SUMMARY_WORKGROUP_SIZE),
      };
      const received = await this.#queue.dispatch([dispatch], threads * SUMMARY_WORDS * 4);
      const [reals, wholes] = [new Float32Array(received), new Uint32Array(received)];
      for (let thread = 0, at = 0; thread < threads; thread++, at += SUMMARY_WORDS) {
        const block = piece.first + Math.floor(thread / variableCount);
        storeSummary(rows, sizeOf(range), thread % variableCount, block - range.first, {
          sum: reals[at],
          scaledSum: reals[at + 1],
          min: reals[at + 2],
          max: reals[at + 3],
          nonFinite: wholes[at + 4],
          firstNonFinite: wholes[at + 4] > 0 ? block * BLOCK_SIZE + wholes[at + 5] : Infinity,
          hashLow: wholes[at + 6],
          hashHigh: wholes[at + 7],
        });
      }
    }
    return rows;
  }

  /** Gives [block][column][lane], which lasts until the next trip to the device. */
  async #readBlocks(plan: PopulationPlan, chunk: Chunk, piece: BlockRange): Promise<Float32Array> {
    const [offset, bytes] = [piece.first - chunk.first, sizeOf(piece)].map(
      (blocks) => blocks * blockBytesOf(plan),
    );
    return new Float32Array(await this.#queue.read(chunk.state, offset, bytes), 0, bytes / 4);
  }

  async read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const plan = this.#shards[population].population;
    const replicas = replicasIn(range, plan.count);
    const values = new Float32Array(columnCount * replicas);
    for (const [chunk, piece] of this.#piecesOf(population, range)) {
      const blocks = await this.#readBlocks(plan, chunk, piece);
      for (let block = piece.first; block < piece.end; block++) {
        const live = replicasIn({ first: block, end: block + 1 }, plan.count);
        for (let column = 0; column < columnCount; column++) {
          const from = ((block - piece.first) * plan.columnCount + column) * BLOCK_SIZE;
          values.set(
            blocks.subarray(from, from + live),
            column * replicas + (block - range.first) * BLOCK_SIZE,
          );
        }
      }
    }
    return values;
  }

  async write(
    population: number,
    range: BlockRange,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    const plan = this.#shards[population].population;
    const blockBytes = blockBytesOf(plan);
    const replicas = replicasIn(range, plan.count);
    for (const [chunk, piece] of this.#piecesOf(population, range)) {
      // Whole blocks go to the device, so any other columns must first come from it.
      const blocks = new Float32Array((sizeOf(piece) * blockBytes) / 4);
      if (columns.length < plan.columnCount) blocks.set(await this.#readBlocks(plan, chunk, piece));
      for (let block = piece.first; block < piece.end; block++) {
        const live = replicasIn({ first: block, end: block + 1 }, plan.count);
        columns.forEach((column, rank) => {
          const from = rank * replicas + (block - range.first) * BLOCK_SIZE;
          blocks.set(
            values.subarray(from, from + live),
            ((block - piece.first) * plan.columnCount + column) * BLOCK_SIZE,
          );
        });
      }
      await this.#device.write(chunk.state, (piece.first - chunk.first) * blockBytes, blocks);
    }
  }

  close(): void {
    this.#device.close();
  }
}

/** The partition takes the device over, and closes it. */
export async function openGpuPartition(
  setup: PartitionSetup,
  timer: PhaseTimer,
  opened?: Device,
): Promise<Partition> {
  const device = opened ?? (await Device.open(setup));
  try {
    // A software driver takes its buffers from the host, which promises more memory than it has.
    if (device.isSoftware) checkHostMemory(setup);
    const shards: Shard[] = [];
    for (const index of setup.ranges.keys()) shards.push(await loadShard(device, setup, index));
    return new GpuPartition(device, shards, timer);
  } catch (error) {
    device.close();
    throw error;
  }
}
