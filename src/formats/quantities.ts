// Parses times and rates. A unit is required, since a bare number would be ambiguous.
import { InputError } from '../base/errors.js';
import { parseReal, sliceText, type Text } from '../base/text.js';

const SECONDS: Partial<Record<string, number>> = {
  ns: 1e-9,
  us: 1e-6,
  '\u00b5s': 1e-6,
  '\u03bcs': 1e-6,
  ms: 1e-3,
  s: 1,
};

const PREFIXES: Partial<Record<string, number>> = {
  '': 1,
  k: 1e3,
  m: 1e6,
  g: 1e9,
  t: 1e12,
  ki: 2 ** 10,
  mi: 2 ** 20,
  gi: 2 ** 30,
  ti: 2 ** 40,
};

function parseQuantity(
  whole: Text,
  what: string,
  examples: string,
  sizeOf: (unit: string) => number | undefined,
): number {
  const unitAt = whole.text.search(/[^\d\s.,]*$/);
  const size = sizeOf(whole.text.slice(unitAt));
  if (size === undefined)
    throw new InputError(`${what} needs a number and a unit, as in ${examples}`, whole.at(unitAt));
  const value = parseReal(sliceText(whole, 0, unitAt), what) * size;
  if (value > 0 && value < Infinity) return value;
  throw new InputError(`${what} must be above 0`, whole.at());
}

export const parseSeconds = (text: Text, what: string): number =>
  parseQuantity(text, what, '50us, 0.2ms or 1s', (unit) =>
    Object.hasOwn(SECONDS, unit) ? SECONDS[unit] : undefined,
  );

/** B is bytes, and b or bit is bits. */
export const parseBytesPerSecond = (text: Text, what: string): number =>
  parseQuantity(text, what, '10Gbit/s or 125MB/s', (unit) => {
    const [, prefix, kind] = /^([kmgt]i?)?(bit|b)(?:\/s|ps)?$/i.exec(unit) ?? [];
    return kind ? (PREFIXES[(prefix ?? '').toLowerCase()] ?? 1) / (kind === 'B' ? 1 : 8) : undefined;
  });
