// A piece of a file or a flag that remembers where each of its characters stands, and the numbers in it.
import { flagPlace, InputError, type Place } from './errors.js';

export interface Text {
  readonly text: string;
  readonly at: (index?: number) => Place;
}

export function textAt(text: string, place: Place): Text {
  return { text, at: () => place };
}

export function flagText(flag: string, text: string): Text {
  const { source } = flagPlace(flag, text);
  return { text, at: (offset = 0) => ({ source, offset }) };
}

export function sliceText(whole: Text, start: number, end?: number): Text {
  const piece = whole.text.slice(start, end);
  const skipped = piece.length - piece.trimStart().length;
  return { text: piece.trim(), at: (index = 0) => whole.at(start + skipped + index) };
}

export const splitAtCommas = (whole: Text): Text[] =>
  [...whole.text.matchAll(/(?<=^|,)[^,]*/g)].map(({ index, 0: { length } }) =>
    sliceText(whole, index, index + length),
  );

/** Users' text in a message, cut to a length that can be read. */
export const quote = (text: string): string => `"${text.length > 60 ? `${text.slice(0, 57)}...` : text}"`;

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function parseReal({ text, at }: Text, what: string): number {
  if (!DECIMAL.test(text)) {
    const fix = /^[+-]?\d+,\d+$/.test(text)
      ? 'Write decimals with a point, and no other separator.'
      : undefined;
    throw new InputError(`${what} must be a number, not ${quote(text)}`, at(), fix);
  }
  const value = Number(text);
  if (!Number.isFinite(value)) throw new InputError(`${what} is too large for a 64-bit float`, at());
  return value;
}

/** Takes 1000000, 1_000_000 and 1e6. */
export function parseWhole({ text, at }: Text, what: string, least: number, most: number): number {
  const digits = text.replace(/(?<=\d)_(?=\d)/g, '');
  const value = DECIMAL.test(digits) ? Number(digits) : NaN;
  // As a decimal, 1.000 is one; as many write it, it is a thousand.
  if (!Number.isInteger(value) || value < least || value > most || /^\d{1,3}\.000$/.test(digits)) {
    const fix = /^\d+([,. ]\d{3})+$/.test(text) ? 'Group digits with underscores: 1_000_000.' : undefined;
    throw new InputError(
      `${what} must be a whole number from ${least} to ${most}, not ${quote(text)}`,
      at(),
      fix,
    );
  }
  return Math.abs(value);
}

export function parseBoolean({ text, at }: Text, what: string): boolean {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw new InputError(`${what} must be true or false, not ${quote(text)}`, at());
}
