// Draws one layer of a frame on a canvas: an image, dots or arrows, and paths.
import { addTo } from '../../base/collections.js';
import {
  AXES,
  valueIn,
  type Channel,
  type Frame,
  type LayerFrame,
  type SceneLayer,
} from '../../formats/frames.js';
import { pixelsOf, STAGE_COLOUR, type Range } from './colours.js';
import { contextOf } from './elements.js';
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

const across = ({ seen: [[low, high]], width }: Projection, value: number): number =>
  ((value - low) / (high - low)) * width;

const up = ({ seen: [, [low, high]], height }: Projection, value: number): number =>
  ((high - value) / (high - low)) * height;

/** A dot's width without a `size`: this share of the way to the next, were they spread evenly. Below `round`, it is a square. */
const DOTS = { share: 0.4, least: 1.5, most: 10, round: 3, outlined: 5 };
/** An arrow is longer than its dot is wide, and no shorter than it takes to see where it points. */
const ARROWS = { length: 1.7, least: 5 };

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
  context.imageSmoothingEnabled = (right - left) * devicePixelRatio < columns;
  context.drawImage(scratch, left, top, right - left, bottom - top);
}

const ON_AXIS: Channel = { low: 0, high: 0, step: 0 };

export function paintDots(
  context: CanvasRenderingContext2D,
  projection: Projection,
  { axes }: SceneLayer,
  { channels, shown }: LayerFrame,
  palette: readonly string[],
  crowd: number,
): void {
  const { plane, width, height, zoom, seen } = projection;
  const [xs, ys] = plane.map((axis) => channels[AXES[axis]] ?? ON_AXIS);
  const { colour, heading, size } = channels;
  const [unitAcross, unitUp] = [width / (seen[0][1] - seen[0][0]), height / (seen[1][1] - seen[1][0])];
  const usual = Math.max(
    DOTS.least,
    Math.min(DOTS.most, DOTS.share * Math.sqrt((width * height * zoom) / crowd)),
  );
  const hasArrows = heading && plane[1] === 1;
  let style = '';
  [context.strokeStyle, context.lineWidth] = [STAGE_COLOUR, 0.75];
  for (let rank = 0; rank < shown; rank++) {
    const x = across(projection, valueIn(xs, rank));
    // Along one axis, the second only keeps them apart.
    const y = axes.length > 1 ? up(projection, valueIn(ys, rank)) : height * (1 - valueIn(ys, rank));
    const wide = size ? Math.max(DOTS.least, valueIn(size, rank) * unitAcross || 0) : usual;
    if (!(x > -wide && x < width + wide && y > -wide && y < height + wide)) continue;
    const own = palette[colour?.codes?.[rank] ?? 0];
    if (own !== style) context.fillStyle = style = own;
    const angle = hasArrows ? valueIn(heading, rank) : NaN;
    if (wide < DOTS.round && Number.isNaN(angle)) {
      context.fillRect(x - wide / 2, y - wide / 2, wide, wide);
      continue;
    }
    context.beginPath();
    if (Number.isNaN(angle)) context.arc(x, y, wide / 2, 0, 2 * Math.PI);
    else {
      const [wayX, wayY] = [
        Math.cos(angle) * unitAcross,
        -Math.sin(angle) * (axes.length > 1 ? unitUp : unitAcross),
      ];
      const half = Math.max(ARROWS.least, ARROWS.length * wide) / 2 / Math.hypot(wayX, wayY);
      const [dx, dy] = [wayX * half, wayY * half];
      context.moveTo(x + dx, y + dy);
      context.lineTo(x - dx - 0.55 * dy, y - dy + 0.55 * dx);
      context.lineTo(x - dx + 0.55 * dy, y - dy - 0.55 * dx);
      context.closePath();
    }
    context.fill();
    if (wide >= DOTS.outlined) context.stroke();
  }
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
    lineWidth: 1.25,
    lineJoin: 'round',
    font: '12px system-ui, sans-serif',
  });
  context.beginPath();
  for (const path of paths.values()) {
    const lengths = path.map((at, rank) =>
      Math.hypot(...at.map((value, axis) => value - (path[rank - 1] ?? at)[axis])),
    );
    const moves = lengths.filter((length) => length > 0).sort((a, b) => a - b);
    const longest = LEAP * moves[Math.floor(moves.length / 2)];
    path.forEach((at, rank) =>
      context[rank === 0 || lengths[rank] > longest || crossesSeam(path[rank - 1], at) ? 'moveTo' : 'lineTo'](
        ...pointOf(at),
      ),
    );
  }
  context.stroke();
  for (const { id, at } of frames.at(-1)?.layers[layer].traced ?? []) {
    const [x, y] = pointOf(at);
    context.fillText(String(id), x + 7, y - 7);
  }
}
