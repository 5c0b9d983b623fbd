// Says what each layer shows: beside the player, and under a picture that is saved.
import { counted, formatCount, formatNumber } from '../../base/words.js';
import { AXES, noValueIn, type Channel, type LayerFrame, type SceneLayer } from '../../formats/frames.js';
import { STAGE_COLOUR, type Range, type Scale } from './colours.js';
import { contextOf, element } from './elements.js';
import type { LayerLook } from './stage.js';

const STOPS = 16;

const stopsOf = (paint: Scale | string): string[] =>
  Array.from({ length: STOPS + 1 }, (_, rank) => (typeof paint === 'string' ? paint : paint(rank / STOPS)));

/** With digits enough to tell them apart. */
export function endsOf([low, high]: Range): string[] {
  const shared = high > low ? Math.floor(Math.log10(Math.max(-low, high) / (high / 2 - low / 2))) : 0;
  const shown = (end: number): number => (Math.abs(end) < 1e-9 * (high - low) ? 0 : end);
  return [low, high].map((end) =>
    formatNumber(shown(end), Number.isInteger(end) ? 15 : Math.min(15, 3 + Math.max(0, shared))),
  );
}

function countWithout(channels: readonly (Channel | undefined)[], shown: number): number {
  const lacks = new Uint8Array(shown);
  for (const { codes } of channels.flatMap((channel) => channel ?? [])) {
    const none = codes ? noValueIn(codes) : 0;
    for (let at = codes?.indexOf(none) ?? -1; at >= 0; at = codes?.indexOf(none, at + 1) ?? -1) lacks[at] = 1;
  }
  return lacks.reduce((sum, each) => sum + each, 0);
}

function sizeOf({ sites }: SceneLayer, { count, shown, raster = [] }: LayerFrame): string {
  if (!sites)
    return `${shown < count ? `a sample of ${formatCount(shown)} of ` : ''}${counted(count, 'replica')}`;
  const [all, taken] = [sites, raster].map((sides) => sides.map(formatCount).join(' × '));
  return `${taken === all ? '' : `a sample of ${taken} of `}${all} sites${sites.length > 2 ? ', as means along the third axis' : ''}`;
}

function describeLayer(scene: SceneLayer, layer: LayerFrame): string {
  const [lost, uncoloured] = [AXES.map((axis) => layer.channels[axis]), [layer.channels.colour]].map(
    (channels) => countWithout(channels, layer.shown),
  );
  const remarks = [
    `${scene.population}: ${sizeOf(scene, layer)}`,
    lost > 0 && `${formatCount(lost)} not drawn, being far away or not finite`,
    uncoloured > 0 && `${formatCount(uncoloured)} in cyan, being not finite`,
    scene.pathsLeftOut && `${formatCount(scene.pathsLeftOut)} of the traced have no path`,
  ];
  return remarks.filter(Boolean).join('; ');
}

export class LayerKey {
  readonly root: HTMLElement;
  readonly #switch = Object.assign(document.createElement('input'), { type: 'checkbox', checked: true });
  readonly #text = element('span', '');
  readonly #ends = [element('span', 'end'), element('span', 'end')];

  constructor(
    private readonly scene: SceneLayer,
    paint: Scale | string,
  ) {
    const [bar, swatch] = [element('span', 'bar'), element('span', 'swatch filled')];
    bar.style.background = `linear-gradient(to right, ${stopsOf(paint).join()})`;
    if (typeof paint === 'string') swatch.style.color = paint;
    const label = element(
      'label',
      '',
      this.#switch,
      ' ',
      typeof paint === 'string' ? swatch : '',
      this.#text,
    );
    const scale = scene.colour
      ? element('span', 'scale', element('b', '', scene.colour), this.#ends[0], bar, this.#ends[1])
      : '';
    this.root = element('li', '', label, scale);
  }

  get isShown(): boolean {
    return this.#switch.checked;
  }

  /** Gives what it says. */
  update(layer: LayerFrame, range?: Range): string {
    const [text, ends] = [describeLayer(this.scene, layer), range ? endsOf(range) : ['', '']];
    for (const [place, words] of [
      [this.#text, text],
      [this.#ends[0], ends[0]],
      [this.#ends[1], ends[1]],
    ] as const)
      if (place.textContent !== words) place.textContent = words;
    return text;
  }
}

/** In pixels. */
const CAPTION = { line: 22, margin: 8, bar: 110, leastWidth: 480 };

/** The stage, with a line for the title and for each layer that is shown. */
export function captioned(
  stage: HTMLCanvasElement,
  title: string,
  layers: readonly { scene: SceneLayer; layer: LayerFrame; look: LayerLook }[],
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
  layers.forEach(({ scene, layer, look: { paint, range } }, rank) => {
    const [y, [low, high]] = [top + line * (rank + 1.5), range ? endsOf(range) : []];
    const right = range ? write(high, width - margin, y, 'right', bar) : width - margin;
    const length = range ? bar : 12;
    const gradient = context.createLinearGradient(right - length, 0, right, 0);
    stopsOf(paint).forEach((colour, stop) => gradient.addColorStop(stop / STOPS, colour));
    context.fillStyle = gradient;
    context.fillRect(right - length, y - 6, length, 12);
    const left = range
      ? write(`${scene.colour}  ${low}`, right - length - margin, y, 'right', width / 3)
      : right - length;
    write(describeLayer(scene, layer), margin, y, 'left', left - 2 * margin);
  });
  return picture;
}
