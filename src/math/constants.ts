// Constants to more digits than an f64 holds, derived in fixed point so that none can be mistyped.

const FRACTION_BITS = 1344n;
const ONE = 1n << FRACTION_BITS;

/** atan(1/n) when the terms alternate, else atanh(1/n). */
function oddSeries(n: bigint, alternates: boolean): bigint {
  let sum = 0n;
  const ratio = alternates ? -n * n : n * n;
  for (let power = ONE / n, k = 1n; power !== 0n; power /= ratio, k += 2n) sum += power / k;
  return sum;
}

const over = (a: bigint, b: bigint): bigint => (a << FRACTION_BITS) / b;

/** Splits a value into numbers of the given widths in bits, and a last one of full width, that add up to it. */
function parts(value: bigint, ...widths: number[]): number[] {
  let rest = value;
  return [...widths, 64].map((width) => {
    const dropped = BigInt(rest.toString(2).length - width);
    const leading = rest >> dropped;
    rest -= leading << dropped;
    return Number(leading) / Number(1n << (FRACTION_BITS - dropped));
  });
}

/** The nearest f64, and what it leaves out. */
function pair(value: bigint): readonly [number, number] {
  const [high, low] = parts(value, 53);
  const nearest = high + low;
  return [nearest, low - (nearest - high)];
}

const pi = 16n * oddSeries(5n, true) - 4n * oddSeries(239n, true);
const ln2 = 2n * oddSeries(3n, false);
const ln10 = 3n * ln2 + 2n * oddSeries(9n, false);

export const PI = pair(pi);
export const HALF_PI = pair(pi / 2n);
export const QUARTER_PI = pair(pi / 4n);
export const ATAN_HALF = pair(oddSeries(2n, true));
export const TWO_THIRDS = pair((2n * ONE) / 3n);
export const LOG2_E = pair(over(ONE, ln2));
export const LOG10_E = pair(over(ONE, ln10));

/** The first part times any exponent is exact. */
export const LN2_PARTS = parts(ln2, 40);

/** The first three parts times a whole number below 2^20 are exact. */
export const HALF_PI_PARTS = parts(pi / 2n, 33, 33, 33);

/** The fraction 2/pi in digits of 24 bits: enough to reduce the largest f64. */
export const TWO_OVER_PI_DIGITS: readonly number[] = Array.from({ length: 52 }, (_, place) =>
  Number((over(2n * ONE, pi) >> (FRACTION_BITS - 24n * BigInt(place + 1))) & 0xffffffn),
);
