// The player's controls, and which frame is shown when.
import { formatCount } from '../../base/words.js';
import { decodeFrame, framesIn, nameOfAxis, type Frame, type SceneLayer } from '../../formats/frames.js';
import { paintsOf, rangeOver, type Scale } from './colours.js';
import { bytesOfBase64, find } from './elements.js';
import { describeLayer, endsOf, LayerKey } from './legend.js';
import { captioned } from './saved-picture.js';
import { Stage, type LayerLook } from './stage.js';
import { hasDiverged, type Plane } from './world.js';

/** By key: how far the picture moves, in pixels. */
const MOVES: Readonly<Partial<Record<string, [number, number]>>> = {
  ArrowLeft: [40, 0],
  ArrowRight: [-40, 0],
  ArrowUp: [0, 40],
  ArrowDown: [0, -40],
};

/** After so many frames that took this share of their time, it draws coarsely until it is paused. */
const SLOW = { frames: 4, share: 0.6 };

export class Player {
  readonly #scene: readonly SceneLayer[];
  readonly #paints: readonly (Scale | string)[];
  readonly #keys: readonly LayerKey[];
  readonly #stage: Stage;
  readonly #slider: HTMLInputElement;
  #frames: readonly Frame[] = [];
  /** It shows the last frame up to this step. With Infinity it follows a live run. */
  #step = Infinity;
  #isLive = false;
  #isPlaying = false;
  /** For the screen's next frame. */
  #isWaiting = false;
  #hasChanged = false;
  #nextMs = 0;
  #slowFrames = 0;
  /** Of the picture that was last drawn: its axes, and each layer. */
  #captions = { axes: '', layers: new Array<string>() };

  constructor(private readonly root: HTMLElement) {
    this.#scene = JSON.parse(root.dataset.scene ?? '') as SceneLayer[];
    this.#paints = paintsOf(this.#scene);
    this.#keys = this.#scene.map((layer, rank) => new LayerKey(layer, this.#paints[rank]));
    find(root, '.layers', HTMLElement).append(...this.#keys.map((key) => key.root));
    const stage = (this.#stage = new Stage(
      find(root, 'canvas', HTMLCanvasElement),
      this.#scene,
      this.#refresh,
    ));
    this.#slider = find(root, '[name=frame]', HTMLInputElement);

    const actions = {
      play: () => this.#toggle(),
      in: () => stage.zoomBy(2),
      out: () => stage.zoomBy(0.5),
      fit: () => stage.fit(),
      save: () => this.#save(),
    };
    for (const [name, act] of Object.entries(actions))
      find(root, `[name=${name}]`, HTMLElement).addEventListener('click', act);
    this.#slider.addEventListener('input', () => {
      [this.#isPlaying, this.#step] = [false, this.#frames.at(this.#slider.valueAsNumber)?.step ?? Infinity];
    });
    stage.canvas.addEventListener('keydown', (event) => {
      const move = MOVES[event.key];
      if (!move) return;
      event.preventDefault();
      stage.moveBy(...move);
    });
    root.addEventListener('input', this.#refresh);
    addEventListener('resize', this.#refresh);
  }

  async loadOwnFrames(): Promise<void> {
    const packed = new Blob([bytesOfBase64(find(this.root, 'script', HTMLElement).textContent)]);
    const bytes = await new Response(
      packed.stream().pipeThrough(new DecompressionStream('gzip')),
    ).arrayBuffer();
    this.setFrames(Array.from(framesIn(new Uint8Array(bytes)), decodeFrame), false);
    this.#control('follow')?.toggleAttribute('checked', hasDiverged(this.#scene, this.#frames));
  }

  /** `isLive` while more may come. */
  setFrames(frames: readonly Frame[], isLive: boolean): void {
    if (this.#step === Infinity) this.#isPlaying = isLive;
    // The frame that the reader has stopped at stays, though the run may not keep it.
    const held = this.#isPlaying ? undefined : this.#frames.find(({ step }) => step === this.#step);
    this.#frames = held
      ? [...frames.filter(({ step }) => step !== held.step), held].sort((a, b) => a.step - b.step)
      : frames;
    this.#isLive = isLive;
    this.#refresh();
  }

  get #rank(): number {
    return Math.max(
      0,
      this.#frames.findLastIndex(({ step }) => step <= this.#step),
    );
  }

  #control(name: string): HTMLInputElement | null {
    return this.root.querySelector(`[name=${name}]`);
  }

  #toggle(): void {
    const isAtEnd = this.#rank === this.#frames.length - 1;
    this.#isPlaying = !this.#isPlaying;
    this.#step =
      this.#frames.at(this.#isPlaying && isAtEnd && !this.#isLive ? 0 : this.#rank)?.step ?? Infinity;
    this.#nextMs = performance.now() + this.#frameMs;
    this.#refresh();
  }

  get #frameMs(): number {
    return 1000 / Number(this.#control('rate')?.value);
  }

  readonly #refresh = (): void => {
    if (!this.#isWaiting) requestAnimationFrame((nowMs) => this.#tick(nowMs));
    this.#isWaiting = true;
    this.#hasChanged = true;
  };

  #tick(nowMs: number): void {
    // The screen's own frames come a little early or late.
    if (this.#isPlaying && this.#step < Infinity && nowMs >= this.#nextMs - 2) {
      this.#nextMs = Math.max(this.#nextMs, nowMs - this.#frameMs) + this.#frameMs;
      this.#step = this.#rank + 2 < this.#frames.length ? this.#frames[this.#rank + 1].step : Infinity;
      this.#isPlaying = this.#step < Infinity || this.#isLive;
      this.#hasChanged = true;
    }
    const startMs = performance.now();
    if (!this.#isPlaying) this.#slowFrames = 0;
    if (this.#hasChanged && this.#frames.length > 0) this.#draw();
    if (performance.now() - startMs > SLOW.share * this.#frameMs) this.#slowFrames++;
    this.#hasChanged = false;
    this.#isWaiting = this.#isPlaying && this.#step < Infinity;
    if (this.#isWaiting) requestAnimationFrame((nextMs) => this.#tick(nextMs));
  }

  get #plane(): Plane {
    const [first = 0, second = 1] = this.#control('plane')?.value.split(',').map(Number) ?? [];
    return [first, second];
  }

  /** A grid is sent as seen along its third axis. */
  #isEdgeOn(layer: number): boolean {
    return !!this.#scene[layer].sites && this.#plane[1] !== 1;
  }

  #looks(): LayerLook[] {
    const frames = this.#control('refit')?.checked ? [this.#frames[this.#rank]] : this.#frames;
    return this.#scene.map(({ colour, range }, layer) => ({
      paint: this.#paints[layer],
      range: colour ? (range ?? rangeOver(frames, layer, 'colour')) : undefined,
      isShown: this.#keys[layer].isShown && !this.#isEdgeOn(layer),
    }));
  }

  #draw(): void {
    const [frames, rank, looks, { root }] = [this.#frames, this.#rank, this.#looks(), this];
    const { plane, seen, outside } = this.#stage.draw({
      ...{ frames, rank, looks, plane: this.#plane },
      hasPaths: !!this.#control('paths')?.checked,
      fitsFrame: !!this.#control('follow')?.checked,
      isCoarse: this.#slowFrames >= SLOW.frames,
    });
    const [step, last] = [frames[rank], frames[frames.length - 1]].map(
      (frame) => `step ${formatCount(frame.step)}`,
    );
    const extents = plane.flatMap((axis, side) => {
      const name = nameOfAxis(this.#scene, axis);
      return name ? `${['Across', 'Up'][side]}: ${name}, from ${endsOf(seen[side]).join(' to ')}.` : [];
    });
    const layers = this.#scene.map((scene, layer) =>
      describeLayer(
        scene,
        frames[rank].layers[layer],
        this.#isEdgeOn(layer)
          ? 'not seen from this side'
          : outside[layer] > 0 && `${formatCount(outside[layer])} outside the picture`,
      ),
    );
    const spacing = frames.length > 2 ? frames[1].step - frames[0].step : 1;
    this.#captions = { axes: extents.join(' '), layers };
    this.#keys.forEach((key, layer) => key.update(layers[layer], looks[layer].range));
    find(root, '.spacing', HTMLElement).textContent =
      spacing > 1 ? `The frames are ${formatCount(spacing)} steps apart.` : '';
    Object.assign(this.#slider, { max: frames.length - 1, value: rank, ariaValueText: step });
    Object.assign(find(root, 'output', HTMLElement), { textContent: step }).style.minWidth =
      `${last.length}ch`;
    find(root, '[name=play]', HTMLElement).textContent = this.#isPlaying ? 'Pause' : 'Play';
    find(root, '.extent', HTMLElement).textContent = this.#captions.axes;
    this.#stage.canvas.ariaLabel = `A picture of ${step}. ${layers.join('. ')}.`;
  }

  #save(): void {
    const [frame, { name }] = [this.#frames.at(this.#rank), this.root.dataset];
    if (!frame) return;
    const layers = this.#looks().flatMap((look, rank) =>
      look.isShown ? { look, colour: this.#scene[rank].colour, text: this.#captions.layers[rank] } : [],
    );
    const picture = captioned(
      this.#stage.canvas,
      `${name}, step ${formatCount(frame.step)}. ${this.#captions.axes}`,
      layers,
    );
    Object.assign(document.createElement('a'), {
      href: picture.toDataURL('image/png'),
      download: `${name}-step-${frame.step}.png`,
    }).click();
  }
}
