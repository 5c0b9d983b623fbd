// The part of the plane that a view shows at first, and the size of its stage.
import { AXES, type Frame, type SceneLayer } from '../../formats/frames.js';
import { rangeOver, type Range } from './colours.js';

/** The two axes that are drawn, across and up. */
export type Plane = readonly [number, number];

/** Replicas that leave the space widen it by up to this share at each end. Where there is no space, they get this margin. */
const MARGINS = { outside: 0.25, open: 0.03 };

/** How much wider than high a space may be before it is stretched, and how much a picture without a space. */
const MOST_RATIOS = { space: 8, open: 3 };

/** Of the window's height, and in pixels. */
const HEIGHTS = { share: 0.72, least: 120 };

/** So that no width is infinite, however far one zooms out. */
const FARTHEST = 1e306;

/** Where half the frames fill less than this share of the whole, each is best seen by itself. */
const LEAST_FILLED = 0.01;

/** A layer of one axis is a strip this high. */
export const STRIP: Range = [0, 1];

const unionOf = (ranges: readonly (Range | undefined)[]): Range | undefined =>
  ranges.reduce((a, b) => (a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b)), undefined);

/** `outside` is the share by which it may exceed the space. */
function worldAlong(
  axis: number,
  scene: readonly SceneLayer[],
  frames: readonly Frame[],
  outside: number,
): Range {
  if (scene.every(({ axes }) => axes.length <= axis)) return STRIP;
  const space = unionOf(scene.map(({ axes }) => axes.at(axis)?.bounds));
  const ofDots = (isInSpace: boolean): Range | undefined =>
    unionOf(
      scene.map(({ axes }, layer) =>
        axis < axes.length && !!axes[axis].bounds === isInSpace
          ? rangeOver(frames, layer, AXES[axis])
          : undefined,
      ),
    );
  const widened = ([low, high]: Range, share: number): Range => {
    const margin = high * share - low * share || Math.abs(low) * share || 1;
    return [low - margin, high + margin];
  };
  const [inside, open, limits] = [ofDots(true), ofDots(false), space && widened(space, outside)];
  const near: Range | undefined = inside &&
    limits && [Math.max(limits[0], inside[0]), Math.min(limits[1], inside[1])];
  const [low, high] = unionOf([space, near, open && widened(open, MARGINS.open)]) ?? [-1, 1];
  return [
    Math.min(FARTHEST / 2, Math.max(-FARTHEST, low)),
    Math.max(-FARTHEST / 2, Math.min(FARTHEST, high)),
  ];
}

const spanOf = ([low, high]: Range): number => high - low;

export const worldOf = (scene: readonly SceneLayer[], frames: readonly Frame[], plane: Plane): Range[] =>
  plane.map((axis) => worldAlong(axis, scene, frames, MARGINS.outside));

/** All that one frame has. With `whole`, it keeps the proportions of that. */
export function worldOfFrame(
  scene: readonly SceneLayer[],
  frame: Frame,
  plane: Plane,
  whole?: readonly Range[],
): Range[] {
  const own = plane.map((axis) => worldAlong(axis, scene, [frame], Infinity));
  if (!whole) return own;
  const share = Math.max(...own.map((range, side) => spanOf(range) / spanOf(whole[side])));
  return own.map(([low, high], side) => {
    const [middle, reach] = [(low + high) / 2, (share * spanOf(whole[side])) / 2];
    return [middle - reach, middle + reach];
  });
}

/** Whether the replicas spread so far that one extent cannot serve all frames. */
export function hasDiverged(scene: readonly SceneLayer[], frames: readonly Frame[]): boolean {
  const [whole, early] = [frames, frames.slice(0, Math.ceil(frames.length / 2))].map((some) =>
    worldOf(scene, some, [0, 1]),
  );
  return whole.some(
    (range, side) => spanOf(early[side]) < LEAST_FILLED * spanOf(range) || spanOf(range) >= FARTHEST,
  );
}

/** In pixels. A unit is as long across as up, unless that would leave a sliver. */
export function stageSizeOf(
  scene: readonly SceneLayer[],
  [across, up]: readonly Range[],
  mostWidth: number,
): { width: number; height: number; isToScale: boolean } {
  if (up === STRIP) return { width: Math.max(1, mostWidth), height: HEIGHTS.least, isToScale: false };
  const most = MOST_RATIOS[scene.some(({ axes }) => axes[0].wraps !== undefined) ? 'space' : 'open'];
  const own = spanOf(across) / spanOf(up);
  const ratio =
    own <= most && own >= 1 / most
      ? own
      : most === MOST_RATIOS.open || !(own > 0)
        ? 1.5
        : own > 1
          ? most
          : 1 / most;
  const height = Math.min(
    mostWidth / ratio,
    Math.max(HEIGHTS.least, HEIGHTS.share * document.documentElement.clientHeight),
  );
  return {
    width: Math.max(1, Math.round(height * ratio)),
    height: Math.max(1, Math.round(height)),
    isToScale: ratio === own,
  };
}
