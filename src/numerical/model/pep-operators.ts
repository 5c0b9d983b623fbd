// PeP's operators and functions. Each has a precedence level of its own.
import type { Operator } from '../../kernel/operators.js';
import { apply, type Expression } from './expression.js';

/** From the lowest level up. */
export const INFIX = new Map<string, Operator>([
  ['==', 'eq'],
  ['!=', 'ne'],
  ['<', 'lt'],
  ['<=', 'le'],
  ['>', 'gt'],
  ['>=', 'ge'],
  ['+', 'add'],
  ['-', 'sub'],
  ['*', 'mul'],
  ['/', 'div'],
  ['^', 'pow'],
]);

type Build = (...operands: Expression[]) => Expression;

const fixed = (value: number): Expression => ({ kind: 'fixed', value });

const plain =
  (operator: Operator): Build =>
  (...operands) =>
    apply(operator, ...operands);

const cot: Build = (x) => apply('div', fixed(1), apply('tan', x));
const acot: Build = (x) => apply('atan', apply('div', fixed(1), x));

const ofDegrees =
  (build: Build): Build =>
  (x) =>
    build(apply('mul', x, fixed(Math.PI / 180)));

const inDegrees =
  (build: Build): Build =>
  (...operands) =>
    apply('mul', build(...operands), fixed(180 / Math.PI));

/** From the lowest level up, all above the operators. */
export const FUNCTIONS = new Map<string, Build>([
  ...(['sin', 'cos', 'tan'] as const).flatMap((name): [string, Build][] => [
    [name, plain(name)],
    [`${name}d`, ofDegrees(plain(name))],
    [`a${name}`, plain(`a${name}`)],
    [`a${name}d`, inDegrees(plain(`a${name}`))],
  ]),
  ['atan2', plain('atan2')],
  ['atan2d', inDegrees(plain('atan2'))],
  ['cot', cot],
  ['cotd', ofDegrees(cot)],
  ['acot', acot],
  ['acotd', inDegrees(acot)],
  ...(['sqrt', 'abs', 'log', 'log10', 'log2', 'exp', 'min', 'max'] as const).map((name): [string, Build] => [
    name,
    plain(name),
  ]),
]);

export const takesTwo = (name: string): boolean => /^(atan2d?|min|max)$/.test(name);

export const LEVELS = new Map(
  [...INFIX.keys(), '~', ...FUNCTIONS.keys()].map((word, level) => [word, level]),
);
