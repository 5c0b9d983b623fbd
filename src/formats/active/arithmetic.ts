// The operators of P-Lingua. Up to version 4 all numbers are real; version 5 has the integers and operators of C.
import { InputError, type Place } from '../../base/errors.js';
import { formatCount } from '../../base/words.js';
import { OPERATORS } from '../../kernel/operators.js';

/** Only version 5 tells 7.0 from 7. */
export type Value = number | { readonly real: number };

export const numberOf = (value: Value): number => (typeof value === 'number' ? value : value.real);

export type UnaryOperator = (a: Value, place: Place) => Value;

export interface BinaryOperator {
  /** A higher one binds tighter. */
  readonly level: number;
  readonly apply: (a: Value, b: Value, place: Place) => Value;
  /** For && and ||: the truth value of the left operand at which the right one is skipped. */
  readonly settledBy?: boolean;
}

export interface Arithmetic {
  readonly isVersion5: boolean;
  readonly unary: ReadonlyMap<string, UnaryOperator>;
  readonly binary: ReadonlyMap<string, BinaryOperator>;
}

/** A range's bounds are parsed from this level up, so that they stop at the range's own < or <=. */
export const BOUND_LEVEL = 8;

type Apply = BinaryOperator['apply'];
type Operation = (a: number, b: number, place: Place) => number;

export const tooLarge = (what: string, place: Place, most = Number.MAX_SAFE_INTEGER): InputError =>
  new InputError(`${what} is past the limit of ${formatCount(most)}`, place);

function finite(value: number, place: Place): number {
  if (Number.isFinite(value)) return value;
  const why = Number.isNaN(value) ? 'is not a real number' : 'is too large for a 64-bit float';
  throw new InputError(`the result ${why}`, place);
}

function exact(value: number, place: Place): number {
  if (!Number.isSafeInteger(value)) throw tooLarge('this integer', place);
  return value;
}

function divisor(value: number, place: Place): number {
  if (value === 0) throw new InputError('division by zero', place);
  return value;
}

function bitsOf(value: Value, place: Place): bigint {
  const number = numberOf(value);
  if (!Number.isSafeInteger(number))
    throw new InputError(`an operation on bits takes integers, not ${number}`, place);
  return BigInt(number);
}

/** Whole exponents are computed by squaring, which keeps whole results exact. */
function power(base: number, exponent: number, place: Place): number {
  if (!Number.isSafeInteger(exponent)) return OPERATORS.pow.evaluate(base, exponent, 0, 0);
  let result = 1;
  for (let rest = Math.abs(exponent), square = base; rest > 0; rest = Math.floor(rest / 2), square *= square)
    if (rest % 2 === 1) result *= square;
  return exponent < 0 ? 1 / divisor(result, place) : result;
}

const real =
  (operation: Operation): Apply =>
  (a, b, place) =>
    finite(operation(numberOf(a), numberOf(b), place), place);

const typed =
  (operation: Operation, onIntegers = operation): Apply =>
  (a, b, place) =>
    typeof a === 'number' && typeof b === 'number'
      ? exact(onIntegers(a, b, place), place)
      : { real: finite(operation(numberOf(a), numberOf(b), place), place) };

const truth =
  (test: (a: number, b: number) => boolean): Apply =>
  (a, b) =>
    Number(test(numberOf(a), numberOf(b)));

const onBits =
  (operation: (a: bigint, b: bigint, place: Place) => bigint): Apply =>
  (a, b, place) =>
    exact(Number(operation(bitsOf(a, place), bitsOf(b, place), place)), place);

function shift(bits: bigint, place: Place): bigint {
  if (bits < 0 || bits > 63) throw new InputError(`a shift must be by 0 to 63 bits, not ${bits}`, place);
  return bits;
}

function logarithm(value: Value, place: Place): number {
  const number = numberOf(value);
  if (number <= 0) throw new InputError(`@log takes a number above 0, not ${number}`, place);
  return OPERATORS.log2.evaluate(number, 0, 0, 0);
}

function arithmeticOf(isVersion5: boolean): Arithmetic {
  const numeric: typeof typed = isVersion5 ? typed : real;
  const checked = isVersion5 ? exact : finite;
  const quotient: Operation = (a, b, place) => a / divisor(b, place);
  const rest: Operation = (a, b, place) => a % divisor(b, place);
  const differ = { level: 6, apply: truth((a, b) => a !== b) };
  const atMost = { level: 7, apply: truth((a, b) => a <= b) };
  const atLeast = { level: 7, apply: truth((a, b) => a >= b) };
  const binary: Record<string, BinaryOperator> = {
    '||': { level: 1, apply: truth((_, b) => b !== 0), settledBy: true },
    '&&': { level: 2, apply: truth((_, b) => b !== 0), settledBy: false },
    '|': { level: 3, apply: onBits((a, b) => a | b) },
    '^': isVersion5 ? { level: 4, apply: onBits((a, b) => a ^ b) } : { level: 11, apply: real(power) },
    '&': { level: 5, apply: onBits((a, b) => a & b) },
    '==': { level: 6, apply: truth((a, b) => a === b) },
    '!=': differ,
    '<>': differ,
    '<': { level: 7, apply: truth((a, b) => a < b) },
    '>': { level: 7, apply: truth((a, b) => a > b) },
    '<=': atMost,
    '=<': atMost,
    '>=': atLeast,
    '=>': atLeast,
    '<<': { level: 8, apply: onBits((a, b, place) => a << shift(b, place)) },
    '>>': { level: 8, apply: onBits((a, b, place) => a >> shift(b, place)) },
    '+': { level: 9, apply: numeric((a, b) => a + b) },
    '-': { level: 9, apply: numeric((a, b) => a - b) },
    '*': { level: 10, apply: numeric((a, b) => a * b) },
    '/': { level: 10, apply: numeric(quotient, (a, b, place) => (a - rest(a, b, place)) / b) },
    '%': { level: 10, apply: numeric(rest) },
  };
  const unary: Record<string, UnaryOperator> = {
    '+': (a) => a,
    '-': (a) => (typeof a === 'number' ? -a : { real: -a.real }),
    '!': (a) => Number(numberOf(a) === 0),
    '~': (a, place) => exact(Number(~bitsOf(a, place)), place),
    '@log': (a, place) => (isVersion5 ? { real: logarithm(a, place) } : logarithm(a, place)),
    '@ceil': (a, place) => checked(Math.ceil(numberOf(a)), place),
    '@floor': (a, place) => checked(Math.floor(numberOf(a)), place),
  };
  return { isVersion5, unary: new Map(Object.entries(unary)), binary: new Map(Object.entries(binary)) };
}

export const REAL_ARITHMETIC = arithmeticOf(false);

export const VERSION_5_ARITHMETIC = arithmeticOf(true);
