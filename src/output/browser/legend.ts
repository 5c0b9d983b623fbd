// Says what each layer shows.
import { counted, formatCount, formatNumber } from '../../base/words.js';
import { AXES, noValueIn, type Channel, type LayerFrame, type SceneLayer } from '../../formats/frames.js';
import { type Range, type Scale } from './colours.js';
import { element } from './elements.js';

export const STOPS = 16;

export const stopsOf = (paint: Scale | string): string[] =>
  Array.from({ length: STOPS + 1 }, (_, rank) => (typeof paint === 'string' ? paint : paint(rank / STOPS)));

/** With digits enough to tell them apart. */
export function endsOf([low, high]: Range): string[] {
  const shared = high > low ? Math.floor(Math.log10(Math.max(-low, high) / (high / 2 - low / 2))) : 0;
  const shown = (end: number): number => (Math.abs(end) < 2e-9 * (high / 2 - low / 2) ? 0 : end);
  return [low, high].map((end) =>
    formatNumber(shown(end), Number.isSafeInteger(end) ? 15 : Math.min(15, 3 + Math.max(0, shared))),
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

/** `remark` is what only the player knows of it. */
export function describeLayer(scene: SceneLayer, layer: LayerFrame, remark?: string | false): string {
  const places = AXES.map((axis) => layer.channels[axis]);
  const lost = countWithout(places, layer.shown);
  const uncoloured = countWithout([...places, layer.channels.colour], layer.shown) - lost;
  const remarks = [
    `${scene.population}: ${sizeOf(scene, layer)}`,
    lost > 0 && `${formatCount(lost)} not drawn, being far away or not finite`,
    uncoloured > 0 && `${formatCount(uncoloured)} in cyan, being not finite`,
    scene.pathsLeftOut && `${formatCount(scene.pathsLeftOut)} of the traced have no path`,
    remark,
  ];
  return remarks.filter(Boolean).join('; ');
}

export class LayerKey {
  readonly root: HTMLElement;
  readonly #switch = Object.assign(document.createElement('input'), { type: 'checkbox', checked: true });
  readonly #text = element('span', '');
  readonly #ends = [element('span', 'end'), element('span', 'end')];

  constructor(scene: SceneLayer, paint: Scale | string) {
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

  update(text: string, range?: Range): void {
    const ends = range ? endsOf(range) : ['', ''];
    for (const [place, words] of [
      [this.#text, text],
      [this.#ends[0], ends[0]],
      [this.#ends[1], ends[1]],
    ] as const)
      if (place.textContent !== words) place.textContent = words;
  }
}
