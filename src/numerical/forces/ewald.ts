// Ewald's sum splits 1 / r into a smooth part, which a few waves carry over all images, and a rest that is short.
// Here the smooth part is 1 / r itself beyond half the box, and its Taylor polynomial in w = 1 - (r / cutoff)^2 within.
// So the rest is exactly 0 for all but the nearest image, and needs no error function.
import { productOf } from './expansion.js';
import type { ForcePlan } from './plan.js';

/** A wave is so many reals: its turns along each axis, its amplitudes of the cosine and the sine, and its wave vector. */
export const WAVE = { cosine: 3, sine: 4, vector: 5, width: 8 };

/** The waves that are left out have at most this share of the error in their spectrum. */
const SHARE_OF_ERROR = 1 / 6;

const SERIES_TERMS = 100;

export class Ewald {
  readonly cutoff: number;
  /** Of the polynomial. */
  readonly degree: number;
  /** [wave][turns along each axis]. Of two opposite waves there is one, and the first is that of no turns. */
  readonly #turns: number[] = [0, 0, 0];
  readonly #weights: number[];

  constructor(
    readonly box: NonNullable<ForcePlan['box']>,
    error: number,
  ) {
    const sizes = box.map(({ size }) => size);
    this.cutoff = Math.min(...sizes) / 2;
    // For a wave number times the cutoff, the best degree is about half of it, and leaves this much of the spectrum.
    let reach = 12;
    const left = (): number => productOf(reach >> 1, (rank) => (2 * rank + 3) / reach) / reach;
    while (left() > SHARE_OF_ERROR * error) reach++;
    this.degree = reach >> 1;

    const [a, b, c] = sizes.map((size) => (2 * Math.PI * this.cutoff) / size);
    const unit = (4 * Math.PI * (this.cutoff / sizes[0]) * (this.cutoff / sizes[1])) / sizes[2];
    // The background takes away what the short part would give of the mass, if that were spread evenly.
    this.#weights = [-unit / (4 * this.degree + 6)];
    const [mostY, mostZ] = [b, c].map((step) => Math.floor(reach / step));
    for (let x = 0; x * a <= reach; x++)
      for (let y = x > 0 ? -mostY : 0; y <= mostY; y++)
        for (let z = x > 0 || y > 0 ? -mostZ : 1; z <= mostZ; z++) {
          const square = x * a * (x * a) + y * b * (y * b) + z * c * (z * c);
          if (square > reach * reach) continue;
          this.#turns.push(x, y, z);
          this.#weights.push((2 * unit * this.#spectrumAt(square)) / square);
        }
  }

  get waveCount(): number {
    return this.#weights.length;
  }

  /** Of the density whose potential the smooth part is. It is the series of a spherical Bessel function. */
  #spectrumAt(square: number): number {
    let value = 1;
    for (let term = SERIES_TERMS; term > 0; term--)
      value = 1 - (value * square) / (2 * term * (2 * this.degree + 2 * term + 1));
    return value;
  }

  /** The coefficients in w of a derivative of the smooth part, as a share of what that is at the cutoff. */
  polynomialOf(derivative: number): number[] {
    return Array.from({ length: Math.max(1, this.degree + 1 - derivative) }, (_, power) =>
      productOf(power, (rank) => (derivative + rank + 0.5) / (rank + 1)),
    );
  }

  /** The smooth part at no distance, which the waves give every body of its own mass. */
  get atZero(): number {
    return this.polynomialOf(0).reduce((a, b) => a + b) / this.cutoff;
  }

  /** `sums` are [wave][cosine, sine], each of mass times that over all sources. Without them the amplitudes are 0. */
  wavesOf(sums?: Float64Array): Float64Array {
    const waves = new Float64Array(this.waveCount * WAVE.width);
    this.#weights.forEach((weight, wave) => {
      const at = wave * WAVE.width;
      for (let axis = 0; axis < 3; axis++) {
        waves[at + axis] = this.#turns[3 * wave + axis];
        waves[at + WAVE.vector + axis] = (2 * Math.PI * waves[at + axis]) / this.box[axis].size;
      }
      if (!sums) return;
      waves[at + WAVE.cosine] = weight * sums[2 * wave];
      waves[at + WAVE.sine] = weight * sums[2 * wave + 1];
    });
    return waves;
  }
}
