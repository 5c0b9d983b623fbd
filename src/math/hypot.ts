// The length of a vector, whose square may lie outside f64.
import type { Arithmetic } from './arithmetic.js';

const TWO_TO_600 = 4.149515568880993e180;

export function hypot<R, T>(m: Arithmetic<R, T>, x: R, y: R): R {
  const size = m.add(m.abs(x), m.abs(y));
  const scale = m.select(m.lt(size, 1e-140), TWO_TO_600, m.select(m.lt(size, 1e140), 1, 1 / TWO_TO_600));
  const [a, b] = [m.mul(x, scale), m.mul(y, scale)];
  const isInfinite = m.or(m.eq(m.abs(x), Infinity), m.eq(m.abs(y), Infinity));
  return m.select(isInfinite, Infinity, m.div(m.sqrt(m.add(m.mul(a, a), m.mul(b, b))), scale));
}
