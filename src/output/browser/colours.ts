// The colours of a view. Each scale is perceptually even, and the stage is dark in every theme.
import { rgb } from 'd3-color';
import { interpolateLab } from 'd3-interpolate';
import { interpolatePlasma, interpolateViridis } from 'd3-scale-chromatic';
import { noValueIn, type Channel, type Frame, type SceneLayer } from '../../formats/frames.js';

export const STAGE_COLOUR = '#0d1117';

/** Of a replica whose colour is not finite. No scale has it. */
const NO_VALUE_COLOUR = '#00ffff';

/** From Okabe and Ito's palette. */
const PLAIN_COLOURS = ['#e69f00', '#56b4e9', '#2fc79b', '#f0e442', '#cc79a7', '#ffffff'];

/** From 0 to 1. */
export type Scale = (along: number) => string;

export type Range = readonly [low: number, high: number];

/** Dots leave out a scale's dark end, and a grid that lies under dots has no colours that would hide them. */
const DOT_SCALES: readonly Scale[] = [
  (along) => interpolatePlasma(0.45 + 0.55 * along),
  (along) => interpolateViridis(0.35 + 0.65 * along),
];
const GROUND_SCALE = interpolateLab('#151b25', '#7f9cc0');

/** For each layer: its scale, or its one colour. */
export function paintsOf(scene: readonly SceneLayer[]): (Scale | string)[] {
  const dots = scene.filter(({ sites }) => !sites);
  const [coloured, plain] = [dots.filter(({ colour }) => colour), dots.filter(({ colour }) => !colour)];
  // Beside a warm scale, a plain layer is cool.
  const firstPlain = coloured.length > 0 ? 1 : 0;
  return scene.map((layer) => {
    if (layer.sites)
      return !layer.colour ? GROUND_SCALE(0) : dots.length > 0 ? GROUND_SCALE : interpolateViridis;
    return layer.colour
      ? DOT_SCALES[coloured.indexOf(layer) % DOT_SCALES.length]
      : PLAIN_COLOURS[(firstPlain + plain.indexOf(layer)) % PLAIN_COLOURS.length];
  });
}

/** From the least to the largest value of a channel, over some frames. Nothing, if it has none. */
export function rangeOver(
  frames: readonly Frame[],
  layer: number,
  name: keyof Frame['layers'][number]['channels'],
): Range | undefined {
  let [least, most] = [Infinity, -Infinity];
  for (const { layers } of frames) {
    const { low = Infinity, high = -Infinity } = layers[layer].channels[name] ?? {};
    if (low <= high) [least, most] = [Math.min(least, low), Math.max(most, high)];
  }
  return least <= most ? [least, most] : undefined;
}

/** For each code of the channel. */
export function paletteOf(paint: Scale | string, channel?: Channel, [low, high]: Range = [0, 0]): string[] {
  if (typeof paint === 'string' || !channel) return [typeof paint === 'string' ? paint : paint(0.5)];
  const none = channel.codes ? noValueIn(channel.codes) : 1;
  return Array.from({ length: none + 1 }, (_, code) => {
    const along = (channel.low / 2 - low / 2 + code * (channel.step / 2)) / (high / 2 - low / 2);
    return code === none ? NO_VALUE_COLOUR : paint(high > low ? Math.max(0, Math.min(1, along)) : 0.5);
  });
}

/** As the words of an image's pixels. */
export function pixelsOf(palette: readonly string[]): Uint32Array {
  const bytes = palette.map((each) => rgb(each)).flatMap(({ r, g, b }) => [r, g, b, 255]);
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}
