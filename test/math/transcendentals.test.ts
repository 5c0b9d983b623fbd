import { createHash } from 'node:crypto';
import Decimal from 'decimal.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OPERATORS } from '../../src/kernel/operators.js';
import { numberArithmetic } from '../../src/math/arithmetic.js';
import { QUICK_ERROR, QUICK_PHASES, QUICK_RANGE, quickSine } from '../../src/math/quick-sine.js';
import { threefry } from '../../src/math/threefry.js';
import { OPERANDS, SPECIAL } from '../support/operands.js';

const Exact = Decimal.clone({ precision: 40 });
const Long = Decimal.clone({ precision: 400 });

const exactly = (x, Type = Exact) => {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Math.abs(x));
  const bits = view.getBigUint64(0);
  const [field, fraction] = [Number(bits >> 52n), bits & (2n ** 52n - 1n)];
  const size = new Long(String(field ? fraction + 2n ** 52n : fraction)).times(
    Long.pow(2, Math.max(field, 1) - 1075),
  );
  return new Type(x < 0 ? size.neg() : size).toSignificantDigits();
};

const turn = Long.acos(-1).times(2);
const angle = (x) => new Exact(exactly(x, Long).mod(turn)).toSignificantDigits();

// The bounds are those of docs/numerics.md.
const FUNCTIONS = [
  ['exp', 1, (x) => exactly(x).exp()],
  ['log', 2, (x) => exactly(x).ln()],
  ['log2', 1, (x) => exactly(x).log(2)],
  ['log10', 1, (x) => exactly(x).log(10)],
  ['pow', 2, (x, y) => exactly(x).pow(exactly(y))],
  ['sin', 1, (x) => (Math.abs(x) < 1e-20 ? exactly(x) : angle(x).sin())],
  ['cos', 1, (x) => (Math.abs(x) < 1e-20 ? new Exact(1) : angle(x).plus(turn.div(4)).sin())],
  [
    'tan',
    3,
    (x) =>
      Math.abs(x) < 1e-20
        ? exactly(x)
        : angle(x)
            .sin()
            .div(angle(x).plus(turn.div(4)).sin()),
  ],
  ['asin', 3, (x) => exactly(x).asin()],
  ['acos', 3, (x) => exactly(x).acos()],
  ['atan', 3, (x) => exactly(x).atan()],
  ['atan2', 3, (y, x) => Exact.atan2(exactly(y), exactly(x))],
  [
    'tanh',
    2,
    (x) =>
      Math.abs(x) > 30 ? new Exact(Math.sign(x)) : Math.abs(x) < 1e-20 ? exactly(x) : exactly(x).tanh(),
  ],
  ['hypot', 2, (x, y) => Exact.hypot(exactly(x), exactly(y))],
];

describe.each(FUNCTIONS)('%s', (name, bound, exact) => {
  const { evaluate } = OPERATORS[name];

  test(`is within ${bound} ULP`, () => {
    for (const given of fc.sample(OPERANDS[name], { seed: 1, numRuns: 250 })) {
      const want = exact(...given);
      const ulp = Math.max(Number.MIN_VALUE, 2 ** (Math.floor(Math.log2(Math.abs(want.toNumber()))) - 52));
      expect(
        exactly(evaluate(...given))
          .minus(want)
          .abs()
          .div(ulp)
          .toNumber(),
        `${given}`,
      ).toBeLessThanOrEqual(bound);
    }
  });

  test('follows IEEE 754 at zeros, infinities, NaN and negative bases', () => {
    for (const [a, b] of SPECIAL.flatMap((first) => SPECIAL.map((second) => [first, second]))) {
      // JavaScript departs from IEEE 754 here.
      const want =
        name === 'pow' && (a === 1 || (a === -1 && Math.abs(b) === Infinity)) ? 1 : Math[name](a, b);
      if (Number.isFinite(want) && want !== 0) expect(evaluate(a, b) / want, `${a}, ${b}`).toBeCloseTo(1, 14);
      else expect(evaluate(a, b), `${a}, ${b}`).toBe(want);
    }
  });
});

test('whole answers come out whole', () => {
  for (let n = 0; n <= 22; n++) {
    expect(OPERATORS.log10.evaluate(Number(`1e${n}`))).toBe(n);
    expect(OPERATORS.log2.evaluate(1 << n)).toBe(n);
    expect(OPERATORS.pow.evaluate(10, n)).toBe(Number(`1e${n}`));
    expect(OPERATORS.pow.evaluate(n * n, 0.5)).toBe(n);
  }
});

test.each([
  [FUNCTIONS.slice(0, -2), '9a2ac8adb24dbc88'],
  [FUNCTIONS.slice(-2), 'bac83aa31ecddb7f'],
])('no bit of any function changes with the host or the release, part %#', (functions, hash) => {
  const values = functions.flatMap(([name]) =>
    Array.from({ length: 2000 }, (_, n) => OPERATORS[name].evaluate((n * n * n) / 1e5 / 7, 1.7 - n / 999)),
  );
  expect(createHash('sha256').update(values.join()).digest('hex').slice(0, 16)).toBe(hash);
});

test("Threefry-2x32-20 gives Random123's known answers", () => {
  expect(threefry(0, 0, 0, 0)).toEqual([0x6b200159, 0x99ba4efe]);
  expect(threefry(0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff)).toEqual([0x1cb996fc, 0xbb002be7]);
  expect(threefry(0x13198a2e, 0x03707344, 0x243f6a88, 0x85a308d3)).toEqual([0xc4923a9c, 0x483df7a0]);
  expect(OPERATORS.draw24.evaluate(0, 0, 0, 0)).toBe(0x6b2001 / 2 ** 24);
  expect(OPERATORS.draw53.evaluate(0, 0, 0, 0)).toBe(Number(0x6b20015999ba4efen >> 11n) / 2 ** 53);
});

test.each(['sin', 'cos'])('the quick %s keeps to its error, also next to its zeros', (name) => {
  const nearZeros = Array.from({ length: 651 }, (_, quarters) => (quarters * Math.PI) / 2);
  const anywhere = fc.sample(fc.float({ min: -QUICK_RANGE, max: QUICK_RANGE, noNaN: true }), {
    seed: 3,
    numRuns: 5000,
  });
  const spread = Array.from({ length: 5000 }, (_, rank) => rank * 0.2047);
  for (const x of [...nearZeros, ...anywhere, ...spread].map(Math.fround)) {
    const [quick, accurate] = [
      quickSine(numberArithmetic, x, QUICK_PHASES[name]),
      OPERATORS[name].evaluate(x),
    ];
    expect(Math.abs(quick - accurate), `${x}`).toBeLessThanOrEqual((Math.abs(accurate) * QUICK_ERROR) / 4);
  }
});
