// Brings values that are tiny, huge or nearly equal to a size that an axis can label.
import { formatExact } from '../../base/words.js';

/** If the values share this many leading digits, an offset is subtracted from them. */
const MOST_DIGITS = 4;
const PLAIN_EXPONENTS = { least: -4, most: 6 };
/** The smallest power of ten that is not 0 as a float. */
const LEAST_EXPONENT = -323;

export interface AxisScale {
  readonly apply: (value: number) => number;
  /** Says what is drawn, where that is not the value itself. */
  readonly name?: string;
}

/** If `min` or `max` is not finite, there is nothing to draw. */
export function axisScale(min: number, max: number, noun = 'value'): AxisScale {
  const shared = max > min ? Math.floor(Math.log10(Math.max(-min, max) / (max - min))) : 0;
  const rounded = shared >= MOST_DIGITS ? Number(min.toPrecision(shared)) : 0;
  const offset = Number.isFinite(rounded) ? rounded : min;
  const exponent = Math.floor(Math.log10(Math.max(offset - min, max - offset)));
  const isPlain =
    !Number.isFinite(exponent) || (exponent >= PLAIN_EXPONENTS.least && exponent <= PLAIN_EXPONENTS.most);
  const unit = `1e${isPlain ? 0 : Math.max(LEAST_EXPONENT, exponent)}`;

  const moved = offset === 0 ? noun : `${noun} ${offset < 0 ? '+' : '−'} ${formatExact(Math.abs(offset))}`;
  const name = isPlain ? moved : `${offset === 0 ? moved : `(${moved})`} / ${unit}`;
  return { apply: (value) => (value - offset) / Number(unit), name: name === noun ? undefined : name };
}
