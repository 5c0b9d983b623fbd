// Expressions as a scenario would spell them.
import type { Expression } from '../model/expression.js';
import type { Operator } from '../model/operators.js';
import { fullName, type Compartment, type Swarm } from '../model/swarm.js';
import { formatNumber } from './format.js';

/** Each with how tightly it binds. */
const INFIX: Partial<Record<Operator, readonly [string, number]>> = {
  or: ['or', 1],
  and: ['and', 2],
  lt: ['<', 3],
  le: ['<=', 3],
  gt: ['>', 3],
  ge: ['>=', 3],
  eq: ['==', 3],
  ne: ['!=', 3],
  add: ['+', 4],
  sub: ['-', 4],
  mul: ['*', 5],
  div: ['/', 5],
  mod: ['%', 5],
  pow: ['^', 7],
};
const NEGATION = 6;

const FUNCTION_NAMES: Partial<Record<Operator, string>> = { select: 'if', isFinite: 'isfinite' };

export const columnName = ({ variables, parameters }: Compartment, index: number): string =>
  index < variables.length ? fullName(variables[index]) : parameters[index - variables.length];

/** It is put in parentheses unless it binds at least as tightly as `least`. */
export function formatExpression(expression: Expression, swarm: Swarm, own: Compartment, least = 0): string {
  const enclosed = (text: string, binding: number): string => (binding < least ? `(${text})` : text);
  switch (expression.kind) {
    case 'number':
      return enclosed(formatNumber(expression.value), expression.value < 0 ? NEGATION : Infinity);
    case 'variable':
      return columnName(own, expression.index);
    case 'skin':
      return columnName(swarm.skin, expression.index);
    case 'id':
    case 'step':
      return expression.kind;
    case 'draw':
      return 'uniform(0, 1)';
    case 'digit':
      return 'ceil(uniform(0, 10))';
    case 'aggregate':
      return `${expression.reduction}(${formatExpression(expression.operand, swarm, swarm.populations[expression.population])})`;
    case 'apply': {
      const { operator, operands } = expression;
      const [symbol, binding] = INFIX[operator] ?? ['', operator === 'neg' ? NEGATION : -1];
      const texts: string[] = [];
      for (const operand of operands) {
        const mayTie = texts.length === 0 && symbol !== '' && operator !== 'pow';
        texts.push(formatExpression(operand, swarm, own, mayTie ? binding : binding + 1));
      }
      if (symbol) return enclosed(texts.join(` ${symbol} `), binding);
      return operator === 'neg'
        ? enclosed(`-${texts[0]}`, binding)
        : `${FUNCTION_NAMES[operator] ?? operator}(${texts.join(', ')})`;
    }
  }
}
