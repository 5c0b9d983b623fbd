// A sine for f32, at a quarter of the cost. It is not accurate enough to be rounded blindly. But where all values within
// its error round alike, the accurate sine rounds so too, and only one argument in 30,000 is left for that.
import type { Arithmetic } from './arithmetic.js';
import { HALF_PI, HALF_PI_PARTS } from './constants.js';
import { alternating, factorial, polynomial, terms } from './series.js';

/** By how many half turns each is ahead of the sine. */
export const QUICK_PHASES = { sin: 0, cos: 0.5 };

export type QuickFunction = keyof typeof QUICK_PHASES;

export const isQuick = (name: string): name is QuickFunction => name in QUICK_PHASES;

/** For an f32 up to this size, the error is below this share of the value. */
export const QUICK_RANGE = 1024;
export const QUICK_ERROR = 1 / 0x10000000000;

/** sin r / r, in powers of r^2 */
export const SERIES = terms(9, (k) => alternating(k) / factorial(2 * k + 1));

export const PI_PARTS = [2 * HALF_PI_PARTS[0], 2 * (HALF_PI_PARTS[1] + HALF_PI_PARTS[2])];

/** A sum with this has no bits below the point. */
export const ROUNDER = 0x18000000000000;

const nearestWhole = <R, T>(m: Arithmetic<R, T>, x: R): R => m.sub(m.add(x, ROUNDER), ROUNDER);

export function quickSine<R, T>(m: Arithmetic<R, T>, x: R, phase: number): R {
  const scaled = m.mul(x, 0.5 / HALF_PI[0]);
  const halfTurns = nearestWhole(m, phase ? m.add(scaled, phase) : scaled);
  const taken = phase ? m.sub(halfTurns, phase) : halfTurns;
  const r = m.sub(m.sub(x, m.mul(taken, PI_PARTS[0])), m.mul(taken, PI_PARTS[1]));
  const turns = m.mul(halfTurns, 0.5);
  const sign = m.sub(1, m.mul(m.abs(m.sub(turns, nearestWhole(m, turns))), 4));
  return m.mul(m.mul(r, sign), polynomial(m, m.mul(r, r), SERIES));
}
