// The sums over sources that give Ewald's waves their amplitudes.
import { OPERATORS } from '../../kernel/operators.js';
import type { FloatArray } from '../../kernel/precision.js';
import { slicesOf } from '../engines/blocks.js';
import type { Summer } from './engine.js';
import type { Ewald } from './ewald.js';
import { power } from './method.js';

/** Of the numbers that one call of the engine gives. */
const MOST_PARTS = 2 ** 21;

function addRounded(sums: Float64Array, parts: FloatArray, rounder: number): void {
  for (let at = 0; at < parts.length; at += sums.length)
    for (let rank = 0; rank < sums.length; rank++) sums[rank] += parts[at + rank] + rounder - rounder;
}

/**
 * Gives [wave][cosine, sine] over some spans of bodies. `weight` is the sum of the sizes of all masses. Each span's part is
 * rounded to a unit that follows from it, so that the parts add up exactly, and in any order. With 0 none is rounded.
 */
export async function waveSumsOf(
  summer: Summer,
  ewald: Ewald,
  spans: Uint32Array,
  weight: number,
): Promise<Float64Array> {
  const sums = new Float64Array(2 * ewald.waveCount);
  const rounder = 6 * power(2, Math.ceil(OPERATORS.log2.evaluate(weight, 0, 0, 0)));
  await summer.setWaves(ewald.wavesOf());
  for (const waves of slicesOf({ first: 0, end: ewald.waveCount }, MOST_PARTS / 2)) {
    const own = sums.subarray(2 * waves.first, 2 * waves.end);
    for (const { first, end } of slicesOf(
      { first: 0, end: spans.length / 2 },
      Math.floor(MOST_PARTS / own.length),
    )) {
      addRounded(
        own,
        await summer.transform(spans.subarray(2 * first, 2 * end), waves.first, waves.end),
        rounder,
      );
    }
  }
  return sums;
}
