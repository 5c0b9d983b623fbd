// tanh.
import type { Arithmetic } from './arithmetic.js';
import { exp } from './exponential.js';
import { factorial, polynomial, terms } from './series.js';
import { odd } from './trigonometric.js';

/** These two are in powers of x^2. The second is (cosh(x) - sinh(x) / x) / x^2. */
const COSH = terms(10, (k) => 1 / factorial(2 * k));
const SHORTFALL = terms(10, (k) => (2 * k + 2) / factorial(2 * k + 3));

export function tanh<R, T>(m: Arithmetic<R, T>, x: R): R {
  const [size, square] = [m.abs(x), m.mul(x, x)];
  // Below 1 the exponential would lose digits. Here the exact x leads, and rounding falls on the rest.
  const shortfall = m.div(m.mul(square, polynomial(m, square, SHORTFALL)), polynomial(m, square, COSH));
  const far = m.sub(1, m.div(2, m.add(exp(m, m.mul(size, 2)), 1)));
  return odd(m, x, m.select(m.lt(size, 1), m.sub(size, m.mul(size, shortfall)), far));
}
