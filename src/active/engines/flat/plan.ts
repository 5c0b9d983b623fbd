// Cuts a row of tiles into chunks that are large, and waste little.
import { strideOf, wordsOf, type Machine, type Shape } from './machine.js';

/** A few membranes, and the room that the largest of them asks for. */
export type Tile = Shape;

export type Room = Pick<Machine<unknown>, 'lanes' | 'tile' | 'tuning' | 'mostInChunk'>;

export interface PlannedChunk {
  readonly shape: Shape;
  /** The range of tiles that it holds. */
  readonly first: number;
  readonly end: number;
}

/** A chunk ends before half of it would be empty, unless it is still below this share of the largest. */
const SMALL_SHARE = 1 / 64;

export function planChunks(
  tiles: readonly Tile[],
  { lanes, tuning: { chunkWords }, mostInChunk }: Room,
): PlannedChunk[] {
  const chunks: PlannedChunk[] = [];
  for (let first = 0, end = 1; first < tiles.length; first = end++) {
    let shape = tiles[first];
    for (let used = shape.count * strideOf(shape); end < tiles.length; end++) {
      const next = tiles[end];
      const joined = {
        count: shape.count + next.count,
        capacity: Math.max(shape.capacity, next.capacity),
        isWide: shape.isWide || next.isWide,
      };
      used += next.count * strideOf(next);
      const most = Math.min(chunkWords, Math.max(2 * used, SMALL_SHARE * chunkWords));
      if (wordsOf(joined, lanes) > most || joined.count > mostInChunk) break;
      shape = joined;
    }
    chunks.push({ shape, first, end });
  }
  return chunks;
}
