// Order-free reductions: a fixed tree inside a block, and a fixed binary tree in f64 over block indices.
import type { Reduction } from '../../kernel/kernel.js';
import { BLOCK_SIZE, sizeOf, type BlockRange } from './blocks.js';

export type Combination = Reduction | 'xor';

const COMBINE: Record<Combination, (a: number, b: number) => number> = {
  sum: (a, b) => a + b,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  xor: (a, b) => (a ^ b) >>> 0,
};

/** Lane i takes in lane i + 128, then i + 64, and so on, in the array's precision. It overwrites the array. */
export function reduceBlock(lanes: Float32Array | Float64Array, live: number, reduction: Reduction): number {
  const combine = COMBINE[reduction];
  for (let stride = BLOCK_SIZE / 2; stride > 0; stride >>= 1) {
    const pairs = Math.min(stride, live - stride);
    if (reduction === 'sum') for (let lane = 0; lane < pairs; lane++) lanes[lane] += lanes[lane + stride];
    else for (let lane = 0; lane < pairs; lane++) lanes[lane] = combine(lanes[lane], lanes[lane + stride]);
  }
  return lanes[0];
}

/** Bounds the work and the memory behind one value that an agent sends. */
const LARGEST_SUBTREE = 4096;

/** The fewest whole subtrees that make up a range, in order. */
export function subtreesOf({ first, end }: BlockRange): BlockRange[] {
  const subtrees: BlockRange[] = [];
  for (let start = first; start < end;) {
    let size = LARGEST_SUBTREE;
    while (start % size !== 0 || start + size > end) size /= 2;
    subtrees.push({ first: start, end: (start += size) });
  }
  return subtrees;
}

const scratch = new Float64Array(LARGEST_SUBTREE / 8);

function sumSubtree(leaves: ArrayLike<number>, start: number, size: number): number {
  if (size === 1) return leaves[start];
  if (size < 8) return sumSubtree(leaves, start, size / 2) + sumSubtree(leaves, start + size / 2, size / 2);
  // Three levels at a time: a coupled swarm waits for this in every step.
  for (let node = 0, at = start; node < size / 8; node++, at += 8) {
    const left = leaves[at] + leaves[at + 1] + (leaves[at + 2] + leaves[at + 3]);
    const right = leaves[at + 4] + leaves[at + 5] + (leaves[at + 6] + leaves[at + 7]);
    scratch[node] = left + right;
  }
  for (let nodes = size / 16; nodes >= 1; nodes /= 2) {
    for (let node = 0; node < nodes; node++) scratch[node] = scratch[2 * node] + scratch[2 * node + 1];
  }
  return scratch[0];
}

/** Combines the values of a subtree's blocks. */
export function reduceSubtree(
  leaves: ArrayLike<number>,
  start: number,
  size: number,
  how: Combination,
): number {
  if (how === 'sum') return sumSubtree(leaves, start, size);
  const combine = COMBINE[how];
  let result = leaves[start];
  for (let at = start + 1; at < start + size; at++) result = combine(result, leaves[at]);
  return result;
}

/** Completes the tree of a population from the subtrees of its partitions. */
export class TreeTop {
  /** How many subtrees each partition has. */
  readonly #counts: readonly number[];
  /** For each subtree in turn, how many levels it completes. */
  readonly #merges: number[] = [];
  readonly #stack = new Float64Array(64);

  constructor(partitions: readonly BlockRange[]) {
    const subtrees = partitions.map(subtreesOf);
    this.#counts = subtrees.map(({ length }) => length);
    for (const subtree of subtrees.flat()) {
      let merges = 0;
      for (let size = 2 * sizeOf(subtree); subtree.end % size === 0; size *= 2) merges++;
      this.#merges.push(merges);
    }
  }

  /** From its start, each partition's array has rows of one value for each of its subtrees. */
  reduce(
    partitions: readonly Float64Array[],
    row: number,
    how: Combination,
    starts?: readonly number[],
  ): number {
    const combine = COMBINE[how];
    const stack = this.#stack;
    let [height, rank] = [0, 0];
    this.#counts.forEach((count, partition) => {
      for (let subtree = 0; subtree < count; subtree++) {
        let value = partitions[partition][(starts?.[partition] ?? 0) + row * count + subtree];
        for (let merges = this.#merges[rank++]; merges > 0; merges--) value = combine(stack[--height], value);
        stack[height++] = value;
      }
    });
    let result = stack[--height];
    while (height > 0) result = combine(stack[--height], result);
    return result;
  }
}
