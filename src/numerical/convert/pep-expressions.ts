// Writes numbers and productions in the forms that PeP itself reads correctly.
import type { Operator } from '../../kernel/operators.js';
import { apply, number, type Expression } from '../model/expression.js';
import { FUNCTIONS, INFIX, LEVELS, takesTwo } from '../model/pep-operators.js';

const SYMBOLS = new Map([...INFIX].map(([symbol, operator]) => [operator, symbol]));

const truth = (operand: Expression): Expression => apply('gt', apply('abs', operand), number(0));

/** Operators that PeP lacks, written with those that it has. */
const REWRITTEN: Partial<Record<Operator, (operands: readonly Expression[]) => Expression>> = {
  exp: ([x]) => apply('pow', number(Math.E), x),
  and: (operands) => apply('mul', ...operands.map(truth)),
  or: (operands) => apply('max', ...operands.map(truth)),
  not: ([x]) => apply('sub', number(1), truth(x)),
};

export const canWrite = (operator: Operator): boolean =>
  operator === 'neg' || SYMBOLS.has(operator) || FUNCTIONS.has(operator) || operator in REWRITTEN;

/** Writes a number with all its digits, and no exponent. */
export function decimalOf(value: number): string {
  const [mantissa, exponent] = Math.abs(value).toExponential().split('e');
  const [digits, point] = [mantissa.replace('.', ''), Number(exponent) + 1];
  const text =
    point <= 0
      ? `0.${'0'.repeat(-point)}${digits}`
      : point >= digits.length
        ? digits.padEnd(point, '0')
        : `${digits.slice(0, point)}.${digits.slice(point)}`;
  return value < 0 || Object.is(value, -0) ? `-${text}` : text;
}

/** PeP's coefficients must be whole numbers. This finds whole ones with the same ratios, to the bit. */
export function wholeCoefficients(given: readonly number[]): readonly number[] {
  if (given.every(Number.isInteger)) return given;
  const sumOf = (values: readonly number[]): number => values.reduce((a, b) => a + b);
  const places = given.reduce(
    (most, value) => Math.max(most, decimalOf(value).split('.').at(1)?.length ?? 0),
    0,
  );
  const shifted = given.map((value) => Number(`${decimalOf(value)}e${places}`));
  const [before, after] = [sumOf(given), sumOf(shifted)];
  if (shifted.every((value, rank) => value / after === given[rank] / before)) return shifted;
  let doubled = given;
  while (doubled.some((value) => Number.isFinite(value) && !Number.isInteger(value)))
    doubled = doubled.map((value) => 2 * value);
  return doubled;
}

/** Writes an expression, in parentheses if its precedence level is below `least`. */
export function productionOf(
  expression: Expression,
  leafOf: (leaf: Expression) => string | number,
  least = 0,
): string {
  if (expression.kind !== 'apply') {
    const leaf = leafOf(expression);
    return typeof leaf === 'string' ? leaf : decimalOf(leaf).replace(/^-(.*)/, '(~$1)');
  }
  const { operator, operands } = expression;
  const rewritten = REWRITTEN[operator]?.(operands);
  if (rewritten) return productionOf(rewritten, leafOf, least);
  if (operator === 'neg') return `(~${productionOf(operands[0], leafOf, Infinity)})`;

  const symbol = SYMBOLS.get(operator);
  const level = LEVELS.get(symbol ?? '') ?? -1;
  const texts: string[] = [];
  for (const operand of operands)
    texts.push(productionOf(operand, leafOf, texts.length > 0 || operator === 'pow' ? level + 1 : level));
  if (symbol) return level < least ? `(${texts.join(` ${symbol} `)})` : texts.join(` ${symbol} `);
  return takesTwo(operator)
    ? texts.reduce((a, b) => `${operator}((${a}) (${b}))`)
    : `${operator}(${texts[0]})`;
}
