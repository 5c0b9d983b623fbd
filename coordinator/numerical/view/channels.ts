// Turns values into the short codes of a frame.
import { noValueIn, type Channel } from '../../../src/formats/frames.js';

type Bounds = readonly [low: number, high: number];

const TURN = 2 * Math.PI;

/** So many values tell where most lie. This share of them, at each end, may be strays. */
const CORE = { tried: 128, strays: 1 / 32 };
/** A stray is left out if it lies so many times the others' spread from them, since it would blur their places. */
const FARTHEST = 16;

const NO_VALUES: Bounds = [1, 0];

function boundsOf(values: Float64Array, least: number, most: number): Bounds {
  let low = Infinity;
  let high = -Infinity;
  for (let rank = 0; rank < values.length; rank++) {
    const value = values[rank];
    if (value < low && value >= least) low = value;
    if (value > high && value <= most) high = value;
  }
  return low <= high ? [low, high] : NO_VALUES;
}

const FINITE: Bounds = [-Number.MAX_VALUE, Number.MAX_VALUE];

function areWhole(values: Float64Array): boolean {
  for (let rank = 0; rank < values.length; rank++) if (Math.floor(values[rank]) < values[rank]) return false;
  return true;
}

/** A value outside the bounds gets no code. Whole numbers stay exact if there are codes enough. */
function encoded(values: Float64Array, [low, high]: Bounds, codes: Uint8Array | Uint16Array): Channel {
  const none = noValueIn(codes);
  const isWhole = high - low < none && areWhole(values);
  const step = isWhole ? 1 : high / (none - 1) - low / (none - 1);
  const scale = step > 0 ? 2 / step : 0;
  let anyCode = 0;
  for (let rank = 0; rank < values.length; rank++) {
    const value = values[rank];
    anyCode |= codes[rank] =
      value >= low && value <= high ? Math.min(none - 1, (value / 2 - low / 2) * scale + 0.5) : none;
  }
  return anyCode === 0 ? { low, high, step } : { low, high, step, codes };
}

function clamped(values: Float64Array, [low, high]: Bounds): Float64Array {
  const within = new Float64Array(values.length);
  for (let rank = 0; rank < values.length; rank++)
    within[rank] = Number.isFinite(values[rank]) ? Math.min(high, Math.max(low, values[rank])) : NaN;
  return within;
}

/** A value outside the range counts as its end. */
export function valueChannel(values: Float64Array, range?: Bounds): Channel {
  const within = range ? clamped(values, range) : values;
  return encoded(within, boundsOf(within, ...FINITE), new Uint8Array(values.length));
}

export function headingChannel(values: Float64Array): Channel {
  const angles = new Float64Array(values.length);
  for (let rank = 0; rank < values.length; rank++)
    angles[rank] = values[rank] - TURN * Math.floor(values[rank] / TURN);
  return encoded(angles, [0, TURN], new Uint8Array(values.length));
}

/** Nothing within the bounds of the space is a stray. */
export function positionChannel(values: Float64Array, space: Bounds = [Infinity, -Infinity]): Channel {
  const count = Math.min(CORE.tried, values.length);
  const tried = new Float64Array(count)
    .map((_, rank) => values[Math.floor((rank * values.length) / count)])
    .filter(Number.isFinite)
    .sort();
  const strays = Math.floor(tried.length * CORE.strays);
  const [low, high] = [tried[strays], tried[tried.length - 1 - strays]];
  const reach = FARTHEST * (high - low);
  const near: Bounds =
    reach > 0 && reach < Infinity
      ? [
          Math.max(FINITE[0], Math.min(space[0], low - reach)),
          Math.min(FINITE[1], Math.max(space[1], high + reach)),
        ]
      : FINITE;
  return encoded(values, boundsOf(values, ...near), new Uint16Array(values.length));
}
