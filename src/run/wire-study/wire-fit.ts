// Fits the costs of the wire, as the study of mpiJava did: one for each message, each element and each array.
import { createRequire } from 'node:module';
import type * as Fcnnls from 'ml-fcnnls';
import { median } from '../../../coordinator/profile/statistics.js';
import type { Cost, Extent, Fit, Legs, Point } from './wire-study.js';

const { fcnnlsVector } = createRequire(import.meta.url)('#programs/ml-fcnnls') as typeof Fcnnls;

/** The clock cannot resolve shorter times. */
const LEAST_SECONDS = 1e-7;

/** A fit needs this many sizes of each shape, since a line goes through any two. */
const LEAST_SIZES = 3;
/** The largest size must take this many times as long as the smallest, or an element's cost is lost in noise. */
const LEAST_GROWTH = 3;

const NO_COST: Cost = { fixed: 0, perElement: 0, perArray: 0 };

/** Fits costs of 0 or more by least relative error. By absolute error, the largest message alone would decide. */
function costOf(points: readonly Point[], leg: keyof Legs<number>): Cost {
  if (points.every((point) => point[leg] === 0)) return NO_COST;
  const rows = points.map((point) =>
    [1, point.elements, point.arrays].map((count) => count / Math.max(LEAST_SECONDS, point[leg])),
  );
  // Scale the columns, since they differ by more orders of magnitude than the solver's tolerance allows.
  const scales = rows[0].map((_, column) => Math.hypot(...rows.map((row) => row[column])));
  const { K } = fcnnlsVector(
    rows.map((row) => row.map((value, column) => value / scales[column])),
    rows.map(() => 1),
  );
  const [fixed, perElement, perArray] = scales.map((scale, column) => K.get(column, 0) / scale);
  return { fixed, perElement, perArray };
}

/** The points are those of one series, of both shapes, by rising size. With too few it gives no costs. */
export function fitOf(points: readonly Point[]): Fit | Extent {
  const [{ transport, curve, codec, type }] = points;
  const [arrays, rows] = ['array', 'rows'].map((wanted) => points.filter(({ shape }) => shape === wanted));
  const [smallest, largest] = [arrays[0], arrays[arrays.length - 1]];
  const extent = { transport, curve, codec, type, sizes: arrays.length, largestBytes: largest.bytes };
  if (Math.min(arrays.length, rows.length) < LEAST_SIZES || largest.send < LEAST_GROWTH * smallest.send)
    return extent;

  const legs = {
    serialize: costOf(points, 'serialize'),
    deserialize: costOf(points, 'deserialize'),
    send: costOf(points, 'send'),
  };
  const fitted = ({ elements, arrays }: Point): number =>
    Object.values(legs).reduce(
      (sum, { fixed, perElement, perArray }) => sum + fixed + perElement * elements + perArray * arrays,
      0,
    );
  return {
    ...extent,
    ...legs,
    error: median(points.map((point) => Math.abs(fitted(point) / point.seconds - 1))),
  };
}
