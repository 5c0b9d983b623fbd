// The `gpu` backend. Replicas are made on the device and stay there; only block sums come back.
import { CapacityError } from '../../../base/errors.js';
import { readShader } from '../../../base/package.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import { formatBytes } from '../../../base/words.js';
import type { Device, DeviceBuffer, DeviceKernel, Dispatch } from '../../../devices/gpu/device.js';
import { doesNothing } from '../../../kernel/kernel.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray, type Precision } from '../../../kernel/precision.js';
import { KERNEL_NAMES, type KernelName, type PopulationPlan } from '../../compiler/plan.js';
import { BLOCK_SIZE, idsAmong, overlap, replicasIn, sizeOf, type BlockRange } from '../blocks.js';
import { stateBytes, type Launch, type Partition, type PartitionSetup, type Summarized } from '../engine.js';
import { storeSummary, SUM_SCALE, SUMMARY_COMBINATIONS } from '../summary.js';
import { loadOnDevice, numericsOf, runBatch } from './batches.js';
import { allocateChunks, realsInBlock, type Chunk } from './chunks.js';
import { Gatherer } from './gatherer.js';
import { renderSummary, renderWgsl } from './wgsl.js';

const SUMMARY_WORKGROUP_SIZE = 64;
/** Each field of a summary has the size of a real, and the later ones hold whole numbers. */
const FIELD_COUNT = SUMMARY_COMBINATIONS.length;
const FIRST_WHOLE_FIELD = 4;

export interface Shard {
  readonly population: PopulationPlan;
  readonly range: BlockRange;
  readonly chunks: readonly Chunk[];
  readonly realBytes: number;
  /** Those that would do nothing are left out, and so is a step that senses. */
  readonly kernels: Partial<Record<KernelName | 'trace', DeviceKernel>>;
}

export async function loadShard(device: Device, setup: PartitionSetup, index: number): Promise<Shard> {
  const [population, range] = [setup.plan.populations[index], setup.ranges[index]];
  const realBytes = realBytesOf(setup.plan.precision);
  const chunks = await allocateChunks(device, population, range, realBytes).catch((error: unknown) => {
    if (!(error instanceof CapacityError)) throw error;
    throw new CapacityError(`its replicas need ${formatBytes(stateBytes(setup))}, and ${error.message}`);
  });
  const kernels: Shard['kernels'] = {};
  const compile = async (name: KernelName): Promise<void> => {
    if (chunks.length === 0 || doesNothing(population[name]) || (population.sensing && name === 'step'))
      return;
    const wgsl = renderWgsl(
      population[name],
      population.columnCount,
      setup.plan.givenCount,
      numericsOf(device, setup.plan.precision),
    );
    [kernels[name]] = await device.compile(wgsl, ['main']);
  };
  await Promise.all(KERNEL_NAMES.map(compile));
  if (chunks.some(({ positions }) => positions))
    [kernels.trace] = await device.compile(readShader('numerical/trace'), ['main']);
  return { population, range, chunks, kernels, realBytes };
}

/** Adds a launch's dispatches to a batch, and gives the number of its results. */
function addDispatches(batch: Dispatch[], shard: Shard, launch: Launch, resultOffset: number): number {
  const { population, range, chunks, realBytes } = shard;
  const { task, firstStep, steps, givenOffset } = launch;
  const kernel = shard.kernels[task];
  if (!kernel) return 0;

  if (task === 'trace') {
    let traced = 0;
    for (const { state, positions } of chunks) {
      if (!positions) continue;
      // The shader copies words, whatever the size of a real.
      const [count, offset] = [positions.size / 4, ((resultOffset + traced) * realBytes) / 4];
      const workgroups = Math.ceil(count / BLOCK_SIZE);
      batch.push({ kernel, buffers: { state, positions }, launch: [count, offset], workgroups });
      traced += positions.size / realBytes;
    }
    return traced;
  }
  const [lastId, blockCount] = [population.count - 1, sizeOf(range)];
  for (const { first, end, state } of chunks) {
    const words = [
      first,
      lastId,
      firstStep,
      steps,
      givenOffset,
      resultOffset + first - range.first,
      blockCount,
    ];
    batch.push({ kernel, buffers: { state }, launch: words, workgroups: end - first });
  }
  return steps * population[task].outputs.length * blockCount;
}

export class GpuPartition implements Partition {
  readonly device: string;
  protected readonly gatherer: Gatherer;
  #summaryKernel: DeviceKernel | undefined;

  constructor(
    protected readonly gpu: Device,
    protected readonly shards: readonly Shard[],
    protected readonly precision: Precision,
    protected readonly timer: PhaseTimer,
  ) {
    this.device = gpu.description;
    this.gatherer = new Gatherer(gpu, precision, timer);
  }

  async run(launches: readonly Launch[], given: Float64Array): Promise<FloatArray[]> {
    const batch: Dispatch[] = [];
    const offsets = [0];
    launches.forEach((launch, index) => {
      offsets.push(
        offsets[index] + addDispatches(batch, this.shards[launch.population], launch, offsets[index]),
      );
    });
    const count = offsets[launches.length];
    const results = await runBatch(this.gpu, this.timer, this.precision, batch, given, count);
    return launches.map((_, index) => results.subarray(offsets[index], offsets[index + 1]));
  }

  protected *piecesOf(population: number, range: BlockRange): Generator<[Chunk, BlockRange]> {
    for (const chunk of this.shards[population].chunks) {
      const piece = overlap(chunk, range);
      if (sizeOf(piece) > 0) yield [chunk, piece];
    }
  }

  async summarize(
    population: number,
    range: BlockRange,
    { firstColumn, columnCount: variableCount }: Summarized,
  ): Promise<Float64Array> {
    const { population: plan, realBytes } = this.shards[population];
    if (!this.#summaryKernel) {
      const wgsl = renderSummary(numericsOf(this.gpu, this.precision));
      [this.#summaryKernel] = await this.gpu.compile(wgsl, ['main']);
    }
    const rows = new Float64Array(variableCount * FIELD_COUNT * sizeOf(range));
    const [summaryBytes, words] = [FIELD_COUNT * realBytes, realBytes / 4];

    for (const [{ first, state }, piece] of this.piecesOf(population, range)) {
      const threads = sizeOf(piece) * variableCount;
      if (threads === 0) continue;
      const blocks = [piece.first, plan.count - 1, piece.first - first, sizeOf(piece)];
      const dispatch: Dispatch = {
        kernel: this.#summaryKernel,
        buffers: { state },
        launch: [...blocks, variableCount, plan.columnCount, firstColumn],
        workgroups: Math.ceil(threads / SUMMARY_WORKGROUP_SIZE),
      };
      const received = await this.gpu.run(
        { dispatches: [dispatch], resultBytes: threads * summaryBytes },
        this.timer,
      );
      const [reals, wholes] = [new FLOAT_ARRAYS[this.precision](received), new Uint32Array(received)];
      for (let thread = 0; thread < threads; thread++) {
        const block = piece.first + Math.floor(thread / variableCount);
        const real = thread * FIELD_COUNT;
        const whole = (real + FIRST_WHOLE_FIELD) * words;
        const hasFinite = wholes[whole] < Math.min(BLOCK_SIZE, plan.count - block * BLOCK_SIZE);
        storeSummary(rows, sizeOf(range), thread % variableCount, block - range.first, {
          sum: reals[real],
          scaledSum: Number.isFinite(reals[real]) ? reals[real] * SUM_SCALE : reals[real + 1],
          min: hasFinite ? reals[real + 2] : Infinity,
          max: hasFinite ? reals[real + 3] : -Infinity,
          nonFinite: wholes[whole],
          firstNonFinite: wholes[whole] > 0 ? block * BLOCK_SIZE + wholes[whole + words] : Infinity,
          hashLow: wholes[whole + 2 * words],
          hashHigh: wholes[whole + 3 * words],
        });
      }
    }
    return rows;
  }

  /** Gives [block][column][lane], which lasts until the next trip to the device. */
  async #readBlocks(plan: PopulationPlan, chunk: Chunk, piece: BlockRange): Promise<FloatArray> {
    const blockBytes = realsInBlock(plan) * realBytesOf(this.precision);
    const [offset, bytes] = [(piece.first - chunk.first) * blockBytes, sizeOf(piece) * blockBytes];
    return new FLOAT_ARRAYS[this.precision](await this.gpu.read(chunk.state, offset, bytes, this.timer));
  }

  async read(population: number, range: BlockRange, columnCount: number): Promise<FloatArray> {
    const plan = this.shards[population].population;
    const replicas = replicasIn(range, plan.count);
    const values = new FLOAT_ARRAYS[this.precision](columnCount * replicas);
    for (const [chunk, piece] of this.piecesOf(population, range)) {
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

  gather(population: number, ids: Uint32Array, columns: Uint32Array): Promise<FloatArray> {
    const { chunks, population: plan } = this.shards[population];
    const partsOf = (column: number): { source: DeviceBuffer; indices: Uint32Array }[] =>
      chunks.map((chunk) => {
        const indices = idsAmong(ids, chunk).slice();
        for (let at = 0; at < indices.length; at++) {
          const block = Math.floor(indices[at] / BLOCK_SIZE) - chunk.first;
          indices[at] = (block * plan.columnCount + column) * BLOCK_SIZE + (indices[at] % BLOCK_SIZE);
        }
        return { source: chunk.state, indices };
      });
    return this.gatherer.gather([...columns].flatMap(partsOf));
  }

  async write(
    population: number,
    range: BlockRange,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    const { population: plan, realBytes } = this.shards[population];
    const replicas = replicasIn(range, plan.count);
    for (const [chunk, piece] of this.piecesOf(population, range)) {
      // Whole blocks go to the device, so any other columns must first come from it.
      const blocks = new FLOAT_ARRAYS[this.precision](sizeOf(piece) * realsInBlock(plan));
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
      await this.gpu.write(chunk.state, (piece.first - chunk.first) * realsInBlock(plan) * realBytes, blocks);
    }
  }

  close(): void {
    this.gpu.close();
  }
}

/** The partition takes the device over, and closes it. */
export function openGpuPartition(
  setup: PartitionSetup,
  timer: PhaseTimer,
  opened?: Device,
): Promise<Partition> {
  return loadOnDevice(setup, stateBytes(setup), opened, async (device) => {
    const shards: Shard[] = [];
    for (const index of setup.ranges.keys()) shards.push(await loadShard(device, setup, index));
    return new GpuPartition(device, shards, setup.plan.precision, timer);
  });
}
