// The top of a force's tree: an octree of cells, grown from a sample of the sources that their ids alone pick. So all
// agents make the same one, and its leaves, the branches, have a bounded number of bodies however those are clustered.
// shaders/forces/sort.wgsl finds a body's branch and key by the same arithmetic.
import { counting, highestOf } from '../../base/collections.js';
import { NOWHERE } from '../../kernel/kernel.js';
import type { FloatArray } from '../../kernel/precision.js';
import { mix } from '../../math/mix.js';
import type { Box } from '../roaming/boxes.js';
import { AXES } from './expansion.js';
import type { Method } from './method.js';
import { BODY_WIDTH, type Bodies } from './tree.js';

/** Of so many sources, the share that is in the sample. */
export const sampledShareOf = (count: number): number => Math.max(1 / 512, 64 / count);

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
  /** This agent's, and by branch the rank among those or `NOWHERE`. */
  readonly ownBranches: Uint32Array;
  readonly ownRanks: Uint32Array;
}

/** The sample has the lowest hashes, so the digits come from another. */
const digitOf = (id: number, digit: number): number => (mix(~id) >>> (3 * (digit - 1))) & 7;

/** The child of a cell that is split, from 0 to 7. */
function childOf(
  { words, reals }: Pick<Cells, 'words' | 'reals'>,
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
export function cellOf(cells: Cells, bodies: Bodies, body: number): number {
  let cell = 0;
  for (let children; (children = cells.words[CELL.width * cell + CELL.children]) > 0;)
    cell = children + childOf(cells, cell, bodies, body);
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

/** From a lower face that is very far out, a side may round to less than reaches the upper one. */
function cubeAround(bounds: Box): Box {
  const half = Math.max(...AXES.map((axis) => bounds[2 * axis + 1] / 2 - bounds[2 * axis] / 2));
  return AXES.flatMap((axis) => [
    bounds[2 * axis],
    Math.max(bounds[2 * axis + 1], Math.min(Number.MAX_VALUE, bounds[2 * axis] + 2 * half)),
  ]);
}

class Octree {
  words = new Uint32Array(CELL.width);
  reals: FloatArray;
  readonly owners: number[] = [];
  readonly ownBranches: number[] = [];
  count = 1;
  /** The sample's bodies. Those of a cell lie together. */
  readonly #order: Uint32Array;
  readonly #spare: Uint32Array;
  readonly #children: Uint8Array;
  /** By agent. They are 0 between uses. */
  readonly #votes: Uint32Array;

  constructor(
    private readonly sample: Bodies,
    private readonly holders: Uint32Array,
    private readonly method: Method,
    private readonly rank: number,
  ) {
    const { length } = holders;
    this.reals = new method.Reals(4);
    [this.#order, this.#spare, this.#children] = [
      counting(0, length),
      new Uint32Array(length),
      new Uint8Array(length),
    ];
    this.#votes = new Uint32Array(highestOf(holders) + 1);
  }

  /** The agent that has most of these, or else `otherwise`. */
  #ownerOf(first: number, end: number, otherwise: number): number {
    const votes = this.#votes;
    let owner = otherwise;
    for (let at = first; at < end; at++) {
      const holder = this.holders[this.#order[at]];
      if (++votes[holder] > votes[owner]) owner = holder;
    }
    for (let at = first; at < end; at++) votes[this.holders[this.#order[at]]] = 0;
    return owner;
  }

  #areAtOnePoint(first: number, end: number): boolean {
    const { values } = this.sample;
    for (let at = first + 1; at < end; at++)
      for (let axis = 0; axis < 3; axis++)
        if (values[BODY_WIDTH * this.#order[at] + axis] !== values[BODY_WIDTH * this.#order[first] + axis])
          return false;
    return true;
  }

  #makeBranch(cell: number, box: Box, owner: number): void {
    const scale = this.method.round(KEY_SIDE / Math.max(box[1] - box[0], box[3] - box[2], box[5] - box[4]));
    this.words[CELL.width * cell + CELL.ownBranch] =
      owner === this.rank ? this.ownBranches.push(this.owners.length) - 1 : NOWHERE;
    this.words[CELL.width * cell + CELL.branch] = this.owners.push(owner) - 1;
    for (let axis = 0; axis < 3; axis++) this.reals[4 * cell + axis] = box[2 * axis];
    this.reals[4 * cell + 3] = scale < Infinity ? scale : 0;
  }

  /** Gives the first of them. */
  #addChildren(): number {
    const { words, reals } = this;
    this.count += 8;
    if (CELL.width * this.count > words.length) {
      (this.words = new Uint32Array(2 * CELL.width * this.count)).set(words);
      (this.reals = new this.method.Reals(2 * 4 * this.count)).set(reals);
    }
    return this.count - 8;
  }

  /** Orders a cell's part of the sample by child, and gives where that of each child ends. */
  #dealOut(cell: number, first: number, end: number): number[] {
    const order = this.#order;
    const children = this.#children;
    const places = [first, 0, 0, 0, 0, 0, 0, 0, 0];
    for (let at = first; at < end; at++)
      places[1 + (children[at] = childOf(this, cell, this.sample, order[at]))]++;
    for (let child = 1; child < 8; child++) places[child] += places[child - 1];
    for (let at = first; at < end; at++) this.#spare[places[children[at]]++] = order[at];
    for (let at = first; at < end; at++) order[at] = this.#spare[at];
    return places;
  }

  /** The cell holds the sample from `first` to before `end`. With none of it, its owner is its parent's. */
  grow(cell: number, box: Box, first: number, end: number, parentOwner: number, lastDigit: number): void {
    const owner = this.#ownerOf(first, end, parentOwner);
    if (end - first <= MOST_SAMPLED || lastDigit === KEY_LEVELS) return this.#makeBranch(cell, box, owner);
    const children = this.#addChildren();
    let canHalve = false;
    for (let axis = 0; axis < 3; axis++) {
      const middle = this.method.round(box[2 * axis] / 2 + box[2 * axis + 1] / 2);
      canHalve ||= middle > box[2 * axis] && middle < box[2 * axis + 1];
      this.reals[4 * cell + axis] = middle;
    }
    const digit = canHalve && !this.#areAtOnePoint(first, end) ? 0 : lastDigit + 1;
    this.words[CELL.width * cell + CELL.children] = children;
    this.words[CELL.width * cell + CELL.digit] = digit;
    const ends = this.#dealOut(cell, first, end);
    for (let child = 0; child < 8; child++) {
      const part = box.slice();
      for (let axis = 0; digit === 0 && axis < 3; axis++)
        part[2 * axis + 1 - ((child >> axis) & 1)] = this.reals[4 * cell + axis];
      this.grow(
        children + child,
        part,
        child > 0 ? ends[child - 1] : first,
        ends[child],
        owner,
        digit || lastDigit,
      );
    }
  }
}

/** `holders` are the agents that have the bodies of the sample, and `rank` is this one. */
export function cellsOf(
  sample: Bodies,
  holders: Uint32Array,
  bounds: Box,
  method: Method,
  rank: number,
): Cells {
  const tree = new Octree(sample, holders, method, rank);
  tree.grow(0, cubeAround(bounds), 0, holders.length, 0, 0);
  const ownRanks = new Uint32Array(tree.owners.length).fill(NOWHERE);
  tree.ownBranches.forEach((branch, own) => (ownRanks[branch] = own));
  return {
    ownRanks,
    words: tree.words.subarray(0, CELL.width * tree.count),
    reals: tree.reals.subarray(0, 4 * tree.count),
    owners: new Uint32Array(tree.owners),
    ownBranches: new Uint32Array(tree.ownBranches),
  };
}
