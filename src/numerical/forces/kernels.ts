// The arithmetic of a force, as kernels of the IR. Each backend puts its own loops around them, and so all have the same bits.
// A kernel's inputs are its columns. Until `finish`, a pull holds the potential with the opposite sign.
import { KernelBuilder } from '../../kernel/kernel-builder.js';
import type { Kernel, Value } from '../../kernel/kernel.js';
import type { Operator } from '../../kernel/operators.js';
import { WAVE, type Ewald } from './ewald.js';
import { AXES, powersOfDegree, productOf, raised, type Powers } from './expansion.js';
import { WIDEST_ANGLE, type Method } from './method.js';
import { MASS, NODE } from './tree.js';

/** A way is a displacement along three axes, and the square of its length. */
const WAY_WIDTH = 4;

export interface ForceKernels {
  /** From a target's three coordinates to those of a source or a node. */
  readonly way: Kernel;
  /** Of a way, the strictness and a node: 1 if the node may be taken as one. */
  readonly accepts: Kernel;
  /** Of a way and a node, or a way and a body: the pull. */
  readonly ofNode: Kernel;
  readonly ofBody: Kernel;
  /** Of a pull, a target, and 1 if that has met itself as a body: what the replica reads. */
  readonly finish: Kernel;
  readonly waves?: {
    /** Of three coordinates: the same as shares of the box. */
    readonly place: Kernel;
    /** Of such a place and a wave: the pull. */
    readonly ofWave: Kernel;
    /** Of a body and a wave's turns: its mass times the cosine and the sine. */
    readonly transform: Kernel;
  };
}

/** Of the series for the sine of up to a right angle. */
const SINE_TERMS = { f32: 7, f64: 11 };

class Formulas {
  readonly #builder: KernelBuilder;

  constructor(private readonly method: Method) {
    this.#builder = new KernelBuilder(method.precision);
  }

  kernelOf(outputs: readonly Value[]): Kernel {
    return this.#builder.finish(
      new Map(),
      outputs.map((value) => ({ value, reduction: 'sum' })),
    );
  }

  #input = (slot: number): Value => this.#builder.leaf('column', slot);
  #inputs = (first: number): Value[] => AXES.map((axis) => this.#input(first + axis));
  #number = (value: number): Value => this.#builder.literal('real', value);
  #apply = (operator: Operator, ...operands: Value[]): Value => this.#builder.apply(operator, ...operands);
  #sum = (...terms: Value[]): Value => terms.reduce((a, b) => this.#apply('add', a, b), this.#number(-0));
  #product = (...factors: Value[]): Value => factors.reduce((a, b) => this.#apply('mul', a, b));
  #scaled = (value: Value, by: number): Value => this.#product(value, this.#number(by));
  #less = (a: Value, b: Value): Value => this.#apply('sub', a, b);
  #dot = (a: readonly Value[], b: readonly Value[]): Value =>
    this.#sum(...a.map((each, rank) => this.#product(each, b[rank])));
  #polynomial = (coefficients: readonly number[], x: Value): Value =>
    coefficients.map(this.#number).reduceRight((high, low) => this.#sum(this.#product(high, x), low));

  #squareWith(length: number): Value {
    return this.#sum(this.#input(3), this.#number(length * length || -0));
  }

  way(): Value[] {
    const way = AXES.map((axis) => {
      const [straight, size] = [
        this.#less(this.#input(3 + axis), this.#input(axis)),
        this.method.ewald?.box[axis].size,
      ];
      if (size === undefined) return straight;
      const [isAbove, isBelow] = [
        this.#apply('gt', straight, this.#number(size / 2)),
        this.#apply('lt', straight, this.#number(-size / 2)),
      ];
      return this.#apply(
        'addIf',
        isBelow,
        this.#apply('addIf', isAbove, straight, this.#number(-size)),
        this.#number(size),
      );
    });
    return [...way, this.#dot(way, way)];
  }

  /** openers.ts has the same test for a box of targets. */
  accepts(): Value[] {
    const [{ cushion, seam, ewald, force }, node] = [this.method, WAY_WIDTH + 2];
    const [reach, radius] = [
      this.#product(this.#input(node + NODE.reach), this.#input(WAY_WIDTH)),
      this.#input(node + NODE.radius),
    ];
    const [square, area] = [this.#squareWith(cushion), this.#product(radius, radius)];
    // As a difference, the test fails where both sides have overflowed, and where either is NaN.
    const isBeyond = (limit: Value): Value => this.#apply('ge', this.#less(square, limit), this.#number(0));
    const limits = [
      reach,
      this.#scaled(area, 1 / (WIDEST_ANGLE * WIDEST_ANGLE)),
      ...(force.readsPotential
        ? [this.#product(this.#input(node + NODE.potentialReach), this.#input(WAY_WIDTH + 1))]
        : []),
    ];
    const isFar = limits.map(isBeyond).reduce((a, b) => this.#apply('and', a, b));
    if (!ewald || seam === 0) return [isFar];
    const isOnOneSide = ewald.box
      .map(({ size }, axis) =>
        this.#apply('le', this.#sum(this.#apply('abs', this.#input(axis)), radius), this.#number(size / 2)),
      )
      .reduce((a, b) => this.#apply('and', a, b));
    return [
      this.#apply(
        'and',
        isFar,
        this.#apply('or', isOnOneSide, this.#apply('le', this.#scaled(reach, seam), area)),
      ),
    ];
  }

  /** `screen` gives the share of a derivative of 1 / distance that Ewald's waves leave to the tree. */
  #distance(): { inverse: Value; screen: (derivative: number) => Value } {
    const [{ softening, ewald }, one] = [this.method, this.#number(1)];
    const distance = this.#apply('sqrt', this.#squareWith(softening));
    const inverse = this.#apply('div', one, distance);
    if (!ewald) return { inverse, screen: () => one };
    const share = this.#scaled(this.#input(3), 1 / (ewald.cutoff * ewald.cutoff));
    const isWithin = this.#apply('lt', share, one);
    const [clamped, inCutoffs] = [
      this.#apply('select', isWithin, share, one),
      this.#scaled(distance, 1 / ewald.cutoff),
    ];
    const beyond =
      softening > 0
        ? this.#apply('sqrt', this.#apply('div', this.#squareWith(softening), this.#input(3)))
        : one;
    const [w, ratio] = [this.#less(one, clamped), this.#apply('select', isWithin, inCutoffs, beyond)];
    const powerOf = (derivative: number): Value =>
      derivative === 0 ? ratio : this.#product(powerOf(derivative - 1), this.#product(ratio, ratio));
    return {
      inverse,
      screen: (derivative) =>
        this.#less(
          one,
          this.#product(this.#polynomial(ewald.polynomialOf(derivative), w), powerOf(derivative)),
        ),
    };
  }

  // Here and below, a distance is never raised past its square. So f32 holds them in most units.
  ofBody(): Value[] {
    const { inverse, screen } = this.#distance();
    const potential = this.#product(this.#input(WAY_WIDTH + MASS), inverse);
    const size = this.#product(potential, inverse, screen(1));
    return [
      ...this.#inputs(0).map((each) => this.#product(this.#product(each, inverse), size)),
      this.#product(potential, screen(0)),
    ];
  }

  ofNode(): Value[] {
    const [{ expansion }, { inverse, screen }] = [this.method, this.#distance()];
    const moment = (powers: Powers, traces: number): Value =>
      this.#input(WAY_WIDTH + NODE.moments + expansion.rankOf(powers, traces));
    const angle = this.#product(this.#input(WAY_WIDTH + NODE.radius), inverse);
    const direction = this.#inputs(0).map((each) => this.#product(each, inverse));
    const arm = direction.map((each) => this.#product(each, angle));
    /** Over the factorials of the powers. */
    const monomial = (powers: Powers): Value => {
      const axis = powers.findIndex(Boolean);
      return axis < 0
        ? this.#number(1)
        : this.#product(monomial(raised(powers, axis, -1)), this.#scaled(arm[axis], 1 / powers[axis]));
    };
    const anglePower = (traces: number): Value =>
      traces === 0 ? this.#number(1) : this.#product(anglePower(traces - 1), this.#product(angle, angle));

    // The terms are gathered by their derivative, from the smallest up.
    let [potential, radial, sideways] = [this.#sum(), this.#sum(), AXES.map(() => this.#sum())];
    for (let derivative = expansion.order; derivative >= 0; derivative--) {
      let [value, gradient] = [this.#sum(), AXES.map(() => this.#sum())];
      for (let traces = Math.min(derivative, expansion.order - derivative); traces >= 0; traces--) {
        const [degree, weight] = [derivative - traces, anglePower(traces)];
        const lower = powersOfDegree(degree - 1);
        const slope = AXES.map((axis) =>
          this.#sum(
            ...lower.map((powers) => this.#product(monomial(powers), moment(raised(powers, axis), traces))),
          ),
        );
        // By Euler's theorem, a polynomial of one degree follows from its gradient.
        const term = degree > 0 ? this.#scaled(this.#dot(arm, slope), 1 / degree) : moment([0, 0, 0], traces);
        value = this.#sum(value, this.#product(term, weight));
        if (degree > 0)
          gradient = gradient.map((each, axis) => this.#sum(each, this.#product(slope[axis], weight)));
      }
      potential = this.#sum(potential, this.#product(value, screen(derivative)));
      radial = this.#sum(
        radial,
        this.#product(this.#scaled(value, 2 * derivative + 1), screen(derivative + 1)),
      );
      if (derivative > 0)
        sideways = sideways.map((each, axis) =>
          this.#sum(each, this.#product(gradient[axis], screen(derivative))),
        );
    }
    const [along, across] = [this.#product(radial, inverse, inverse), this.#product(angle, inverse)];
    return [
      ...AXES.map((axis) =>
        this.#less(this.#product(direction[axis], along), this.#product(sideways[axis], across, inverse)),
      ),
      this.#product(potential, inverse),
    ];
  }

  finish(): Value[] {
    const [{ softening, ewald }, mass, hasMet] = [this.method, this.#input(4 + MASS), this.#input(8)];
    // A target that has not met itself lay in a node that it took as one.
    const own = this.#apply(
      'select',
      hasMet,
      this.#number(ewald?.atZero ?? 0),
      this.#number(Number.isFinite(this.method.round(1 / softening)) ? 1 / softening : 0),
    );
    const term = this.#apply('select', own, this.#product(mass, own), this.#number(0));
    return [...this.#inputs(0), this.#less(term, this.#input(3))];
  }

  place({ box }: Ewald): Value[] {
    return box.map(({ origin, size }, axis) =>
      this.#apply('div', this.#sum(this.#input(axis), this.#number(-origin)), this.#number(size)),
    );
  }

  /** Each half of a period is the other's mirror image. So what the series gets wrong cancels over bodies that are spread evenly. */
  #cosineOf(turns: Value): Value {
    const rest = this.#less(turns, this.#apply('floor', this.#sum(turns, this.#number(0.5))));
    const fromZero = this.#less(this.#number(0.25), this.#apply('abs', rest));
    const series = Array.from({ length: SINE_TERMS[this.method.precision] }, (_, term) =>
      productOf(2 * term + 1, (rank) => ((rank % 2 === 1 ? -2 : 2) * Math.PI) / (rank + 1)),
    );
    return this.#product(this.#polynomial(series, this.#product(fromZero, fromZero)), fromZero);
  }

  #cosineAndSine(place: readonly Value[], turns: readonly Value[]): Value[] {
    const phase = this.#dot(place, turns);
    return [phase, this.#less(phase, this.#number(0.25))].map((each) => this.#cosineOf(each));
  }

  ofWave(): Value[] {
    const [cosine, sine] = this.#cosineAndSine(this.#inputs(0), this.#inputs(3));
    const amplitudes = [WAVE.cosine, WAVE.sine].map((field) => this.#input(3 + field));
    const slope = this.#less(this.#product(amplitudes[1], cosine), this.#product(amplitudes[0], sine));
    return [
      ...this.#inputs(3 + WAVE.vector).map((each) => this.#product(each, slope)),
      this.#dot(amplitudes, [cosine, sine]),
    ];
  }

  transform(ewald: Ewald): Value[] {
    return this.#cosineAndSine(this.place(ewald), this.#inputs(4)).map((each) =>
      this.#product(each, this.#input(MASS)),
    );
  }
}

export function forceKernelsOf(method: Method): ForceKernels {
  const [formulas, { ewald }] = [new Formulas(method), method];
  return {
    way: formulas.kernelOf(formulas.way()),
    accepts: formulas.kernelOf(formulas.accepts()),
    ofNode: formulas.kernelOf(formulas.ofNode()),
    ofBody: formulas.kernelOf(formulas.ofBody()),
    finish: formulas.kernelOf(formulas.finish()),
    waves: ewald && {
      place: formulas.kernelOf(formulas.place(ewald)),
      ofWave: formulas.kernelOf(formulas.ofWave()),
      transform: formulas.kernelOf(formulas.transform(ewald)),
    },
  };
}
