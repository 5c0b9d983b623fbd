// exp, the logarithms and pow.
import type { Arithmetic } from './arithmetic.js';
import { LN2_PARTS, LOG2_E, TWO_THIRDS } from './constants.js';
import { exactProduct, exactSum, orderedSum, pairProduct, type Pair } from './pairs.js';
import { factorial, polynomial, terms } from './series.js';

/** (e^r - 1 - r) / r^2 */
const EXP_TAIL = terms(13, (k) => 1 / factorial(k + 2));
/** (2 atanh(s) - 2s) / s^3, in powers of s^2 */
const LOG_TAIL = terms(13, (k) => 2 / (2 * k + 3));
const SHORT_LOG_TAIL = LOG_TAIL.slice(0, 10);
const LOG_TAIL_AFTER_CUBE = LOG_TAIL.slice(1);

/** Past this, e^x is 0 or infinite. */
const EXP_RANGE = 800;
const SMALLEST_NORMAL = 2.2250738585072014e-308;
const TWO_TO_54 = 0x40000000000000;

/** e^(x + low), where low is tiny beside x. */
export function exp<R, T>(m: Arithmetic<R, T>, x: R, low: R | number = 0): R {
  const inRange = m.lt(m.abs(x), EXP_RANGE);
  const k = m.floor(m.add(m.mul(x, LOG2_E[0]), 0.5));
  const exactRest = m.sub(x, m.mul(k, LN2_PARTS[0]));
  const [r, rLow] = exactSum(m, exactRest, m.sub(low, m.mul(k, LN2_PARTS[1])));
  const [head, headLow] = orderedSum(m, 1, r);
  const tail = m.mul(m.mul(r, r), polynomial(m, r, EXP_TAIL));
  const power = m.add(head, m.add(m.add(headLow, m.mul(rLow, head)), tail));
  // Apply 2^k as two factors, since k can lie outside the exponents of normal numbers.
  const half = m.floor(m.mul(k, 0.5));
  const scaled = m.mul(m.mul(power, m.twoTo(half)), m.twoTo(m.sub(k, half)));
  return m.select(inRange, scaled, m.select(m.lt(x, 0), 0, m.add(x, Infinity)));
}

/** x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
function splitExponent<R, T>(m: Arithmetic<R, T>, x: R): { k: R; f: R } {
  const isSubnormal = m.lt(x, SMALLEST_NORMAL);
  const normal = m.mul(x, m.select(isSubnormal, TWO_TO_54, 1));
  const significand = m.significand(normal);
  const isHigh = m.lt(Math.SQRT2, significand);
  return {
    k: m.add(m.sub(m.exponent(normal), m.select(isSubnormal, 54, 0)), m.select(isHigh, 1, 0)),
    f: m.sub(m.mul(significand, m.select(isHigh, 0.5, 1)), 1),
  };
}

/** What every logarithm gives for 0, infinity, NaN and negative numbers. */
function withLogEdges<R, T>(m: Arithmetic<R, T>, x: R, usual: R): R {
  const positive = m.select(m.lt(x, Infinity), usual, Infinity);
  return m.select(m.lt(0, x), positive, m.select(m.eq(x, 0), -Infinity, NaN));
}

export function log<R, T>(m: Arithmetic<R, T>, x: R): R {
  const { k, f } = splitExponent(m, x);
  const s = m.div(f, m.add(f, 2));
  const square = m.mul(s, s);
  // log(1 + f) = 2 atanh(s), and 2s = f - sf: the exact f leads, and rounding falls on the small rest.
  const rest = m.mul(s, m.sub(m.mul(square, polynomial(m, square, SHORT_LOG_TAIL)), f));
  const head = m.add(m.mul(k, LN2_PARTS[0]), f);
  return withLogEdges(m, x, m.add(head, m.add(rest, m.mul(k, LN2_PARTS[1]))));
}

/** log(x) to some 64 bits, for a positive, finite x. */
function longLog<R, T>(m: Arithmetic<R, T>, x: R): Pair<R> {
  const { k, f } = splitExponent(m, x);
  const [divisor, divisorLow] = orderedSum(m, 2, f);
  const s = m.div(f, divisor);
  const [back, backLow] = exactProduct(m, s, divisor);
  const sLow = m.div(m.sub(m.sub(m.sub(f, back), backLow), m.mul(s, divisorLow)), divisor);

  const square = exactProduct(m, s, s);
  const cube = pairProduct(m, square, [s, 0]);
  const [third, thirdLow] = pairProduct(m, cube, TWO_THIRDS);
  const tail = m.mul(m.mul(cube[0], square[0]), polynomial(m, square[0], LOG_TAIL_AFTER_CUBE));
  const fromLow = m.div(m.mul(sLow, 2), m.sub(1, square[0]));

  const [series, seriesLow] = orderedSum(m, m.mul(s, 2), third);
  const [head, headLow] = orderedSum(m, m.mul(k, LN2_PARTS[0]), series);
  const lows = m.add(m.add(headLow, seriesLow), m.add(m.add(thirdLow, fromLow), m.mul(k, LN2_PARTS[1])));
  return orderedSum(m, head, m.add(lows, tail));
}

/** log(x) times a factor, rounded once, so that powers of the base give whole numbers. */
export function scaledLog<R, T>(m: Arithmetic<R, T>, x: R, factor: Pair<number>): R {
  return withLogEdges(m, x, m.add(...pairProduct(m, longLog(m, x), factor)));
}

/** The special cases are those of IEEE 754's pow. */
export function pow<R, T>(m: Arithmetic<R, T>, x: R, y: R): R {
  const base = m.abs(x);
  const [logHigh, logLow] = longLog(m, base);
  const [high, low] = pairProduct(m, [withLogEdges(m, base, logHigh), logLow], [y, 0]);
  const size = m.select(m.eq(base, 1), 1, exp(m, high, low));

  const isWhole = m.eq(m.floor(y), y);
  const halfY = m.mul(y, 0.5);
  const isOdd = m.and(isWhole, m.lt(m.floor(halfY), halfY));
  const signed = m.select(m.and(m.isNegative(x), isOdd), m.neg(size), size);
  const isComplex = m.and(m.and(m.lt(x, 0), m.lt(-Infinity, x)), m.not(isWhole));
  return m.select(m.eq(y, 0), 1, m.select(isComplex, NaN, signed));
}
