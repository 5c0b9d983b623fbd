// Turns values into the short codes of a frame.
import { noValueIn, type Channel } from '../../../src/formats/frames.js';

type Bounds = readonly [low: number, high: number];

const TURN = 2 * Math.PI;

/** So many values tell where most lie. This share of them, at each end, may be strays. */
const CORE = { tried: 128, strays: 1 / 32 };
/** A stray is left out if it lies so many times the others' spread from them, since it would blur their places. */
const FARTHEST = 128;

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

/** Gives whether any is not 0. */
function encodeInto(
  codes: Uint8Array | Uint16Array,
  values: Float64Array,
  low: number,
  high: number,
  scale: number,
): boolean {
  const none = noValueIn(codes) | 0;
  let anyCode = 0;
  for (let rank = 0; rank < values.length; rank++) {
    const value = values[rank];
    const code =
      value >= low && value <= high
        ? Math.min(none - 1, ((0.5 * value - 0.5 * low) * scale + 0.5) | 0)
        : none;
    codes[rank] = code;
    anyCode |= code;
  }
  return anyCode !== 0;
}

/** A value outside the bounds gets no code. Whole numbers stay exact if there are codes enough. */
function encoded(values: Float64Array, [low, high]: Bounds, codes: Uint8Array | Uint16Array): Channel {
  const last = noValueIn(codes) - 1;
  const step = high - low <= last && areWhole(values) ? 1 : high / last - low / last;
  return encodeInto(codes, values, low, high, step > 0 ? 2 / step : 0)
    ? { low, high, step, codes }
    : { low, high, step };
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
  const finite: number[] = [];
  for (let rank = 0; rank < count; rank++) {
    const value = values[Math.floor((rank * values.length) / count)];
    if (Number.isFinite(value)) finite.push(value);
  }
  const tried = new Float64Array(finite).sort();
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
