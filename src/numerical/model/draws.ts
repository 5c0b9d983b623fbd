// Random draws as expressions over uniform streams.
import { createHash } from 'node:crypto';
import type { Operator } from '../../kernel/operators.js';
import { apply, number, type DrawName, type Expression } from './expression.js';

/** The two words of a stream's key. */
export function drawKey(name: DrawName): readonly [number, number] {
  const hash = createHash('sha256').update(JSON.stringify(name)).digest();
  return [hash.readUInt32LE(0), hash.readUInt32LE(4)];
}

const draw = (name: DrawName, trial?: Expression): Expression => ({ kind: 'draw', name, trial });

export function uniform(name: DrawName, low: Expression, high: Expression, trial?: Expression): Expression {
  return apply('add', low, apply('mul', apply('sub', high, low), draw(name, trial)));
}

/** Box and Muller's transform. */
export function normal(name: DrawName, mean: Expression, sd: Expression, trial?: Expression): Expression {
  const aboveZero = apply('sub', number(1), draw(name, trial));
  const radius = apply('sqrt', apply('mul', number(-2), apply('log', aboveZero)));
  const angle = apply('mul', number(2 * Math.PI), draw([...name, 'angle'], trial));
  return apply('add', mean, apply('mul', sd, apply('mul', radius, apply('cos', angle))));
}

/** A whole number from 1 to `sides`. */
export const die = (name: DrawName, sides: number): Expression => ({
  kind: 'die',
  name,
  sides,
});

const operandsIf = (operator: Operator, part?: Expression): readonly (Expression | undefined)[] =>
  part?.kind === 'apply' && part.operator === operator ? part.operands : [];

/** The call that an expression was made from, if it is one of the two above. No other holds a bare draw. */
export function callOfDraw(expression: Expression): { name: string; operands: Expression[] } | undefined {
  const [first, scaled] = operandsIf('add', expression);
  const [scale, luck] = operandsIf('mul', scaled);
  const [angle] = operandsIf('cos', operandsIf('mul', luck)[1]);
  const [name, second, drawn] =
    luck?.kind === 'draw'
      ? ['uniform', operandsIf('sub', scale)[0], luck]
      : ['normal', scale, operandsIf('mul', angle)[1]];
  return first && second && drawn?.kind === 'draw'
    ? { name, operands: [first, second, ...(drawn.trial ? [drawn.trial] : [])] }
    : undefined;
}
