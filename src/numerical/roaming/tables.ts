// A view keeps its cells in a table of buckets, which wraps around where there are more cells than that. So memory
// follows the replicas and not the space. A search meets its members in the same order whatever the table's shape.
import { commonDivisorOf } from '../../math/common-divisor.js';
import type { CellAxis, ViewPlan } from './plan.js';

export interface Table {
  /** The buckets along each axis. A view by id has one. */
  readonly sizes: readonly number[];
  /** Of a view by id: a bucket is the id less the base, shifted right, within the table's bounds. */
  readonly base: number;
  readonly shift: number;
}

export const bucketCountOf = ({ sizes }: Pick<Table, 'sizes'>): number =>
  sizes.reduce((count, size) => count * size, 1);

const MOST_BUCKETS_FOR_A_ROW = 4;
const MOST_BUCKETS = 2 ** 28;
/** A flat swarm's table is still as thick as a search. That may make it so many times larger. */
const MOST_PADDING = 8;
/** This share of a sample, at each end of an axis, may lie outside the table's first turn. */
const OUTLIERS = 0.005;
const SLACK = 1.1;

/** No two cells of one search may share a bucket, not even across the seam of their numbers. */
function sizeFrom(wanted: number, { period, mostCells }: CellAxis): number {
  let size = Math.max(Math.ceil(wanted), mostCells);
  while (size < period && period % size > 0 && period % size < mostCells) size++;
  return Math.min(size, period);
}

/** In units of length. */
function spreadOf(coordinates: Float64Array): number {
  const [sorted, outliers] = [coordinates.toSorted(), Math.floor(coordinates.length * OUTLIERS)];
  return SLACK * (sorted[sorted.length - 1 - outliers] - sorted[outliers]) || 0;
}

/** `sample` has some rows' coordinates for each axis. `load` is the number of rows, or of their searchers if those are more. */
export function tableOfCells({ axes }: ViewPlan, sample: readonly Float64Array[], load: number): Table {
  const spreads = sample.map(spreadOf);
  const sizesAt = (lengthOf: (axis: number) => number): number[] =>
    axes.map((axis, rank) => Math.min(axis.period, Math.max(1, lengthOf(rank) * axis.scale + 2 || 1)));
  /** The largest table of at most so many buckets, among those that grow with a length. */
  const largest = (most: number, lengthOf: (axis: number, length: number) => number): number[] => {
    let length = 1 / Math.max(...axes.map(({ scale }) => scale));
    const fits = (next: number): boolean => {
      const sizes = sizesAt((axis) => lengthOf(axis, next));
      const padded = sizes.map((size, axis) => sizeFrom(size, axes[axis]));
      return (
        bucketCountOf({ sizes }) <= most &&
        bucketCountOf({ sizes: padded }) <= Math.min(MOST_BUCKETS, MOST_PADDING * most)
      );
    };
    for (const factor of [2 ** 16, 2 ** 8, 16, 4, 2, 1.4, 1.2, 1.1])
      if (fits(length * factor)) length *= factor;
    return sizesAt((axis) => lengthOf(axis, length));
  };
  const covering = largest(Math.min(MOST_BUCKETS, MOST_BUCKETS_FOR_A_ROW * load), (axis, length) =>
    Math.min(spreads[axis], length),
  );
  // Replicas that stand close together may soon spread.
  const roomy = largest(Math.min(MOST_BUCKETS, load / 4), (axis, length) => Math.max(spreads[axis], length));
  const sizes =
    bucketCountOf({ sizes: covering }) < load / 4 && bucketCountOf({ sizes: roomy }) <= load / 4
      ? roomy
      : covering;
  const chosen: number[] = [];
  axes.forEach((axis, rank) => {
    let size = sizeFrom(sizes[rank], axis);
    // Where the axes turn over together, replicas along a diagonal would fall into the same few buckets.
    const isInStep = (): boolean => chosen.some((other) => commonDivisorOf(other, size) > 1);
    while (size < Math.min(axis.period, spreads[rank] * axis.scale) && isInStep())
      size = sizeFrom(size + 1, axis);
    chosen.push(size);
  });
  return { sizes: chosen, base: 0, shift: 0 };
}

/** For rows whose ids mostly lie from `base` to below `end`. */
export function tableOfIds(base: number, end: number, rowCount: number): Table {
  const most = Math.max(2, Math.min(MOST_BUCKETS, 2 * rowCount));
  const shift = 32 - Math.clz32(Math.ceil(Math.max(1, end - base) / most) - 1);
  return { sizes: [(Math.max(0, end - base - 1) >>> shift) + 1], base, shift };
}

/**
 * Where a table of ids had best begin, given a sample of them. All lower ids share its first bucket. But to reach back to
 * a few old survivors would spread the buckets over the dead, and crowd the young into a few.
 */
export function baseOfIds(sample: Uint32Array, end: number, rowCount: number): number | undefined {
  const sorted = sample.toSorted();
  const companions = Array.from(sorted, (id, rank) => {
    const below = rank / sorted.length;
    return below ** 2 * rowCount + (1 - below) * Math.min(rowCount, Math.max(1, (end - id) / (2 * rowCount)));
  });
  return sorted.at(companions.indexOf(Math.min(...companions)));
}
