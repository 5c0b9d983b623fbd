// Which of some boxes may hold a target that opens a node. It is the test of kernels.ts, and errs on the side of opening.
import type { FloatArray } from '../../kernel/precision.js';
import type { Box } from '../roaming/boxes.js';
import { WIDEST_ANGLE, type Method } from './method.js';
import { NODE, type Strictness } from './tree.js';

/** These leave room for the rounding of a walk's own test, in f32 too. */
const MARGIN = 1 + 2 ** -12;
const COORDINATE_ROUNDING = 2 ** -21;
const SQUARES = { f32: { least: 1e-36, most: 1e38 }, f64: { least: 1e-306, most: 1e308 } };

export class Openers {
  /** The boxes, by where their faces begin. Those that have opened the nodes so far come first. */
  readonly #order: Uint32Array;
  readonly #faces: Float64Array;
  /** Of the space, if it wraps. */
  readonly #sizes: Float64Array;
  readonly #slack: number;

  constructor(
    boxes: readonly Box[],
    private readonly strictness: Strictness,
    private readonly method: Method,
  ) {
    const space = method.ewald?.box ?? [];
    this.#order = Uint32Array.from(boxes, (box, rank) => rank * box.length);
    this.#faces = Float64Array.from(boxes.flat());
    this.#sizes = Float64Array.from(space, ({ size }) => size);
    this.#slack =
      COORDINATE_ROUNDING * Math.max(0, ...space.map(({ origin, size }) => Math.abs(origin) + size));
  }

  /** Squared. It is NaN where the node may lie within `seamWidth` of half the space from a target. */
  #distanceOf(nodes: FloatArray, at: number, box: number, seamWidth: number): number {
    const faces = this.#faces;
    const sizes = this.#sizes;
    let square = this.method.cushion * this.method.cushion;
    for (let axis = 0; axis < 3; axis++) {
      const below = faces[box + 2 * axis] - nodes[at + axis];
      const above = nodes[at + axis] - faces[box + 2 * axis + 1];
      let gap = Math.max(below, above, 0);
      if (sizes.length > 0) {
        const farthest = -Math.min(below, above);
        if (Math.max(gap - sizes[axis] / 2, sizes[axis] / 2 - farthest) < seamWidth) return NaN;
        gap = Math.max(0, Math.min(gap, sizes[axis] - farthest) - this.#slack);
      }
      square += gap * gap;
    }
    return square;
  }

  /** Of the first so many boxes, which have opened its parent. It puts those that open it first, and gives their number. */
  among(count: number, nodes: FloatArray, node: number): number {
    const { stride, seam, force, precision } = this.method;
    const order = this.#order;
    const at = stride * node;
    const radius = nodes[at + NODE.radius];
    const reach = MARGIN * nodes[at + NODE.reach] * this.strictness[0];
    const ofPotential = force.readsPotential
      ? MARGIN * nodes[at + NODE.potentialReach] * this.strictness[1]
      : 0;
    const limit = Math.max(reach, ofPotential, (MARGIN * radius * radius) / (WIDEST_ANGLE * WIDEST_ANGLE));
    if (!(limit < SQUARES[precision].most)) return count;
    const least = limit > 0 ? limit + SQUARES[precision].least : 0;
    const seamWidth = reach * seam > radius * radius ? MARGIN * radius + this.#slack : -Infinity;
    let openers = 0;
    for (let rank = 0; rank < count; rank++) {
      const box = order[rank];
      if (this.#distanceOf(nodes, at, box, seamWidth) >= least) continue;
      order[rank] = order[openers];
      order[openers++] = box;
    }
    return openers;
  }
}
