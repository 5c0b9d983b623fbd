// Expressions as a scenario would spell them.
import { formatNumber } from '../../base/words.js';
import type { Operator } from '../../kernel/operators.js';
import { callOfDraw } from './draws.js';
import type { Expression, MemberValue } from './expression.js';
import { FORCE_PARTS } from './forces.js';
import { fullName, type Compartment, type Program, type Swarm } from './swarm.js';
import type { Target } from './written-program.js';

/** A higher one binds tighter. */
export const LEVEL = { or: 1, and: 2, not: 3, comparison: 4, sum: 5, product: 6, sign: 7, power: 8 };

/** The operators that stand between their operands. */
export const SYMBOLS: Partial<Record<Operator, readonly [symbol: string, level: number]>> = {
  or: ['or', LEVEL.or],
  and: ['and', LEVEL.and],
  lt: ['<', LEVEL.comparison],
  le: ['<=', LEVEL.comparison],
  gt: ['>', LEVEL.comparison],
  ge: ['>=', LEVEL.comparison],
  eq: ['==', LEVEL.comparison],
  ne: ['!=', LEVEL.comparison],
  add: ['+', LEVEL.sum],
  sub: ['-', LEVEL.sum],
  mul: ['*', LEVEL.product],
  div: ['/', LEVEL.product],
  mod: ['%', LEVEL.product],
  pow: ['^', LEVEL.power],
};

export const FUNCTION_NAMES: Partial<Record<Operator, string>> = { select: 'if', isFinite: 'isfinite' };

export const columnName = ({ variables, parameters }: Compartment, index: number): string =>
  index < variables.length ? fullName(variables[index]) : parameters[index - variables.length];

function memberText({ part, neighbourhood, index }: MemberValue, swarm: Swarm, own: Compartment): string {
  const near = own.neighbourhoods?.[neighbourhood];
  if (!near) return part;
  if (part === 'variable') return `${near.name}.${swarm.populations[near.of].variables[index].name}`;
  if (part === 'id') return `${near.name}.id`;
  return near.kind === 'links'
    ? `${near.name}.${near.columns[index]}`
    : `${part}(${near.name}, ${'xyz'[index]})`;
}

/** It is put in parentheses unless it binds at least as tightly as `least`. */
export function formatExpression(expression: Expression, swarm: Swarm, own: Compartment, least = 0): string {
  const enclosed = (text: string, binding: number): string => (binding < least ? `(${text})` : text);
  switch (expression.kind) {
    case 'number':
    case 'fixed':
    case 'varied':
      return enclosed(formatNumber(expression.value), expression.value < 0 ? LEVEL.sign : Infinity);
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
    case 'living':
      return `count(${swarm.populations[expression.population].name})`;
    case 'old':
      return `old(${columnName(own, expression.index)})`;
    case 'force': {
      const force = own.forces?.[expression.force];
      return `${force?.name}.${FORCE_PARTS[expression.column - (force?.firstColumn ?? 0)]}`;
    }
    case 'member':
      return memberText(expression, swarm, own);
    case 'sensed': {
      const { reduction, neighbourhood, operand } = expression;
      if (reduction === 'only') return formatExpression(operand, swarm, own, least);
      return `${reduction}(${reduction === 'count' ? own.neighbourhoods?.[neighbourhood].name : formatExpression(operand, swarm, own)})`;
    }
    case 'apply': {
      const { operator, operands, spelling } = expression;
      if (spelling) return enclosed(spelling, spelling.includes(' ') ? LEVEL.sum : Infinity);
      if (expression.deviationOf)
        return formatExpression(expression.deviationOf, swarm, own).replace('sum', 'std');
      const call = callOfDraw(expression);
      if (call)
        return `${call.name}(${call.operands.map((each) => formatExpression(each, swarm, own)).join(', ')})`;
      const [symbol, binding] = SYMBOLS[operator] ?? ['', operator === 'neg' ? LEVEL.sign : -1];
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
