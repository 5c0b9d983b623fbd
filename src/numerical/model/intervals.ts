// Bounds on the value of an expression. Where each operand is one number, so is the result.
import { MAX_COUNT } from '../../base/limits.js';
import { OPERATORS, type Operator } from '../../kernel/operators.js';
import { combineOperands, type Aggregate, type Expression } from './expression.js';

export type Interval = readonly [least: number, most: number];

export const ANY: Interval = [-Infinity, Infinity];
export const ZERO: Interval = [0, 0];

const EITHER: Interval = [0, 1];

export function spanning(...values: number[]): Interval {
  return values.some(Number.isNaN) ? ANY : [Math.min(...values), Math.max(...values)];
}

export const joined = (a: Interval, b: Interval): Interval => spanning(...a, ...b);

export const isZero = ([least, most]: Interval): boolean => least === 0 && most === 0;

export const holdsZero = ([least, most]: Interval): boolean => least <= 0 && most >= 0;

const truthOf = (isSure: boolean, isNever: boolean): Interval => [Number(isSure), Number(!isNever)];

const truth = (a: Interval): Interval => truthOf(!holdsZero(a), isZero(a));

const not = ([least, most]: Interval): Interval => [1 - most, 1 - least];

type Bound = (a: Interval, b: Interval, c: Interval) => Interval;

/** Of an operation that only rises or only falls with each operand. */
const byCorners =
  (evaluate: (a: number, b: number, c: number, d: number) => number): Bound =>
  (a, b = ZERO) =>
    spanning(
      evaluate(a[0], b[0], 0, 0),
      evaluate(a[0], b[1], 0, 0),
      evaluate(a[1], b[0], 0, 0),
      evaluate(a[1], b[1], 0, 0),
    );

const MONOTONE =
  'add sub min max neg sqrt floor ceil round sign tanh exp log log2 log10 asin acos atan lt le gt ge'.split(
    ' ',
  );

const equal: Bound = (a, b) => (a[1] < b[0] || b[1] < a[0] ? ZERO : EITHER);

const abs = (a: Interval): Interval => spanning(...a.map(Math.abs), ...(holdsZero(a) ? [0] : []));

const BOUNDS: Partial<Record<Operator, Bound>> = {
  ...Object.fromEntries(MONOTONE.map((name) => [name, byCorners(OPERATORS[name as Operator].evaluate)])),
  // An infinite bound stands for large numbers, which 0 still makes 0.
  mul: byCorners((a, b) => (a === 0 || b === 0 ? 0 : a * b)),
  div: (a, b, c) => (holdsZero(b) ? ANY : byCorners((x, y) => (Number.isFinite(y) ? x / y : 0))(a, b, c)),
  mod: (_, b) => joined(ZERO, b),
  abs,
  pow(a, b, c) {
    const base = b[0] === b[1] && b[0] % 2 === 0 ? abs(a) : a;
    return base[0] >= 0 || (b[0] === b[1] && b[0] % 2 === 1)
      ? byCorners(OPERATORS.pow.evaluate)(base, b, c)
      : ANY;
  },
  hypot: (a, b, c) => byCorners(OPERATORS.hypot.evaluate)(abs(a), abs(b), c),
  sin: () => [-1, 1],
  cos: () => [-1, 1],
  atan2: () => [-Math.PI, Math.PI],
  eq: equal,
  ne: (a, b, c) => not(equal(a, b, c)),
  isFinite: () => EITHER,
  and: byCorners((a, b) => a & b),
  or: byCorners((a, b) => a | b),
  not,
  select: ([isSure, isPossible], a, b) => (isSure ? a : isPossible ? joined(a, b) : b),
};

export function applied(operator: Operator, ...given: Interval[]): Interval {
  const { operands: types, evaluate } = OPERATORS[operator];
  const [a, b, c] = given.map((each, position) => (types[position] === 'truth' ? truth(each) : each));
  if ([a, b, c].every((each) => !each || each[0] === each[1]))
    return spanning(evaluate(a[0], b?.[0], c?.[0], 0));
  return BOUNDS[operator]?.(a, b, c) ?? ANY;
}

/** What the leaves of an expression stand for. */
export interface Surroundings {
  readonly own: readonly Interval[];
  readonly skin: readonly Interval[];
  /** The ids lie below it. */
  readonly count: number;
  readonly step: Interval;
  readonly aggregate: (aggregate: Aggregate) => Interval;
}

export function boundsOf(expression: Expression, around: Surroundings): Interval {
  switch (expression.kind) {
    case 'number':
    case 'fixed':
      return spanning(expression.value);
    case 'variable':
      return around.own[expression.index];
    case 'skin':
      return around.skin[expression.index];
    case 'id':
      return [0, Math.max(0, around.count - 1)];
    case 'step':
      return around.step;
    case 'draw':
      return [0, 1 - Number.EPSILON / 2];
    case 'die':
      return [1, expression.sides];
    case 'aggregate':
      return around.aggregate(expression);
    case 'living':
      return [0, MAX_COUNT];
    case 'varied':
    case 'old':
    case 'force':
    case 'member':
      return ANY;
    case 'sensed':
      return expression.reduction === 'count' ? [0, Infinity] : ANY;
    case 'apply': {
      const { operator, operands } = expression;
      const bounds: Interval[] = [];
      for (const operand of operands) bounds.push(boundsOf(operand, around));
      return combineOperands(operator, bounds, (some) => applied(operator, ...some));
    }
  }
}
