// Replicas are held, split and summed in blocks, so that results do not depend on how they are split.
import { countBelow } from '../../base/ascending.js';
import { counting } from '../../base/collections.js';
import { PIECE_VALUES } from '../../base/limits.js';
import type { Presets } from '../model/swarm.js';

export const BLOCK_SIZE = 256;

/** Blocks `first` up to, but not including, `end`, numbered over the whole population. */
export interface BlockRange {
  readonly first: number;
  readonly end: number;
}

export const blockCountOf = (replicas: number): number => Math.ceil(replicas / BLOCK_SIZE);

export const sizeOf = ({ first, end }: BlockRange): number => end - first;

export const blockCountIn = (ranges: readonly BlockRange[]): number =>
  ranges.reduce((sum, range) => sum + sizeOf(range), 0);

/** The last block of a population may be partly filled. */
export const replicasIn = ({ first, end }: BlockRange, count: number): number =>
  Math.max(0, Math.min(end * BLOCK_SIZE, count) - first * BLOCK_SIZE);

export const idsWithin = (ids: readonly number[], { first, end }: BlockRange): number[] =>
  ids.filter((id) => id >= first * BLOCK_SIZE && id < end * BLOCK_SIZE);

/** As `idsWithin`, of ids that ascend. */
export const idsAmong = (ids: Uint32Array, { first, end }: BlockRange): Uint32Array =>
  ids.subarray(countBelow(ids, first * BLOCK_SIZE), countBelow(ids, end * BLOCK_SIZE));

export const overlap = (a: BlockRange, b: BlockRange): BlockRange => {
  const first = Math.max(a.first, b.first);
  return { first, end: Math.max(first, Math.min(a.end, b.end)) };
};

export const piecesOf = (range: BlockRange, columnCount: number): BlockRange[] =>
  slicesOf(range, Math.ceil(PIECE_VALUES / (BLOCK_SIZE * Math.max(1, columnCount))));

/** A whole population's values in pieces, each of which is loaded only when it is asked for. */
export const loadablePieces = (
  count: number,
  { columns, load }: Presets,
): (BlockRange & { load: () => Float64Array })[] =>
  piecesOf({ first: 0, end: blockCountOf(count) }, columns.length).map((range) => ({
    ...range,
    load: () => load(range.first * BLOCK_SIZE, replicasIn(range, count)),
  }));

export const firstColumns = (count: number): Uint32Array => counting(0, count);

export function slicesOf({ first, end }: BlockRange, mostBlocks: number): BlockRange[] {
  const slices: BlockRange[] = [];
  for (let start = first; start < end; start += mostBlocks)
    slices.push({ first: start, end: Math.min(end, start + mostBlocks) });
  return slices;
}
