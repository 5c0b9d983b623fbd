// The top of a force's tree: an octree of cells, grown from a sample of the sources that their ids alone pick. So all
// agents make the same one, and its leaves, the branches, have a bounded number of bodies however those are clustered.
// shaders/forces/sort.wgsl finds a body's branch and key by the same arithmetic.
import { counting } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import { mix } from '../../math/mix.js';
import type { Box } from '../roaming/boxes.js';
import { AXES } from './expansion.js';
import type { Method } from './method.js';
import { BODY_WIDTH, type Bodies } from './tree.js';

/** One source in so many is in the sample. */
export const SAMPLED_EVERY = 256;

/** A cell with more of the sample is split. */
const MOST_SAMPLED = 8;

/** Within its branch a body has a key, with so many bits for each axis. */
export const KEY_LEVELS = 10;
const KEY_SIDE = 2 ** KEY_LEVELS;

/**
 * A cell's words. One that is split has eight children from `children` on. It deals its bodies out by their places or, if
 * `digit` is not 0, by that octal digit of a hash of their ids. A branch has its rank among all, and among this agent's.
 */
export const CELL = { children: 0, digit: 1, branch: 2, ownBranch: 3, width: 4 };

export interface Cells {
  readonly words: Uint32Array;
  /** Four for each: the centre of a cell that is split, or a branch's lowest corner and its keys to a unit of length. */
  readonly reals: FloatArray;
  /** By branch. An agent builds the branches of which it has most of the sample. */
  readonly owners: Uint32Array;
  readonly ownBranches: Uint32Array;
}

/** The sample has the lowest hashes, so the digits come from another. */
const digitOf = (id: number, digit: number): number => (mix(~id) >>> (3 * (digit - 1))) & 7;

/** The child of a cell that is split, from 0 to 7. */
function childOf(
  words: ArrayLike<number>,
  reals: ArrayLike<number>,
  cell: number,
  { values, ids }: Bodies,
  body: number,
): number {
  const at = BODY_WIDTH * body;
  const digit = words[CELL.width * cell + CELL.digit];
  if (digit > 0) return digitOf(ids[body], digit);
  return (
    +(values[at] >= reals[4 * cell]) |
    (+(values[at + 1] >= reals[4 * cell + 1]) << 1) |
    (+(values[at + 2] >= reals[4 * cell + 2]) << 2)
  );
}

/** The cell of its branch. */
export function cellOf({ words, reals }: Cells, bodies: Bodies, body: number): number {
  let cell = 0;
  for (let children; (children = words[CELL.width * cell]) > 0;)
    cell = children + childOf(words, reals, cell, bodies, body);
  return cell;
}

/** Each number's bits, with two zeros between each and the next. */
const SPREAD = counting(0, KEY_SIDE).map((whole) =>
  counting(0, KEY_LEVELS).reduce((bits, bit) => bits | (((whole >> bit) & 1) << (3 * bit)), 0),
);

export function keyOf(
  { reals }: Cells,
  cell: number,
  { values }: Bodies,
  body: number,
  round: Method['round'],
): number {
  let key = 0;
  for (let axis = 0; axis < 3; axis++) {
    const along = round(
      round(values[BODY_WIDTH * body + axis] - reals[4 * cell + axis]) * reals[4 * cell + 3],
    );
    if (along > 0) key |= SPREAD[Math.min(along, KEY_SIDE - 1) | 0] << axis;
  }
  return key;
}

function cubeAround(bounds: Box): Box {
  const half = Math.max(...AXES.map((axis) => bounds[2 * axis + 1] / 2 - bounds[2 * axis] / 2));
  return AXES.flatMap((axis) => [bounds[2 * axis], Math.min(Number.MAX_VALUE, bounds[2 * axis] + 2 * half)]);
}

/** `holders` are the agents that have the bodies of the sample, and `rank` is this one. */
export function cellsOf(
  sample: Bodies,
  holders: Uint32Array,
  bounds: Box,
  { Reals, round }: Method,
  rank: number,
): Cells {
  const [words, reals, owners, ownBranches] = [
    [0, 0, 0, 0],
    [0, 0, 0, 0],
    new Array<number>(),
    new Array<number>(),
  ];
  const areAtOnePoint = (members: readonly number[]): boolean =>
    members.every((body) =>
      AXES.every(
        (axis) => sample.values[BODY_WIDTH * body + axis] === sample.values[BODY_WIDTH * members[0] + axis],
      ),
    );
  const commonestHolder = (members: readonly number[]): number => {
    const counts: number[] = [];
    for (const body of members) counts[holders[body]] = (counts[holders[body]] ?? 0) + 1;
    return counts.reduce((best, count, agent) => (count > (counts[best] ?? 0) ? agent : best), 0);
  };

  /** `near` are the members of the nearest cell that has any. */
  function grow(
    cell: number,
    box: Box,
    members: readonly number[],
    near: readonly number[],
    lastDigit: number,
  ): void {
    if (members.length <= MOST_SAMPLED || lastDigit === KEY_LEVELS) {
      const [owner, scale] = [
        commonestHolder(near),
        round(KEY_SIDE / Math.max(box[1] - box[0], box[3] - box[2], box[5] - box[4])),
      ];
      words[CELL.width * cell + CELL.ownBranch] =
        owner === rank ? ownBranches.push(owners.length) - 1 : NOWHERE;
      words[CELL.width * cell + CELL.branch] = owners.push(owner) - 1;
      [box[0], box[2], box[4], scale < Infinity ? scale : 0].forEach(
        (value, at) => (reals[4 * cell + at] = value),
      );
      return;
    }
    const centre = AXES.map((axis) => round(box[2 * axis] / 2 + box[2 * axis + 1] / 2));
    const canHalve = centre.some((middle, axis) => middle > box[2 * axis] && middle < box[2 * axis + 1]);
    const [children, digit] = [
      words.length / CELL.width,
      canHalve && !areAtOnePoint(members) ? 0 : lastDigit + 1,
    ];
    [words[CELL.width * cell + CELL.children], words[CELL.width * cell + CELL.digit]] = [children, digit];
    centre.forEach((middle, axis) => (reals[4 * cell + axis] = middle));
    const shares: number[][] = [[], [], [], [], [], [], [], []];
    for (let child = 0; child < 8; child++) for (const list of [words, reals]) list.push(0, 0, 0, 0);
    for (const body of members) shares[childOf(words, reals, cell, sample, body)].push(body);
    shares.forEach((own, child) => {
      const part =
        digit > 0
          ? box
          : box.map((face, at) => (((child >> (at >> 1)) & 1) === at % 2 ? face : centre[at >> 1]));
      grow(children + child, part, own, own.length > 0 ? own : members, digit || lastDigit);
    });
  }

  const all = [...sample.ids.keys()];
  grow(0, cubeAround(bounds), all, all, 0);
  const rounded = new Reals(reals.length);
  rounded.set(reals);
  return {
    words: Uint32Array.from(words),
    reals: rounded,
    owners: Uint32Array.from(owners),
    ownBranches: Uint32Array.from(ownBranches),
  };
}
