// The terms of a multipole expansion. A body at y from its group's centre lies at a squared distance of
// s^2 + 2 d.y + y^2 from a target, and the expansion is the Taylor series of 1 / distance in what is added to s^2.
// Unlike one in spherical harmonics, it also holds with softening and with Ewald's screening.
import { sum } from '../../base/sum.js';

export type Powers = readonly [x: number, y: number, z: number];

/** The sum over a group of mass * y^powers * (y^2)^traces, where y is in units of the group's radius. */
export interface Moment {
  readonly powers: Powers;
  readonly traces: number;
  /** A node holds it times this. */
  readonly factor: number;
}

export const AXES = [0, 1, 2] as const;

export const degreeOf = (powers: Powers): number => sum(powers);

export const raised = ([x, y, z]: Powers, axis: number, by = 1): Powers => [
  axis === 0 ? x + by : x,
  axis === 1 ? y + by : y,
  axis === 2 ? z + by : z,
];

export function powersOfDegree(degree: number): Powers[] {
  const all: Powers[] = [];
  for (let x = degree; x >= 0; x--) for (let y = degree - x; y >= 0; y--) all.push([x, y, degree - x - y]);
  return all;
}

/** The product of so many factors. */
export const productOf = (count: number, factor: (rank: number) => number): number =>
  Array.from({ length: count }, (_, rank) => factor(rank)).reduce((a, b) => a * b, 1);

/** Of (d.y)^degree * (y^2)^traces in the series, times the factorial of the degree. */
const coefficientOf = (degree: number, traces: number): number =>
  productOf(degree + traces, (rank) => -(2 * rank + 1)) / productOf(traces, (rank) => 2 * (rank + 1));

export class Expansion {
  /** Those without traces come first, by degree. */
  readonly moments: readonly Moment[];
  readonly plainCount: number;
  /** For each of those but the first: an earlier one, and the axis along which it has one power more. */
  readonly lower: Uint16Array;
  readonly axis: Uint8Array;
  /** For each of the rest in turn, the three earlier ones that add up to it. */
  readonly addends: Uint16Array;
  readonly factors: Float64Array;
  /** For each axis, [to, from]: adding the shift times one moment to another, in this order, moves the centre. */
  readonly shifts: readonly Uint16Array[];
  readonly #ranks = new Map<string, number>();

  constructor(readonly order: number) {
    const moments: Moment[] = [];
    for (let traces = 0; 2 * traces <= order; traces++)
      for (let degree = 0; degree + 2 * traces <= order; degree++)
        for (const powers of powersOfDegree(degree)) {
          this.#ranks.set([...powers, traces].join(), moments.length);
          moments.push({ powers, traces, factor: coefficientOf(degree, traces) });
        }
    const plain = moments.filter(({ traces }) => traces === 0).map(({ powers }) => powers);
    [this.moments, this.plainCount] = [moments, plain.length];
    this.factors = Float64Array.from(moments, ({ factor }) => factor);
    this.axis = Uint8Array.from(plain, (powers) => Math.max(0, powers.findIndex(Boolean)));
    this.lower = Uint16Array.from(
      plain,
      (powers, rank) => rank && this.rankOf(raised(powers, this.axis[rank], -1)),
    );
    this.addends = Uint16Array.from(
      moments
        .slice(plain.length)
        .flatMap(({ powers, traces }) =>
          AXES.map((axis) => this.rankOf(raised(powers, axis, 2), traces - 1)),
        ),
    );
    this.shifts = AXES.map((axis) => {
      const pass = (least: number): number[] =>
        plain
          .toReversed()
          .flatMap((powers) => (powers[axis] > least ? [powers, raised(powers, axis, -1)] : []))
          .map((powers) => this.rankOf(powers));
      return Uint16Array.from(Array.from({ length: order }, (_, least) => pass(least)).flat());
    });
  }

  rankOf(powers: Powers, traces = 0): number {
    return this.#ranks.get([...powers, traces].join()) ?? NaN;
  }
}
