// The values that a result lists by name: the skin's, or all those of a plain model, in file order.
import { BLOCK_SIZE, blockCountOf, firstColumns } from '../../src/numerical/engines/blocks.js';
import type { PlainLayout, Swarm } from '../../src/numerical/model/swarm.js';
import type { Skin } from '../../src/numerical/skin.js';
import { idIn } from './result.js';
import type { Partitions } from './split-swarm.js';

export interface SwarmParts {
  readonly skin: Skin;
  readonly partitions: Partitions;
}

export async function gatherValues(state: SwarmParts, { plain, skin }: Swarm): Promise<Float64Array> {
  return plain ? gatherPlainValues(state, plain) : state.skin.variables.slice(0, skin.variables.length);
}

export async function gatherPlainValues(
  { skin, partitions }: SwarmParts,
  plain: PlainLayout,
): Promise<Float64Array> {
  const all = new Float64Array(plain.variables.length);
  plain.inSkin.forEach((index, rank) => (all[index] = skin.variables[rank]));
  for (const [population, replicas] of plain.inReplicas.entries()) {
    await partitions.bulk.gather(population, ({ first, end }, values) =>
      replicas.slice(first * BLOCK_SIZE, end * BLOCK_SIZE).forEach((indices, replica, { length }) => {
        indices.forEach((index, rank) => (all[index] = values[rank * length + replica]));
      }),
    );
  }
  return all;
}

export async function scatterValues(
  { skin, partitions }: SwarmParts,
  { plain }: Swarm,
  all: Float64Array,
): Promise<void> {
  skin.variables.set(plain ? plain.inSkin.map((index) => all[index]) : all);
  for (const [population, replicas] of plain?.inReplicas.entries() ?? []) {
    const columns = firstColumns(replicas[0].length);
    const values = new Float64Array(columns.length * replicas.length);
    replicas.forEach((indices, replica) =>
      indices.forEach((index, rank) => (values[rank * replicas.length + replica] = all[index])),
    );
    const whole = { first: 0, end: blockCountOf(replicas.length), load: () => values };
    await partitions.bulk.scatter(population, columns, [whole]);
  }
}

/** The first columns of each of some replicas, whose ids ascend. One that does not live is left out. */
export async function readReplicas(
  { bulk }: Partitions,
  population: number,
  ids: readonly number[],
  columnCount: number,
): Promise<Map<number, Float64Array>> {
  const [columns, wanted, replicas] = [
    firstColumns(columnCount),
    new Set(ids),
    new Map<number, Float64Array>(),
  ];
  for (const firstId of new Set(ids.map((id) => id - (id % BLOCK_SIZE)))) {
    const piece = await bulk.pieceFrom(population, firstId, { columns, mostBlocks: 1 });
    for (let rank = 0; rank < piece.count; rank++)
      if (wanted.has(idIn(piece, rank)))
        replicas.set(
          idIn(piece, rank),
          Float64Array.from(columns, (column) => piece.values[column * piece.count + rank]),
        );
  }
  return replicas;
}
