// The sites that stand for a grid in a frame.
import { ascendingOrder } from '../../../src/base/ascending.js';
import { takenFrom } from '../../../src/base/collections.js';
import type { Axis } from '../../../src/numerical/model/neighbourhoods.js';
import { placeIn } from '../sampler.js';

/** Along one axis: no screen shows more. And in all, for a grid of three axes. */
const MOST = { along: 4096, sites: 2 ** 18 };

/** Shrinks the sides alike, until their product is small enough. */
function shrunk(sides: readonly number[], most: number): number[] {
  const [taken, order] = [[...sides], [...sides.keys()].sort((a, b) => sides[a] - sides[b])];
  let room = most;
  order.forEach((axis, rank) => {
    const rest = order.slice(rank).reduce((product, each) => product * sides[each], 1);
    const factor = Math.min(1, (room / rest) ** (1 / (order.length - rank)));
    room /= taken[axis] = Math.max(1, Math.floor(sides[axis] * factor + 1e-9));
  });
  return taken;
}

export interface Raster {
  /** How many sites it takes along each axis. */
  readonly sides: readonly number[];
  readonly pixelCount: number;
  /** They ascend. */
  readonly ids: Uint32Array;
  /** For each, the pixel that it counts in. */
  readonly pixels: Uint32Array;
}

/** Each site is taken from anywhere in its cell, since even steps would miss a thin wall and flatten a checkerboard. */
export function rasterOf(axes: readonly Axis[], mostPixels: number): Raster {
  const all = shrunk(
    axes.map(({ sites }) => Math.min(MOST.along, sites)),
    axes.length > 2 ? MOST.sites : mostPixels,
  );
  const sides = [...shrunk(all.slice(0, 2), mostPixels), ...all.slice(2)];
  const ids = new Uint32Array(sides.reduce((a, b) => a * b)).map((_, rank) => {
    let [id, stride, rest] = [0, 1, rank];
    axes.forEach(({ sites }, axis) => {
      id += stride * placeIn(rest % sides[axis], sides[axis], sites, 3 * rank + axis);
      stride *= sites;
      rest = Math.floor(rest / sides[axis]);
    });
    return id;
  });
  const [order, pixelCount] = [ascendingOrder(ids), ids.length / (sides.at(2) ?? 1)];
  return { sides, pixelCount, ids: takenFrom(ids, order), pixels: order.map((rank) => rank % pixelCount) };
}

/** By pixel: its site's value, or the mean along the third axis. */
export function projected(values: Float64Array, { pixelCount, pixels }: Raster): Float64Array {
  const [means, share] = [new Float64Array(pixelCount), pixelCount / values.length];
  for (let rank = 0; rank < values.length; rank++) means[pixels[rank]] += share * values[rank];
  return means;
}
