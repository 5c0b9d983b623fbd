// Power series. They are plain Taylor series: a term or two longer than fitted ones, and checkable by eye.
import type { Arithmetic } from './arithmetic.js';

export const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

export const alternating = (k: number): number => (k % 2 === 0 ? 1 : -1);

export const terms = (count: number, coefficient: (k: number) => number): readonly number[] =>
  Array.from({ length: count }, (_, k) => coefficient(k));

/** c0 + c1 x + c2 x^2 ..., as its even and odd halves, which a processor can work on side by side. */
export function polynomial<R, T>(m: Arithmetic<R, T>, x: R, coefficients: readonly number[]): R {
  const square = m.mul(x, x);
  const last = coefficients.length - 1;
  const horner = (top: number): R => {
    let sum = m.constant(coefficients[top]);
    for (let k = top - 2; k >= 0; k -= 2) sum = m.add(m.mul(sum, square), coefficients[k]);
    return sum;
  };
  const [lastEven, lastOdd] = last % 2 === 0 ? [last, last - 1] : [last - 1, last];
  return m.add(horner(lastEven), m.mul(x, horner(lastOdd)));
}
