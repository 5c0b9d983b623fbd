// The bins of a histogram. Values that keep to steps, such as whole numbers, would show false peaks in bins that do not.
import { formatNumber } from '../../base/words.js';
import { commonDivisorOf } from '../../math/common-divisor.js';
import type { Bin } from './chart-data.js';

const BINS = { usual: 40, least: 16, most: 64, mostSingle: 128 };
const FULL_ENOUGH = 0.95;
/** A bar for each value needs room: so many of the smallest gap may span them all. */
const MOST_GAPS = 200;
/** A step is taken for one if every gap is so near to a multiple of it. And f32 tells only so many steps apart. */
const STEPS = { tolerance: 0.01, most: 2 ** 14 };

/** Enough digits to tell so many parts of the span apart. */
function formatFor(low: number, high: number, parts: number): (value: number) => string {
  const shared = Math.log10(Math.max(-low, high) / (high / parts - low / parts));
  return (value) => formatNumber(value, Math.min(17, 2 + Math.max(2, Math.ceil(shared) || 0)));
}

/** Of the gaps between distinct values. */
function stepOf(gaps: Float64Array, span: number, least: number): number | undefined {
  if (span <= Number.MAX_SAFE_INTEGER && gaps.every(Number.isInteger)) return gaps.reduce(commonDivisorOf);
  const step = span / Math.round(span / least);
  const isMultiple = (gap: number): boolean =>
    Math.abs(gap / step - Math.round(gap / step)) < STEPS.tolerance;
  return span / least <= STEPS.most && gaps.every(isMultiple) ? step : undefined;
}

/** The steps in a bin. The last bin may have fewer, so this leaves it as full as it can be. */
function widthFor(stepCount: number): number {
  if (stepCount <= BINS.mostSingle) return 1;
  const widths = Array.from({ length: BINS.most - BINS.least + 1 }, (_, rank) => BINS.least + rank)
    .sort((a, b) => Math.abs(a - BINS.usual) - Math.abs(b - BINS.usual))
    .map((count) => Math.ceil(stepCount / count));
  const fullness = (width: number): number => Math.min(FULL_ENOUGH, (stepCount % width || width) / width);
  return (
    widths.find((width) => stepCount % width === 0) ??
    widths.reduce((best, width) => (fullness(width) > fullness(best) ? width : best))
  );
}

/** Each bin has the same number of the values that could occur. */
function binsInSteps(sorted: Float64Array, step: number): Bin[] {
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const stepCount = Math.round((high - low) / step) + 1;
  const width = widthFor(stepCount);
  const counts = new Array<number>(Math.ceil(stepCount / width)).fill(0);
  for (const value of sorted) counts[Math.floor(Math.round((value - low) / step) / width)]++;
  const format = formatFor(low, high, stepCount);
  return counts.map((count, rank) => {
    const [first, own] = [low + rank * width * step, Math.min(width, stepCount - rank * width)];
    const label = own === 1 ? format(first) : `${format(first)} to ${format(first + (own - 1) * step)}`;
    return { middle: first + ((width - 1) * step) / 2, count, label };
  });
}

function evenBins(sorted: Float64Array): Bin[] {
  const [low, high, counts] = [sorted[0], sorted[sorted.length - 1], new Array<number>(BINS.usual).fill(0)];
  // The span itself may be past the largest float.
  const by = Number.isFinite(high - low) ? 1 : 2;
  for (const value of sorted)
    counts[
      Math.min(BINS.usual - 1, Math.floor(BINS.usual * ((value / by - low / by) / (high / by - low / by))))
    ]++;
  const [edge, format] = [
    (rank: number): number => low * (1 - rank / BINS.usual) + high * (rank / BINS.usual),
    formatFor(low, high, BINS.usual),
  ];
  return counts.map((count, rank) => ({
    middle: edge(rank + 0.5),
    count,
    label: `${format(edge(rank))} to ${format(edge(rank + 1))}`,
  }));
}

/** Of the finite values. There are none, unless those differ. */
export function binsOf(values: Float64Array): Bin[] {
  const sorted = values.filter(Number.isFinite).sort();
  const distinct = sorted.filter((value, rank) => value !== sorted[rank - 1]);
  if (distinct.length < 2) return [];
  const [low, high] = [distinct[0], distinct[distinct.length - 1]];
  const gaps = distinct.subarray(1).map((value, rank) => value - distinct[rank]);
  const least = gaps.reduce((a, b) => Math.min(a, b));
  if (distinct.length <= BINS.most && high / least - low / least <= MOST_GAPS) {
    const format = formatFor(low, high, MOST_GAPS);
    return Array.from(distinct, (middle) => {
      const count = sorted.lastIndexOf(middle) - sorted.indexOf(middle) + 1;
      return { middle, count, label: format(middle) };
    });
  }
  const step = stepOf(gaps, high - low, least);
  return step ? binsInSteps(sorted, step) : evenBins(sorted);
}
