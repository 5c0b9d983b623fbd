// The sites that stand for a grid in a frame.
import type { Axis } from '../../../src/numerical/model/neighbourhoods.js';

/** Along one axis: no screen shows more. And in all, for a grid of three axes. */
const MOST = { along: 4096, sites: 2 ** 18 };

/** Shrinks the sides alike, until their product is small enough. */
function shrunk(sides: readonly number[], most: number): number[] {
  const [taken, order] = [[...sides], [...sides.keys()].sort((a, b) => sides[a] - sides[b])];
  let room = most;
  order.forEach((axis, rank) => {
    const rest = order.slice(rank).reduce((product, each) => product * sides[each], 1);
    const factor = Math.min(1, (room / rest) ** (1 / (order.length - rank)));
    room /= taken[axis] = Math.max(1, Math.min(MOST.along, Math.floor(sides[axis] * factor + 1e-9)));
  });
  return taken;
}

export interface Raster {
  /** How many sites it takes along each axis. */
  readonly sides: readonly number[];
  readonly pixelCount: number;
  /** They ascend. */
  readonly ids: Uint32Array;
}

export function rasterOf(axes: readonly Axis[], mostPixels: number): Raster {
  const all = shrunk(
    axes.map(({ sites }) => sites),
    axes.length > 2 ? MOST.sites : mostPixels,
  );
  const sides = [...shrunk(all.slice(0, 2), mostPixels), ...all.slice(2)];
  const ids = new Uint32Array(sides.reduce((a, b) => a * b)).map((_, rank) => {
    let [id, stride, rest] = [0, 1, rank];
    axes.forEach(({ sites }, axis) => {
      id += stride * Math.floor((((rest % sides[axis]) + 0.5) * sites) / sides[axis]);
      stride *= sites;
      rest = Math.floor(rest / sides[axis]);
    });
    return id;
  });
  return { sides, pixelCount: ids.length / (sides.at(2) ?? 1), ids };
}

/** The mean along the third axis, where there is one. */
export function projected(values: Float64Array, { pixelCount }: Raster): Float64Array {
  if (values.length === pixelCount) return values;
  const [means, depth] = [new Float64Array(pixelCount), values.length / pixelCount];
  for (let rank = 0; rank < values.length; rank++) means[rank % pixelCount] += values[rank] / depth;
  return means;
}
