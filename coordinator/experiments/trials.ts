// The settings of a trial: every combination, or a list.
import type { Varied } from '../../src/formats/experiment.js';
import { mix } from '../../src/math/mix.js';
import type { Trial } from './subject.js';

/** `values` are [setting][varied name]. */
export function trialOfList(
  values: Float64Array,
  settingCount: number,
  firstSeed: number,
  seedCount: number,
): Trial {
  const width = values.length / settingCount;
  return {
    settingCount,
    firstSeed,
    seedCount,
    valuesOf: (first, count) => Promise.resolve(values.subarray(first * width, (first + count) * width)),
  };
}

export const combinationCountOf = (varied: readonly Varied[]): number =>
  varied.reduce((count, { values }) => count * values.length, 1);

/** [setting][varied name]. The last name changes fastest. */
export function combinationsOf(varied: readonly Varied[]): Float64Array {
  const count = combinationCountOf(varied);
  const all = new Float64Array(count * varied.length);
  varied.forEach(({ values }, name) => {
    const repeats = combinationCountOf(varied.slice(name + 1));
    for (let setting = 0; setting < count; setting++)
      all[setting * varied.length + name] = values[Math.floor(setting / repeats) % values.length];
  });
  return all;
}

const SAMPLE_SIZE = 128;

/** Shares from 0 to 1: the middle, the ends, and then others from all over. Each `axis` has its own. */
export const sampleSharesOf = (axis = 0): number[] =>
  Array.from(
    { length: SAMPLE_SIZE },
    (_, rank) => [0.5, 0, 1].at(rank) ?? mix(rank + SAMPLE_SIZE * axis) / 2 ** 32,
  );
