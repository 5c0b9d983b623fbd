// Expressions as a scenario would spell them.
import { formatNumber } from '../../base/words.js';
import type { Operator } from '../../kernel/operators.js';
import type { Expression } from './expression.js';
import { fullName, type Compartment, type Program, type Swarm } from './swarm.js';
import type { Target } from './written-program.js';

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

export const FUNCTION_NAMES: Partial<Record<Operator, string>> = { select: 'if', isFinite: 'isfinite' };

export const columnName = ({ variables, parameters }: Compartment, index: number): string =>
  index < variables.length ? fullName(variables[index]) : parameters[index - variables.length];

/** It is put in parentheses unless it binds at least as tightly as `least`. */
export function formatExpression(expression: Expression, swarm: Swarm, own: Compartment, least = 0): string {
  const enclosed = (text: string, binding: number): string => (binding < least ? `(${text})` : text);
  switch (expression.kind) {
    case 'number':
    case 'fixed':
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
    case 'die':
      return `ceil(uniform(0, ${expression.sides}))`;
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

function targetName(target: Target, swarm: Swarm, own: Compartment): string {
  if (target.kind === 'own') return columnName(own, target.index);
  if (target.kind === 'skin') return columnName(swarm.skin, target.index);
  const population = swarm.populations[target.population];
  const name = columnName(population, target.index);
  return name.startsWith(`${population.name}.`) ? name : `${population.name}.${name}`;
}

/** A coefficient that differs between replicas is shown as its ratio. */
export function formatProgram(
  { production, shares, written }: Program,
  swarm: Swarm,
  own: Compartment,
): string {
  const terms = shares.map(({ target, ratio, coefficient }, rank) => {
    const amount =
      written && !coefficient
        ? formatNumber(written.terms[rank].coefficient)
        : formatExpression(ratio, swarm, own);
    return `${amount}|${targetName(target, swarm, own)}`;
  });
  const arrow = written?.enzyme === undefined ? '->' : `[${columnName(own, written.enzyme)} ->]`;
  return `${formatExpression(production, swarm, own)} ${arrow} ${terms.join(' + ')}`;
}
