// Operands for each transcendental function: ordinary, huge, tiny and near its hard spots.
import fc from 'fast-check';

export const between = (low, high) =>
  fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 1 })).map((n) => low + ((high - low) * n) / 2147483659);
export const anySize = fc
  .tuple(between(1, 2), fc.noBias(fc.integer({ min: -1074, max: 1023 })))
  .map(([m, e]) => m * 2 ** e);
const nearOne = fc.tuple(between(-0.5, 0.5), fc.nat(50)).map(([d, e]) => 1 + d / 2 ** e);
export const signed = (sizes) => fc.tuple(sizes, fc.boolean()).map(([size, flip]) => (flip ? -size : size));
const one = (...arbitraries) => fc.tuple(fc.oneof(...arbitraries));

const nearQuarterTurns = fc.integer({ min: 1, max: 2 ** 22 }).map((k) => (k * Math.PI) / 2);
const angles = one(
  between(-7, 7),
  between(-2e6, 2e6),
  signed(anySize),
  nearQuarterTurns,
  fc.constant(6381956970095103 * 2 ** 797),
);
const positives = one(between(0, 10), anySize, nearOne);
const sines = one(between(-1, 1), signed(nearOne.filter((x) => x <= 1)));
const powers = fc.oneof(
  fc
    .tuple(
      fc.oneof(between(0, 10), anySize, nearOne).filter((x) => x !== 1),
      between(-740, 709),
    )
    .map(([x, log]) => [x, log / Math.log(x)]),
  fc.tuple(between(-10, 0), fc.integer({ min: -200, max: 200 })),
);

export const OPERANDS = {
  exp: one(between(-1, 1), between(-745, 709)),
  log: positives,
  log2: positives,
  log10: positives,
  pow: powers,
  sin: angles,
  cos: angles,
  tan: angles,
  asin: sines,
  acos: sines,
  atan: one(between(-3, 3), between(-1e9, 1e9)),
  tanh: one(between(-1.2, 1.2), between(-25, 25), signed(anySize)),
  hypot: fc.oneof(
    fc.tuple(between(-3, 3), between(-3, 3)),
    fc.tuple(anySize, anySize),
    anySize.map((x) => [x / 2, x / 3]),
  ),
  atan2: fc.tuple(between(-3, 3), between(-3, 3)),
};

export const SPECIAL = [0, 1, 2, 3, 0.5, 1e308, Infinity].flatMap((size) => [size, -size]).concat(NaN);
