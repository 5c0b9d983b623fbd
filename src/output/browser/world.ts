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

/** A layer of one axis is a strip this high. */
export const STRIP: Range = [0, 1];

const unionOf = (ranges: readonly (Range | undefined)[]): Range | undefined =>
  ranges.reduce((a, b) => (a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b)), undefined);

export function worldAlong(axis: number, scene: readonly SceneLayer[], frames: readonly Frame[]): Range {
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
  const [inside, open, limits] = [ofDots(true), ofDots(false), space && widened(space, MARGINS.outside)];
  const near: Range | undefined = inside &&
    limits && [Math.max(limits[0], inside[0]), Math.min(limits[1], inside[1])];
  return unionOf([space, near, open && widened(open, MARGINS.open)]) ?? STRIP;
}

/** In pixels. A unit is as long across as up, unless that would leave a sliver. */
export function stageSizeOf(
  scene: readonly SceneLayer[],
  [across, up]: readonly Range[],
  mostWidth: number,
): [number, number] {
  if (up === STRIP) return [mostWidth, HEIGHTS.least];
  const most = MOST_RATIOS[scene.some(({ axes }) => axes[0].wraps !== undefined) ? 'space' : 'open'];
  const own = (across[1] - across[0]) / (up[1] - up[0]);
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
  return [Math.round(height * ratio), Math.round(height)];
}
