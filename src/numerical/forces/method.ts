// How a force is summed. All of it follows from the scenario and the precision, and none from the backend.
import { OPERATORS } from '../../kernel/operators.js';
import { FLOAT_ARRAYS, roundingIn, type FloatArray, type Precision } from '../../kernel/precision.js';
import { Ewald } from './ewald.js';
import { Expansion } from './expansion.js';
import type { Force } from './plan.js';
import { NODE } from './tree.js';

/** Up to so many sources are summed directly. */
export const MOST_DIRECT = 2048;

/** No group is taken as one from nearer than its radius over this, however light it is. */
export const WIDEST_ANGLE = 0.8;

/** Down to the first of these errors, the fastest order is 2. Each further one takes one more. */
const ORDER_STEPS = [5e-4, 5e-5, 5e-6, 5e-7, 5e-8];

/** Below this error, and in a box, the rounding of a long sum in f32 would count. */
const PLAINLY_SUMMED = 1e-4;

/** A node's reach has a root that is taken by so many square roots, which all backends round alike. */
export const ROOT_BITS = 4;

const LARGEST = { f32: 1e38, f64: 1e308 };

export const power = (base: number, exponent: number): number => OPERATORS.pow.evaluate(base, exponent, 0, 0);

function orderFor({ error, box, readsPotential }: Method['force']): number {
  // In a box, the pulls of far groups are many times what is left of them.
  const order = 2 + ORDER_STEPS.filter((step) => error < step).length + Number(!!box);
  // Where bodies fill it evenly, the first term that an odd order leaves out shifts every group's potential the same way.
  return box && readsPotential ? order + (order % 2) : order;
}

export class Method {
  readonly expansion: Expansion;
  readonly ewald: Ewald | undefined;
  /** The reals of a node. */
  readonly stride: number;
  /** A node with more bodies has children. One with fewer than `fewestGrouped` is cheaper body by body. */
  readonly leafSize: number;
  readonly fewestGrouped: number;
  /** A node with more weight is never taken as one, since its moments might overflow. */
  readonly heaviest: number;
  /**
   * A node's reaches are its squared radius times a power of sqrt(spread) over the radius or, for the potential, over the
   * radius' root. This is the exponent times 2^ROOT_BITS.
   */
  readonly rootSteps: number;
  /** Whether a target's sums carry what their rounding loses. */
  readonly isCompensated: boolean;
  readonly softening: number;
  /** Its square counts towards a target's distance from a node. Ewald's smooth part is not softened, and so limits it. */
  readonly cushion: number;
  /** A node's reach is stretched by this where its bodies may lie on both sides of half the box. Only softening jumps there. */
  readonly seam: number;
  /** Whether the targets are the sources. */
  readonly isMutual: boolean;
  readonly Reals: new (length: number) => FloatArray;
  readonly round: (value: number) => number;

  constructor(
    readonly force: Pick<Force, 'of' | 'on' | 'softening' | 'error' | 'box' | 'axisCount' | 'readsPotential'>,
    readonly precision: Precision,
    order = orderFor(force),
  ) {
    const { of, on, softening, error, box } = force;
    this.expansion = new Expansion(order);
    this.ewald = box && new Ewald(box, error);
    const { length } = this.expansion.moments;
    this.stride = 4 * Math.ceil((NODE.moments + length) / 4);
    this.fewestGrouped = 2 + (length >> 2);
    this.leafSize = Math.max(32, length);
    this.rootSteps = Math.min(2 ** ROOT_BITS - 1, Math.round(2 ** (ROOT_BITS + 2) / (order + 3)));
    this.isCompensated = precision === 'f32' && (error < PLAINLY_SUMMED || !!box);
    [this.softening, this.isMutual] = [softening, of === on];
    const cutoff = this.ewald?.cutoff ?? Infinity;
    this.heaviest = roundingIn(precision)(
      LARGEST[precision] / 64 / Math.max(...this.expansion.factors.map(Math.abs)),
    );
    this.cushion = Math.min(softening, cutoff / 8);
    this.seam = softening / cutoff > 0 ? 1 / this.strictnessOf(power(Math.min(1, softening / cutoff), 2)) : 0;
    [this.Reals, this.round] = [FLOAT_ARRAYS[precision], roundingIn(precision)];
  }

  /** tree.ts says what it is for. */
  strictnessOf(tolerance: number): number {
    return Math.min(LARGEST[this.precision], power(tolerance, -this.rootSteps / 2 ** (ROOT_BITS + 1)));
  }
}
