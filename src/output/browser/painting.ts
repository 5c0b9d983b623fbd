// Draws one layer of a frame on a canvas: an image, dots or arrows, and paths.
import { addTo } from '../../base/collections.js';
import { sum } from '../../base/sum.js';
import {
  AXES,
  valueIn,
  type Channel,
  type Frame,
  type LayerFrame,
  type SceneLayer,
} from '../../formats/frames.js';
import { pixelsOf, type Range } from './colours.js';
import { contextOf } from './elements.js';
import { outlining, stamping } from './glyphs.js';
import type { Plane } from './world.js';

/** Where things lie on the canvas, in its pixels before they are doubled for a fine screen. */
export interface Projection {
  readonly plane: Plane;
  readonly width: number;
  readonly height: number;
  readonly zoom: number;
  /** What the canvas shows, across and up. */
  readonly seen: readonly Range[];
}

const across = ({ seen, width }: Projection, value: number): number =>
  ((value - seen[0][0]) / (seen[0][1] - seen[0][0])) * width;

const up = ({ seen, height }: Projection, value: number): number =>
  ((seen[1][1] - value) / (seen[1][1] - seen[1][0])) * height;

/** A dot's width without a `size`: this share of the way to the next, were they spread evenly. */
const DOTS = { share: 0.4, least: 1.5, most: 10 };
/** More are stamped. */
const MOST_OUTLINED = 2500;

/** Paths of more pixels in all are drawn as hairlines, which is many times faster. */
const LONGEST_THICK_PATHS = 30_000;
const PATH_COLOUR = '#ffffff';
/** A move of so many times the usual is a leap, and not a way that the replica went. */
const LEAP = 50;

let scratch: HTMLCanvasElement | undefined;

export function paintImage(
  context: CanvasRenderingContext2D,
  projection: Projection,
  { axes }: SceneLayer,
  layer: LayerFrame,
  palette: readonly string[],
): void {
  const [columns = 1, rows = 1] = layer.raster ?? [];
  const [image, colours, codes] = [
    new ImageData(columns, rows),
    pixelsOf(palette),
    layer.channels.colour?.codes,
  ];
  const pixels = new Uint32Array(image.data.buffer);
  // An image's rows go down, and a grid's go up.
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      pixels[(rows - 1 - row) * columns + column] = colours[codes?.[row * columns + column] ?? 0];
  scratch = Object.assign(scratch ?? document.createElement('canvas'), { width: columns, height: rows });
  contextOf(scratch).putImageData(image, 0, 0);
  const [left, right] = (axes[0].bounds ?? projection.seen[0]).map((end) => across(projection, end));
  const [bottom, top] = (axes.at(1)?.bounds ?? projection.seen[1]).map((end) => up(projection, end));
  context.imageSmoothingEnabled = (right - left) * context.getTransform().a < columns;
  context.drawImage(scratch, left, top, right - left, bottom - top);
}

const ON_AXIS: Channel = { low: 0, high: 0, step: 0 };

/** Gives how many lie beyond the canvas. */
export function paintDots(
  context: CanvasRenderingContext2D,
  projection: Projection,
  { axes }: SceneLayer,
  { channels, shown }: LayerFrame,
  palette: readonly string[],
  crowd: number,
): number {
  const { plane, width, height, zoom, seen } = projection;
  const [xs, ys] = plane.map((axis) => channels[AXES[axis]] ?? ON_AXIS);
  const { colour, heading, size } = channels;
  const [unitAcross, unitUp] = [width / (seen[0][1] - seen[0][0]), height / (seen[1][1] - seen[1][0])];
  const usual = Math.max(
    DOTS.least,
    Math.min(DOTS.most, DOTS.share * Math.sqrt((width * height * zoom) / crowd)),
  );
  const hasArrows = heading && plane[1] === 1;
  const { draw, end } =
    shown > MOST_OUTLINED ? stamping(context, palette) : { draw: outlining(context, palette) };
  let outside = 0;
  const stretch = axes.length > 1 ? unitUp / unitAcross : 1;
  for (let rank = 0; rank < shown; rank++) {
    const x = across(projection, valueIn(xs, rank));
    // Along one axis, the second only keeps them apart.
    const y = axes.length > 1 ? up(projection, valueIn(ys, rank)) : height * (1 - valueIn(ys, rank));
    const wide = size ? Math.max(DOTS.least, valueIn(size, rank) * unitAcross || 0) : usual;
    if (!(x > -wide && x < width + wide && y > -wide && y < height + wide)) {
      if (!Number.isNaN(x) && !Number.isNaN(y)) outside++;
      continue;
    }
    const angle = hasArrows ? valueIn(heading, rank) : NaN;
    draw(x, y, wide, Math.atan2(-Math.sin(angle) * stretch, Math.cos(angle)), colour?.codes?.[rank] ?? 0);
  }
  end?.();
  return outside;
}

/** Through these frames, of which the last is the one that is shown. */
export function paintPaths(
  context: CanvasRenderingContext2D,
  projection: Projection,
  { axes }: SceneLayer,
  layer: number,
  frames: readonly Frame[],
): void {
  if (axes.length < 2) return;
  const crossesSeam = (from: readonly number[], to: readonly number[]): boolean =>
    axes.some(
      ({ wraps, bounds }, axis) =>
        wraps && bounds && Math.abs(to[axis] - from[axis]) > (bounds[1] - bounds[0]) / 2,
    );
  const pointOf = (at: readonly number[]): [number, number] => [
    across(projection, at[projection.plane[0]] ?? 0),
    up(projection, at[projection.plane[1]] ?? 0),
  ];
  const paths = new Map<number, (readonly number[])[]>();
  for (const { layers } of frames) for (const { id, at } of layers[layer].traced) addTo(paths, id, at);
  Object.assign(context, {
    strokeStyle: PATH_COLOUR,
    fillStyle: PATH_COLOUR,
    lineJoin: 'round',
    font: '12px system-ui, sans-serif',
  });
  let pixels = 0;
  context.beginPath();
  for (const path of paths.values()) {
    const lengths = path.map((at, rank) =>
      Math.hypot(...at.map((value, axis) => value - (path[rank - 1] ?? at)[axis])),
    );
    const moves = lengths.filter((length) => length > 0).sort((a, b) => a - b);
    pixels += (sum(moves) * projection.width) / (projection.seen[0][1] - projection.seen[0][0]);
    const longest = LEAP * moves[Math.floor(moves.length / 2)];
    path.forEach((at, rank) =>
      context[rank === 0 || lengths[rank] > longest || crossesSeam(path[rank - 1], at) ? 'moveTo' : 'lineTo'](
        ...pointOf(at),
      ),
    );
  }
  context.lineWidth = pixels > LONGEST_THICK_PATHS ? 0.9 / context.getTransform().a : 1.25;
  context.stroke();
  for (const { id, at } of frames.at(-1)?.layers[layer].traced ?? []) {
    const [x, y] = pointOf(at);
    context.fillText(String(id), x + 7, y - 7);
  }
}
