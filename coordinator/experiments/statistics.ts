// The mean of a value over seeds, and how well that is known.
import { createRequire } from 'node:module';
import { sum } from '../../src/base/sum.js';
import type { Outcomes } from './outcomes.js';

/** The quantile of Student's distribution, as SciPy has it from Cephes. The package does not export its types. */
const { stdtri } = createRequire(import.meta.url)('#programs/cephes') as {
  stdtri: (degrees: number, share: number) => number;
};

export interface Estimate {
  readonly mean: number;
  /** Of the sample. */
  readonly std: number;
  /** Student's 95% interval. One value has none. */
  readonly low: number;
  readonly high: number;
}

export interface SettingSummary {
  /** Those that have ended, with the failed ones. */
  readonly runs: number;
  readonly failed: number;
  /** By name, over the other runs. */
  readonly values: ReadonlyMap<string, Estimate>;
}

/** By the number of values. */
const quantiles = new Map<number, number>();

export function estimateOf(values: readonly number[]): Estimate {
  const { length } = values;
  const rough = sum(values.map((value) => value / length));
  // What rounding did to the first sum shows in the distances from it.
  const mean = Number.isFinite(rough) ? rough + sum(values.map((value) => value - rough)) / length : rough;
  if (length < 2) return { mean, std: NaN, low: NaN, high: NaN };
  const scale = values.reduce((most, value) => Math.max(most, Math.abs(value - mean)), Number.MIN_VALUE);
  const std = scale * Math.sqrt(sum(values.map((value) => ((value - mean) / scale) ** 2)) / (length - 1));
  const quantile = quantiles.get(length) ?? stdtri(length - 1, 0.975);
  quantiles.set(length, quantile);
  const reach = (quantile * std) / Math.sqrt(length);
  return { mean, std, low: mean - reach, high: mean + reach };
}

export function summaryOf(outcomes: Outcomes, setting: number): SettingSummary {
  const { good, failed } = outcomes.runsOf(setting);
  return {
    runs: good.length + failed.length,
    failed: failed.length,
    values: new Map(
      Array.from(outcomes.columns, ([name, column]) => [name, estimateOf(good.map((run) => column[run]))]),
    ),
  };
}
