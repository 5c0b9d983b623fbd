// sin, cos and tan, accurate for arguments of any size.
import type { Arithmetic } from './arithmetic.js';
import { HALF_PI, HALF_PI_PARTS, TWO_OVER_PI_DIGITS } from './constants.js';
import { exactSum, halves, orderedSum, pairProduct } from './pairs.js';
import { alternating, factorial, polynomial, terms } from './series.js';

/** (sin r - r) / r^3 and (cos r - 1 + r^2 / 2) / r^4, in powers of r^2 */
const SIN_TAIL = terms(8, (k) => -alternating(k) / factorial(2 * k + 3));
const COS_TAIL = terms(7, (k) => alternating(k) / factorial(2 * k + 4));

/** Below this, multiples of the parts of pi/2 are exact. */
const SHORT_RANGE = 1e6;
const DIGIT = 0x1000000;
const DIGITS_NEEDED = 9;

/** x = turns * pi/2 + r + rLow, with |r| about pi/4 at most. */
type Reduced<R> = readonly [turns: R, r: R, rLow: R];

function reduceShort<R, T>(m: Arithmetic<R, T>, x: R): Reduced<R> {
  const turns = m.floor(m.add(m.mul(x, 1 / HALF_PI[0]), 0.5));
  const [first, second, third, fourth] = HALF_PI_PARTS.map((part) => m.mul(turns, -part));
  const [rough, roughLow] = exactSum(m, m.add(x, first), second);
  const [r, rLow] = exactSum(m, rough, third);
  return [turns, r, m.add(m.add(roughLow, rLow), fourth)];
}

/** Payne and Hanek's method: multiply by only those digits of 2/pi that matter modulo four. */
function reduceLong<R, T>(m: Arithmetic<R, T>, x: R): Reduced<R> {
  const exponent = m.exponent(x);
  const skipped = m.floor(m.div(m.sub(exponent, 54), 24));
  const pieces = halves(m, m.mul(m.significand(x), m.twoTo(m.sub(exponent, m.mul(skipped, 24)))));

  let [turns, sum, sumLow, sumLowest] = [m.constant(0), m.constant(0), m.constant(0), m.constant(0)];
  for (let place = 0, weight = 1 / DIGIT; place < DIGITS_NEEDED; place++, weight /= DIGIT) {
    const digit = m.mul(m.lookUp(TWO_OVER_PI_DIGITS, m.add(skipped, place)), weight);
    for (const piece of pieces) {
      const product = m.mul(piece, digit);
      const withinFour = m.sub(product, m.mul(m.floor(m.add(m.mul(product, 0.25), 0.5)), 4));
      const [total, error] = exactSum(m, sum, withinFour);
      const whole = m.floor(m.add(total, 0.5));
      const [totalLow, errorLow] = exactSum(m, sumLow, error);
      [turns, sum] = [m.add(turns, whole), m.sub(total, whole)];
      [sumLow, sumLowest] = [totalLow, m.add(sumLowest, errorLow)];
    }
  }
  const [fraction, fractionLow] = exactSum(m, sum, sumLow);
  return [turns, ...pairProduct(m, [fraction, m.add(fractionLow, sumLowest)], HALF_PI)];
}

/** The sine and cosine of what is left of |x| after whole quarter turns. */
function quadrant<R, T>(m: Arithmetic<R, T>, x: R): { turns: R; sine: R; cosine: R } {
  const size = m.abs(x);
  const isLarge = m.and(m.lt(SHORT_RANGE, size), m.lt(size, Infinity));
  const [turns, r, rLow] = m.unless(isLarge, () => reduceLong(m, size), reduceShort(m, size));
  const square = m.mul(r, r);
  const halfSquare = m.mul(square, 0.5);
  const [head, headLow] = orderedSum(m, 1, m.neg(halfSquare));
  const sineTail = m.mul(m.mul(r, square), polynomial(m, square, SIN_TAIL));
  const cosineTail = m.mul(m.mul(square, square), polynomial(m, square, COS_TAIL));
  return {
    turns,
    sine: m.add(r, m.add(sineTail, m.mul(rLow, head))),
    cosine: m.add(head, m.add(headLow, m.sub(cosineTail, m.mul(r, rLow)))),
  };
}

/** Whether the bit of the given value is set in a whole number. */
function hasBit<R, T>(m: Arithmetic<R, T>, whole: R, bit: number): T {
  const pairs = m.mul(whole, 0.5 / bit);
  return m.lt(0.4, m.sub(pairs, m.floor(pairs)));
}

function sineAfter<R, T>(m: Arithmetic<R, T>, x: R, extraTurns: number): R {
  const { turns, sine, cosine } = quadrant(m, x);
  const total = m.add(turns, extraTurns);
  const size = m.select(hasBit(m, total, 1), cosine, sine);
  return m.select(hasBit(m, total, 2), m.neg(size), size);
}

/** f(x) from f(|x|), for an odd f. */
export const odd = <R, T>(m: Arithmetic<R, T>, x: R, ofSize: R): R =>
  m.select(m.isNegative(x), m.neg(ofSize), ofSize);

export const sin = <R, T>(m: Arithmetic<R, T>, x: R): R => odd(m, x, sineAfter(m, x, 0));

export const cos = <R, T>(m: Arithmetic<R, T>, x: R): R => sineAfter(m, x, 1);

export function tan<R, T>(m: Arithmetic<R, T>, x: R): R {
  const { turns, sine, cosine } = quadrant(m, x);
  const isSteep = hasBit(m, turns, 1);
  return odd(m, x, m.div(m.select(isSteep, m.neg(cosine), sine), m.select(isSteep, sine, cosine)));
}
