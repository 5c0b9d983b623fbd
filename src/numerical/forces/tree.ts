// How bodies and the tree over them lie in memory, on every backend.
import { concatenated } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';

/** A body is its three coordinates and its mass. A pull is as wide, with the potential last. */
export const BODY_WIDTH = 4;
export const MASS = 3;

export interface Bodies {
  /** [body][coordinates, mass] */
  readonly values: FloatArray;
  readonly ids: Uint32Array;
}

/**
 * A node is a group of bodies. Its first three reals are its centre. `weight` is the sum of the sizes of the masses,
 * and `spread` weighs each by the fourth power of its distance in radii.
 */
export const NODE = { reach: 3, radius: 4, potentialReach: 5, weight: 6, spread: 7, moments: 8 };

/**
 * A node's words. `next` is where a walk goes on after the node and all below it. At the end of a branch that is `NOWHERE`,
 * and the walk returns to the top of the tree. `down` is the first child or, in a leaf, 0. The other two span its bodies.
 */
export const LINK = { next: 0, down: 1, first: 2, end: 3, width: 4 };

/** In the order of a walk, but that the top of the tree comes last. */
export interface Tree {
  readonly nodes: FloatArray;
  readonly links: Uint32Array;
  readonly bodies: Bodies;
}

export type Reals = new (length: number) => FloatArray;

export const joinedBodies = (Kind: Reals, parts: readonly Bodies[]): Bodies => ({
  values: concatenated(
    Kind,
    parts.map(({ values }) => values),
  ),
  ids: concatenated(
    Uint32Array,
    parts.map(({ ids }) => ids),
  ),
});

export const bodiesBetween = ({ values, ids }: Bodies, first: number, end: number): Bodies => ({
  values: values.subarray(BODY_WIDTH * first, BODY_WIDTH * end),
  ids: ids.subarray(first, end),
});

export function copyBodies(from: Bodies, ranks: ArrayLike<number>, { values, ids }: Bodies): void {
  for (let at = 0; at < ranks.length; at++) {
    ids[at] = from.ids[ranks[at]];
    for (let field = 0; field < BODY_WIDTH; field++)
      values[BODY_WIDTH * at + field] = from.values[BODY_WIDTH * ranks[at] + field];
  }
}

export function bodiesAt(all: Bodies, ranks: ArrayLike<number>): Bodies {
  const Kind = all.values instanceof Float32Array ? Float32Array : Float64Array;
  const some = { values: new Kind(BODY_WIDTH * ranks.length), ids: new Uint32Array(ranks.length) };
  copyBodies(all, ranks, some);
  return some;
}

/** One leaf that is never taken as a group: a direct sum. */
export function leafOf(bodies: Bodies, stride: number): Tree {
  const nodes = new Float64Array(stride);
  nodes[NODE.reach] = Infinity;
  return { nodes, links: Uint32Array.of(NOWHERE, 0, 0, bodies.ids.length), bodies };
}

/**
 * A target takes a node as one if its squared distance is at least each of the node's reaches times these. The errors
 * in that pull and that potential are then no more than a few times the tolerances that they were worked out from.
 */
export type Strictness = readonly [pull: number, potential: number];

export const LAX: Strictness = [0, 0];
