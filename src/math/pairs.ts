// Sums and products to twice the precision, as a rounded value and its error (Knuth; Dekker).
import type { Arithmetic } from './arithmetic.js';

export type Pair<R> = readonly [high: R, low: R];

export function exactSum<R, T>(m: Arithmetic<R, T>, a: R | number, b: R | number): Pair<R> {
  const sum = m.add(a, b);
  const fromB = m.sub(sum, a);
  return [sum, m.add(m.sub(a, m.sub(sum, fromB)), m.sub(b, fromB))];
}

/** For |a| >= |b|, or a = 0. */
export function orderedSum<R, T>(m: Arithmetic<R, T>, a: R | number, b: R): Pair<R> {
  const sum = m.add(a, b);
  return [sum, m.sub(b, m.sub(sum, a))];
}

/** Splits a number into two halves of 26 bits each. */
export function halves<R, T>(m: Arithmetic<R, T>, a: R | number): Pair<R> {
  const spread = m.mul(a, 0x8000001);
  const high = m.sub(spread, m.sub(spread, a));
  return [high, m.sub(a, high)];
}

export function exactProduct<R, T>(m: Arithmetic<R, T>, a: R | number, b: R | number): Pair<R> {
  const product = m.mul(a, b);
  const [aHigh, aLow] = halves(m, a);
  const [bHigh, bLow] = halves(m, b);
  const leading = m.add(m.sub(m.mul(aHigh, bHigh), product), m.mul(aHigh, bLow));
  return [product, m.add(m.add(leading, m.mul(aLow, bHigh)), m.mul(aLow, bLow))];
}

export function pairProduct<R, T>(m: Arithmetic<R, T>, a: Pair<R>, b: Pair<R | number>): Pair<R> {
  const [high, low] = exactProduct(m, a[0], b[0]);
  return [high, m.add(low, m.add(m.mul(a[0], b[1]), m.mul(a[1], b[0])))];
}
