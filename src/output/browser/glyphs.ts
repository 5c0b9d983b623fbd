// The shapes that replicas are drawn as. A canvas draws each by itself, which is too slow for a crowd: that is stamped.
import { pixelsOf, STAGE_COLOUR } from './colours.js';
import { contextOf } from './elements.js';

/** In pixels. `angle` is on the screen, and NaN for a dot. */
export type DrawGlyph = (x: number, y: number, width: number, angle: number, code: number) => void;

/** An arrow is longer than its dot is wide, and no shorter than it takes to see where it points. */
const ARROWS = { length: 1.7, least: 5, halfWidth: 0.55 };
const LEAST_OUTLINED = 5;

const STAMPS = { mostWidth: 24, angles: 32, widthsInPixel: 2 };

export function outlining(
  context: CanvasRenderingContext2D,
  palette: readonly string[],
  outline = STAGE_COLOUR,
): DrawGlyph {
  let style = '';
  [context.strokeStyle, context.lineWidth] = [outline, 0.75];
  return (x, y, width, angle, code) => {
    if (palette[code] !== style) context.fillStyle = style = palette[code];
    context.beginPath();
    if (Number.isNaN(angle)) context.arc(x, y, width / 2, 0, 2 * Math.PI);
    else {
      const half = Math.max(ARROWS.least, ARROWS.length * width) / 2;
      const [dx, dy] = [Math.cos(angle) * half, Math.sin(angle) * half];
      context.moveTo(x + dx, y + dy);
      for (const side of [ARROWS.halfWidth, -ARROWS.halfWidth])
        context.lineTo(x - dx - side * dy, y - dy + side * dx);
      context.closePath();
    }
    context.fill();
    if (width >= LEAST_OUTLINED) context.stroke();
  };
}

/** For each pixel that it touches: the way to it across and down, how bright it is there, and how much it hides. */
type Stamp = Int16Array;

const stamps = new Map<number, Stamp>();

function stampOf(width: number, angle: number, fineness: number): Stamp {
  const reach = Math.ceil((Math.max(ARROWS.least, ARROWS.length * width) * 0.6 + 1) * fineness);
  const side = 2 * reach + 1;
  const context = contextOf(Object.assign(document.createElement('canvas'), { width: side, height: side }));
  context.setTransform(fineness, 0, 0, fineness, reach + 0.5, reach + 0.5);
  outlining(context, ['#fff'], '#000')(0, 0, width, angle, 0);
  const [{ data }, touched] = [context.getImageData(0, 0, side, side), new Array<number>()];
  for (let pixel = 0; pixel < side * side; pixel++) {
    const [brightness, cover] = [data[4 * pixel], data[4 * pixel + 3]];
    if (cover > 0)
      touched.push(
        (pixel % side) - reach,
        Math.floor(pixel / side) - reach,
        (brightness * cover) / 255,
        cover,
      );
  }
  return Int16Array.from(touched);
}

/** `draw` may be called until `end`. Glyphs that are too large to stamp come to lie on top. */
export function stamping(
  context: CanvasRenderingContext2D,
  palette: readonly string[],
): { draw: DrawGlyph; end: () => void } {
  const [{ width: columns, height: rows }, fineness] = [context.canvas, context.getTransform().a];
  const image = context.getImageData(0, 0, columns, rows);
  const [pixels, colours, large] = [
    new Uint32Array(image.data.buffer),
    pixelsOf(palette),
    new Array<Parameters<DrawGlyph>>(),
  ];
  const draw: DrawGlyph = (x, y, width, angle, code) => {
    if (width > STAMPS.mostWidth) return void large.push([x, y, width, angle, code]);
    const size = Math.round(width * STAMPS.widthsInPixel);
    const turn = Number.isNaN(angle)
      ? STAMPS.angles
      : Math.round((angle / (2 * Math.PI)) * STAMPS.angles) & (STAMPS.angles - 1);
    const key = (Math.round(10 * fineness) << 16) | (size << 8) | turn;
    let stamp = stamps.get(key);
    if (!stamp)
      stamps.set(
        key,
        (stamp = stampOf(
          size / STAMPS.widthsInPixel,
          turn < STAMPS.angles ? (2 * Math.PI * turn) / STAMPS.angles : NaN,
          fineness,
        )),
      );
    const left = Math.floor(x * fineness);
    const top = Math.floor(y * fineness);
    const colour = colours[code];
    for (let at = 0; at < stamp.length; at += 4) {
      const column = left + stamp[at];
      const row = top + stamp[at + 1];
      if (column < 0 || column >= columns || row < 0 || row >= rows) continue;
      const under = pixels[row * columns + column];
      const kept = 256 - stamp[at + 3];
      // Red and blue are mixed in one product, and green in another.
      const redAndBlue =
        (Math.imul(colour & 0xff00ff, stamp[at + 2]) + Math.imul(under & 0xff00ff, kept)) & 0xff00ff00;
      const green = (Math.imul(colour & 0xff00, stamp[at + 2]) + Math.imul(under & 0xff00, kept)) & 0xff0000;
      pixels[row * columns + column] = 0xff000000 | ((redAndBlue | green) >>> 8);
    }
  };
  return {
    draw,
    end() {
      context.putImageData(image, 0, 0);
      const drawLarge = outlining(context, palette);
      for (const glyph of large) drawLarge(...glyph);
    },
  };
}
