// A population's blocks on the device, in as many buffers as the binding limit asks for.
import { CapacityError } from '../../../base/errors.js';
import type { Device } from '../../../devices/gpu/webgpu/device.js';
import type { PopulationPlan } from '../../compiler/plan.js';
import { BLOCK_SIZE, idsWithin, sizeOf, slicesOf, type BlockRange } from '../blocks.js';

export interface Chunk extends BlockRange {
  /** [block][column][lane] */
  readonly state: GPUBuffer;
  /** Where in `state` the traced values are, if any. */
  readonly tracePositions?: GPUBuffer;
}

export const blockBytesOf = ({ columnCount }: PopulationPlan): number =>
  Math.max(1, columnCount) * BLOCK_SIZE * 4;

function tracePositionsOf(
  { gpu }: Device,
  { trace, columnCount }: PopulationPlan,
  range: BlockRange,
): GPUBuffer | undefined {
  const positions = Uint32Array.from(
    idsWithin(trace.replicas, range).flatMap((id) => {
      const block = Math.floor(id / BLOCK_SIZE) - range.first;
      return trace.columns.map((column) => (block * columnCount + column) * BLOCK_SIZE + (id % BLOCK_SIZE));
    }),
  );
  if (positions.length === 0) return undefined;
  const buffer = gpu.createBuffer({
    size: positions.byteLength,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
  });
  gpu.queue.writeBuffer(buffer, 0, positions);
  return buffer;
}

export async function allocateChunks(
  device: Device,
  population: PopulationPlan,
  range: BlockRange,
): Promise<Chunk[]> {
  const blockBytes = blockBytesOf(population);
  const mostBlocks = device.mostInChunk(blockBytes);
  if (mostBlocks === 0)
    throw new CapacityError('a replica has more variables than a buffer of the GPU holds');

  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const chunks: Chunk[] = [];
  for (const slice of slicesOf(range, mostBlocks)) {
    const allocate = (): Chunk => ({
      ...slice,
      state: device.gpu.createBuffer({ size: sizeOf(slice) * blockBytes, usage }),
      tracePositions: tracePositionsOf(device, population, slice),
    });
    chunks.push(await device.checked(allocate));
  }
  return chunks;
}
