// The picture that is saved of a frame.
import { STAGE_COLOUR } from './colours.js';
import { contextOf } from './elements.js';
import { endsOf, STOPS, stopsOf } from './legend.js';
import type { LayerLook } from './stage.js';

/** In pixels. */
const CAPTION = { line: 22, margin: 8, bar: 110, leastWidth: 480 };

/** The stage, with a line for the title and for each layer that is shown. */
export function captioned(
  stage: HTMLCanvasElement,
  title: string,
  layers: readonly { text: string; colour?: string; look: LayerLook }[],
): HTMLCanvasElement {
  const [{ line, margin, bar }, fineness] = [CAPTION, stage.width / stage.clientWidth];
  const [width, top] = [Math.max(CAPTION.leastWidth, stage.clientWidth), stage.clientHeight + margin];
  const height = top + line * (layers.length + 1) + margin;
  const picture = Object.assign(document.createElement('canvas'), {
    width: width * fineness,
    height: height * fineness,
  });
  const context = contextOf(picture);
  context.fillStyle = STAGE_COLOUR;
  context.fillRect(0, 0, picture.width, picture.height);
  context.drawImage(stage, Math.round((picture.width - stage.width) / 2), 0);
  context.scale(fineness, fineness);
  Object.assign(context, { font: '13px system-ui, sans-serif', textBaseline: 'middle' });
  /** Gives where it begins. */
  const write = (text: string, x: number, y: number, align: 'left' | 'right', most: number): number => {
    Object.assign(context, { fillStyle: '#e3e7ec', textAlign: align }).fillText(text, x, y, most);
    return x - Math.min(most, context.measureText(text).width) - margin;
  };
  write(title, margin, top + line / 2, 'left', width - 2 * margin);
  layers.forEach(({ text, colour: name, look: { paint, range } }, rank) => {
    const [y, [low, high]] = [top + line * (rank + 1.5), range ? endsOf(range) : []];
    const right = range ? write(high, width - margin, y, 'right', bar) : width - margin;
    const length = range ? bar : 12;
    const gradient = context.createLinearGradient(right - length, 0, right, 0);
    stopsOf(paint).forEach((colour, stop) => gradient.addColorStop(stop / STOPS, colour));
    context.fillStyle = gradient;
    context.fillRect(right - length, y - 6, length, 12);
    const left = range
      ? write(`${name}  ${low}`, right - length - margin, y, 'right', width / 3)
      : right - length;
    write(text, margin, y, 'left', left - 2 * margin);
  });
  return picture;
}
