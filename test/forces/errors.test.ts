// The tree meets its error, against sums that share no code with it. FORCE_RUNS=10 tries ten times as many sets.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bodiesOf, SETS, sharesOfError } from '../support/forces.js';
import { check } from '../support/properties.js';
import { hasGpu } from '../support/run.js';

const RUNS = Number(process.env.FORCE_RUNS ?? 1);

const settings = (most) =>
  fc.record({
    seed: fc.nat(),
    count: fc.integer({ min: 2500, max: most }),
    softening: fc.constantFrom(0, 0, 1e-4, 0.01, 0.2),
    box: fc.constantFrom([1, 1, 1], [1, 1.25, 1.5]),
  });

/** Where forces cancel, errors count against what one body gives at the mean spacing. */
const leastOf = (set, count, { softening }) => {
  const [spacing, distance] = [1 / Math.cbrt(count), Math.hypot(1 / Math.cbrt(count), softening)];
  return set === 'crystal' ? [spacing / distance ** 3, 1 / distance] : [0, 0];
};

async function expectMet(set, { seed, count: asked, ...setting }, errors, options) {
  const count = set === 'crystal' ? 16 ** 3 : asked;
  const box = setting.box && (set === 'crystal' ? [1, 1, 1] : setting.box);
  const checking = { every: Math.ceil(count / (box ? 120 : 300)), least: leastOf(set, count, setting) };
  const shares = await sharesOfError(
    bodiesOf(set, count, seed, box),
    { ...setting, box },
    errors,
    options,
    checking,
  );
  expect(Math.max(...shares)).toBeLessThanOrEqual(1);
}

const USUAL = ['uniform', 'clustered', 'neutral'];
const runsOf = (set) => RUNS * (USUAL.includes(set) ? 2 : 1);

describe('in open space', () => {
  test.each(Object.keys(SETS))('%s, at 1e-2, 1e-3 and 1e-6', (set) =>
    check(settings(12_000), runsOf(set), (setting) =>
      expectMet(set, { ...setting, box: undefined }, [1e-2, 1e-3, 1e-6]),
    ),
  );
});

describe('in a box', () => {
  test.each([...USUAL, 'crystal', 'sheet', 'a few heavy'])('%s, at 1e-2, 1e-3 and 1e-6', (set) =>
    check(settings(4000), runsOf(set), (setting) => expectMet(set, setting, [1e-2, 1e-3, 1e-6])),
  );
});

describe.each([
  ['open space', undefined],
  ['a box', [1, 1.25, 1.5]],
])('in %s', (_, box) => {
  const setting = { seed: 1, count: 2600, softening: 0.001, box };

  test('the least error of f64', () => expectMet('clustered', setting, [1e-8]));

  test.each(USUAL)('%s in f32, down to its least error', (set) =>
    expectMet(set, setting, [1e-3, 1e-5], { precision: 'f32' }),
  );

  test.skipIf(!hasGpu).each(USUAL)('%s on the GPU', (set) =>
    expectMet(set, setting, set === 'uniform' ? [1e-3, 1e-5] : [1e-3], { backend: 'gpu', precision: 'f32' }),
  );
});
