// The player's canvas: its size, its zoom, and the frame on it.
import { select, type Selection } from 'd3-selection';
import { zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { Frame, SceneLayer } from '../../formats/frames.js';
import { paletteOf, STAGE_COLOUR, type Range, type Scale } from './colours.js';
import { contextOf } from './elements.js';
import { paintDots, paintImage, paintPaths, type Projection } from './painting.js';
import { stageSizeOf, STRIP, worldOf, worldOfFrame, type Plane } from './world.js';

const ZOOMS: [number, number] = [1 / 16, 256];

export interface LayerLook {
  readonly paint: Scale | string;
  readonly range?: Range;
  readonly isShown: boolean;
}

export interface Picture {
  /** All of them, and the rank of the one to draw. */
  readonly frames: readonly Frame[];
  readonly rank: number;
  readonly plane: Plane;
  readonly looks: readonly LayerLook[];
  readonly hasPaths: boolean;
  /** It shows all of this frame, and not the part that serves them all. */
  readonly fitsFrame: boolean;
  /** It leaves a fine screen's further pixels unused, to keep time. */
  readonly isCoarse: boolean;
}

export class Stage {
  readonly #zoom = zoom<HTMLCanvasElement, unknown>().scaleExtent(ZOOMS);
  readonly #selection: Selection<HTMLCanvasElement, unknown, null, undefined>;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly scene: readonly SceneLayer[],
    onZoom: () => void,
  ) {
    // The wheel alone scrolls the page, and so does one finger until the picture is zoomed.
    const isForZoom = (event: WheelEvent | MouseEvent | TouchEvent): boolean =>
      'touches' in event
        ? event.touches.length > 1 || zoomTransform(canvas).k !== 1
        : event.type === 'wheel'
          ? event.ctrlKey || event.metaKey
          : event.button === 0;
    const wheelDelta = ({ deltaY, deltaMode }: WheelEvent): number =>
      Math.max(-0.5, Math.min(0.5, -deltaY * (deltaMode ? 0.2 : 0.01)));
    this.#selection = select(canvas).call(
      this.#zoom.filter(isForZoom).wheelDelta(wheelDelta).on('zoom', onZoom),
    );
  }

  zoomBy(factor: number): void {
    this.#zoom.scaleBy(this.#selection, factor);
  }

  /** In pixels. */
  moveBy(right: number, down: number): void {
    const { k } = zoomTransform(this.canvas);
    this.#zoom.translateBy(this.#selection, right / k, down / k);
  }

  fit(): void {
    this.#zoom.transform(this.#selection, zoomIdentity);
  }

  #project({ frames, rank, plane, isCoarse, fitsFrame }: Picture): Projection {
    const { canvas, scene } = this;
    const whole = worldOf(scene, frames, plane);
    const { width, height, isToScale } = stageSizeOf(scene, whole, canvas.parentElement?.clientWidth ?? 0);
    const world = fitsFrame ? worldOfFrame(scene, frames[rank], plane, isToScale ? whole : undefined) : whole;
    const [fineWidth, fineHeight] = [width, height].map((length) =>
      Math.round(length * (isCoarse ? 1 : devicePixelRatio)),
    );
    if (canvas.width !== fineWidth || canvas.height !== fineHeight)
      Object.assign(canvas, { width: fineWidth, height: fineHeight });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const transform = zoomTransform(canvas);
    canvas.classList.toggle('zoomed', transform.k !== 1);
    const along = ([low, high]: Range, share: number): number => low + (high - low) * share;
    const [left, right] = [0, width].map((x) => along(world[0], transform.invertX(x) / width));
    const [bottom, top] = [height, 0].map((y) => along(world[1], 1 - transform.invertY(y) / height));
    return {
      plane,
      width,
      height,
      zoom: transform.k,
      seen: [[left, right], world[1] === STRIP ? STRIP : [bottom, top]],
    };
  }

  /** `outside` counts, for each layer, the replicas that lie beyond the canvas. */
  draw(picture: Picture): Projection & { outside: number[] } {
    const [{ frames, rank, looks, hasPaths }, projection, context] = [
      picture,
      this.#project(picture),
      contextOf(this.canvas),
    ];
    const { layers } = frames[rank];
    context.setTransform(
      this.canvas.width / projection.width,
      0,
      0,
      this.canvas.height / projection.height,
      0,
      0,
    );
    context.fillStyle = STAGE_COLOUR;
    context.fillRect(0, 0, projection.width, projection.height);
    // Dots keep one size while a population grows.
    const crowd = frames.reduce(
      (most, frame) =>
        Math.max(
          most,
          frame.layers.reduce((sum, { raster, shown }) => sum + (raster ? 0 : shown), 0),
        ),
      1,
    );
    const outside = this.scene.map((scene, layer) => {
      const { paint, range, isShown } = looks[layer];
      if (!isShown) return 0;
      const palette = paletteOf(paint, layers[layer].channels.colour, range);
      if (!scene.sites) return paintDots(context, projection, scene, layers[layer], palette, crowd);
      paintImage(context, projection, scene, layers[layer], palette);
      return 0;
    });
    this.scene.forEach((scene, layer) => {
      if (hasPaths && scene.hasPaths && looks[layer].isShown)
        paintPaths(context, projection, scene, layer, frames.slice(0, rank + 1));
    });
    return { ...projection, outside };
  }
}
