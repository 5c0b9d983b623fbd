// The functions of the scenario language.
import type { Operator } from '../../../kernel/operators.js';

const UNARY = 'abs sqrt exp log log2 log10 sin cos tan asin acos atan tanh floor ceil round sign'.split(
  ' ',
) as Operator[];

/** Those that are one operator. */
export const PLAIN_FUNCTIONS = new Map<string, readonly [Operator, arity: number]>([
  ...UNARY.map((operator) => [operator, [operator, 1]] as const),
  ['atan2', ['atan2', 2]],
  ['isfinite', ['isFinite', 1]],
  ['if', ['select', 3]],
]);

/** A scenario may define functions of these names, and then has its own. */
export const YIELDING_FUNCTIONS = ['old', 'distance', 'tanh', 'hypot', 'round', 'std'];

/** It may define none of these. */
export const FUNCTION_NAMES = [
  ...[...PLAIN_FUNCTIONS.keys()].filter((name) => !YIELDING_FUNCTIONS.includes(name)),
  'clamp',
  'min',
  'max',
  'sum',
  'mean',
  'count',
  'uniform',
  'normal',
];
