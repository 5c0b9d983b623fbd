// atan2, and asin, acos and atan by way of it.
import type { Arithmetic } from './arithmetic.js';
import { ATAN_HALF, HALF_PI, PI, QUARTER_PI } from './constants.js';
import { alternating, polynomial, terms } from './series.js';
import { odd } from './trigonometric.js';

/** (atan t - t) / t^3, in powers of t^2 */
const ATAN_TAIL = terms(18, (k) => -alternating(k) / (2 * k + 3));

/** atan of a slope from 0 to 1, as that of the nearest of 0, 1/2 and 1 plus a small correction. */
function shallowAngle<R, T>(m: Arithmetic<R, T>, slope: R): R {
  const [isLow, isMiddle] = [m.lt(slope, 0.375), m.lt(slope, 0.72)];
  const nearest = (low: number, middle: number, high: number): R =>
    m.select(isLow, low, m.select(isMiddle, middle, high));
  const known = nearest(0, 0.5, 1);
  const t = m.div(m.sub(slope, known), m.add(m.mul(slope, known), 1));
  const square = m.mul(t, t);
  const tail = m.mul(m.mul(t, square), polynomial(m, square, ATAN_TAIL));
  const rest = m.add(t, m.add(tail, nearest(0, ATAN_HALF[1], QUARTER_PI[1])));
  return m.add(nearest(0, ATAN_HALF[0], QUARTER_PI[0]), rest);
}

export function atan2<R, T>(m: Arithmetic<R, T>, y: R, x: R): R {
  const [rise, run] = [m.abs(y), m.abs(x)];
  const isSteep = m.lt(run, rise);
  const quotient = m.div(m.select(isSteep, run, rise), m.select(isSteep, rise, run));
  // Two zeros and two infinities have an angle, though they have no quotient.
  const shallow = shallowAngle(m, m.select(m.eq(rise, run), m.select(m.eq(run, 0), 0, 1), quotient));
  const isBehind = m.isNegative(x);
  const axis = (part: 0 | 1): R => m.select(isSteep, HALF_PI[part], m.select(isBehind, PI[part], 0));
  const forward = m.select(isSteep, m.neg(shallow), shallow);
  const turn = m.select(isBehind, m.neg(forward), forward);
  return odd(m, y, m.add(axis(0), m.add(turn, axis(1))));
}

export const atan = <R, T>(m: Arithmetic<R, T>, x: R): R => atan2(m, x, m.constant(1));

const otherLeg = <R, T>(m: Arithmetic<R, T>, x: R): R => m.sqrt(m.mul(m.sub(1, x), m.add(1, x)));

export const asin = <R, T>(m: Arithmetic<R, T>, x: R): R => atan2(m, x, otherLeg(m, x));

export const acos = <R, T>(m: Arithmetic<R, T>, x: R): R => atan2(m, otherLeg(m, x), x);
