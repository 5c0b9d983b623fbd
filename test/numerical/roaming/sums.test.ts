// Sums over roaming replicas are exact, and rounded once.
import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ascendingOrder } from '../../../src/base/ascending.js';
import { addToTally, emptyTallies, totalOf } from '../../../src/numerical/roaming/tally.js';
import { check } from '../../support/properties.js';
import { hasGpu, inProcess, run } from '../../support/run.js';
import { wildSums } from '../../support/small-swarms.js';

const Exact = Decimal.clone({ precision: 2000 });

function exactly(value) {
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0];
  const [exponent, fraction] = [Number((bits >> 52n) & 0x7ffn), bits & (2n ** 52n - 1n)];
  const whole = new Exact(String(exponent > 0 ? fraction + 2n ** 52n : fraction));
  return whole.mul(Exact.pow(2, Math.max(exponent, 1) - 1075)).mul(value < 0 ? -1 : 1);
}

const roundedSum = (values) =>
  Number(values.reduce((sum, value) => sum.add(exactly(value)), new Exact(0)).toString()) + 0;

function tallied(...parts) {
  const tallies = parts.map((values) => {
    const tally = emptyTallies([{ reduction: 'sum' }]);
    addToTally(tally, 0, 'sum', Float64Array.from(values));
    return tally;
  });
  return totalOf(tallies, 'sum');
}

const finite = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.integer().map((n) => n / 3),
);

test('a tally is the true sum, however it is split', () =>
  check(fc.array(fc.array(finite, { maxLength: 5 }), { maxLength: 3 }), 150, async (parts) => {
    expect(tallied(...parts)).toBe(roundedSum(parts.flat()));
  }));

test('many values in f32 have the sum that they have in f64', () =>
  check(
    fc.array(fc.float({ noNaN: true, noDefaultInfinity: true }), { minLength: 300, maxLength: 400 }),
    20,
    async (values) => {
      const tally = emptyTallies([{ reduction: 'sum' }]);
      addToTally(tally, 0, 'sum', Float32Array.from(values));
      expect(totalOf([tally], 'sum')).toBe(tallied(values));
    },
  ));

test.each([
  [[2 ** 53, 1], 2 ** 53],
  [[2 ** 53, 1, 5e-324], 2 ** 53 + 2],
  [[-(2 ** 53), -3, 5e-324], -(2 ** 53) - 2],
  [[1e308, 1e308, -1e308], 1e308],
  [[1e308, 1e308], Infinity],
  [[1, -Infinity], -Infinity],
  [[Infinity, -Infinity], NaN],
  [[], 0],
])('the sum of %j is %d', (values, sum) => expect(tallied(values)).toBe(sum));

test.each([['reference', 'f64'], ['cpu', 'f64'], ['cpu', 'f32'], ...(hasGpu ? [['gpu', 'f32']] : [])])(
  'so are the sums on %s in %s',
  async (backend, precision) => {
    const { recorded, state } = await run(wildSums(precision), {
      backend,
      precision,
      threads: 2,
      agents: inProcess(2),
    });
    const sums = ['any', 'near', 'tiny', 'huge'].map((name) => [name, roundedSum(state.p[`p.${name}`])]);
    expect(Object.fromEntries(recorded)).toEqual({
      ...Object.fromEntries(sums),
      ...{ odd: Infinity, both: NaN, none: NaN },
      least: Math.min(...state.p['p.any']),
      most: Math.max(...state.p['p.near']),
    });
  },
);

test('ids of any size are put in order', () =>
  check(fc.uint32Array({ maxLength: 50 }), 100, async (keys) => {
    expect(ascendingOrder(keys).map((index) => keys[index])).toEqual(keys.toSorted());
  }));
