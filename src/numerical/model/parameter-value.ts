// The one value of a parameter, which keys and expressions share in both precisions.
import { apply, constantValue, isPower, number, type Expression } from './expression.js';
import { MOST_MULTIPLIED_EXPONENT } from './limits.js';

/** Square and multiply, in the order of a kernel, since the general power rounds otherwise. */
function multipliedPower(base: number, exponent: number): number {
  let power = 1;
  for (let [rest, square] = [Math.abs(exponent), base]; rest > 0; rest >>= 1, square *= square)
    if (rest % 2 === 1) power *= square;
  return exponent < 0 ? 1 / power : power;
}

/** What an f64 run would compute. Nothing, if the expression holds more than numbers. */
export function parameterValue(expression: Expression): number | undefined {
  if (expression.kind === 'number' && expression.isCount) return undefined;
  if (expression.kind === 'varied') return expression.value;
  if (expression.kind !== 'apply') return constantValue(expression);
  const values: number[] = [];
  for (const operand of expression.operands) {
    const value = parameterValue(operand);
    if (value === undefined) return undefined;
    values.push(value);
  }
  const [base, exponent] = values;
  return isPower(expression) && Number.isInteger(exponent) && Math.abs(exponent) <= MOST_MULTIPLIED_EXPONENT
    ? multipliedPower(base, exponent)
    : constantValue({ ...expression, operands: values.map(number) });
}

/** As a scenario would write the value: its numbers are finite, and have no sign. */
export function literalOf(value: number): Expression {
  if (value < 0 || Object.is(value, -0)) return apply('neg', literalOf(-value));
  return Number.isFinite(value) ? number(value) : apply('div', number(Number(value > 0)), number(0));
}
