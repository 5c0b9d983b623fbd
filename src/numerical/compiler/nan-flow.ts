// Where a NaN can arise in an expression, and where it can be lost.
import { MAX_COUNT } from '../../base/limits.js';
import { OPERATORS, type Operator } from '../../kernel/operators.js';
import {
  apply,
  combineOperands,
  constantValue,
  number,
  type Aggregate,
  type Expression,
} from '../model/expression.js';
import { ANY, applied, holdsZero, spanning, type Interval } from '../model/intervals.js';
import { presentValue } from '../model/variation.js';
import { isComparison } from './whole-numbers.js';

/** So that what is finite in f64 counts as infinite where f32 would overflow. */
const probesOf = (bounds: Interval): number[] => [
  ...bounds.map((each) => (Number.isFinite(Math.fround(each)) ? each : Math.fround(each))),
  ...(holdsZero(bounds) ? [0] : []),
];

/** An operator that gives NaN anywhere within these bounds does so at a corner or at 0, but for the power. */
function givesNan(operator: Operator, [a, b = a]: readonly Interval[]): boolean {
  if (operator === 'select') return false;
  if (operator === 'pow') return a[0] < 0 && !(b[0] === b[1] && Number.isInteger(b[0]));
  const { evaluate } = OPERATORS[operator];
  return probesOf(a).some((x) => probesOf(b).some((y) => Number.isNaN(evaluate(x, y, 0, 0))));
}

/** Gives nothing where a NaN may arise. */
function boundsWithoutNan(expression: Expression): Interval | undefined {
  switch (expression.kind) {
    case 'number':
    case 'fixed':
      return spanning(expression.value);
    case 'variable':
    case 'skin':
    case 'varied':
    case 'old':
    case 'member':
      return ANY;
    case 'id':
    case 'step':
    case 'living':
      return [0, MAX_COUNT];
    case 'die':
      return [1, expression.sides];
    case 'draw':
      return expression.trial ? undefined : [0, 1 - Number.EPSILON / 2];
    case 'aggregate':
    case 'force':
      return undefined;
    case 'sensed':
      return expression.reduction === 'count' ? [0, MAX_COUNT] : undefined;
    case 'apply': {
      const { operator, operands } = expression;
      if (OPERATORS[operator].result === 'truth') return [0, 1];
      return combineOperands(operator, operands.map(boundsWithoutNan), (some) =>
        some.every((each) => each !== undefined) && !givesNan(operator, some)
          ? applied(operator, ...some)
          : undefined,
      );
    }
  }
}

/** Whether it can be NaN though no variable that it reads is. */
export const canMakeNan = (expression: Expression): boolean => boundsWithoutNan(expression) === undefined;

/** The variables that make the expression NaN whenever they are. */
export function nanCarriers(expression: Expression, found = new Set<number>()): Set<number> {
  if (expression.kind === 'variable') found.add(expression.index);
  if (expression.kind !== 'apply') return found;
  const { operator, operands } = expression;
  // Anything to the power of 0 is 1, and so is 1 to any power.
  if (operator === 'pow') return constantValue(operands[1]) ? nanCarriers(operands[0], found) : found;
  // An infinite side makes a length infinite.
  if (operator === 'hypot') return found;
  if (operator === 'select') {
    const others = nanCarriers(operands[2]);
    for (const index of nanCarriers(operands[1])) if (others.has(index)) found.add(index);
  } else if (OPERATORS[operator].result === 'real')
    for (const operand of operands) nanCarriers(operand, found);
  return found;
}

/** Whether any of its operators can make a number of a NaN. It is quicker to ask than `nanCarriers`. */
export function canLoseNan(expression: Expression): boolean {
  if (expression.kind !== 'apply') return false;
  const { operator, operands } = expression;
  if (operator === 'pow' && !constantValue(operands[1])) return true;
  return (
    operator === 'select' ||
    operator === 'hypot' ||
    OPERATORS[operator].result !== 'real' ||
    operands.some(canLoseNan)
  );
}

const isNan = (expression: Expression): Expression => apply('ne', expression, expression);

const isOfTruths = (expression: Expression): expression is Aggregate & { operand: { kind: 'apply' } } =>
  expression.kind === 'aggregate' &&
  expression.operand.kind === 'apply' &&
  OPERATORS[expression.operand.operator].result === 'truth';

/** For a quorum, such as `mean(b.x > 1) > 0.9`: true where the replicas without NaN are too few to reach it. */
function blockedQuorum(operator: Operator, operands: readonly Expression[]): Expression[] {
  const isSwapped = presentValue(operands[0]) !== undefined;
  const [tally, quorum] = isSwapped ? operands.toReversed() : operands;
  const [above, reached] = isSwapped ? ['lt', 'le'] : ['gt', 'ge'];
  // A mean is a sum over the count.
  const [votes, count] =
    tally.kind === 'apply' && tally.operator === 'div' ? tally.operands : [tally, number(1)];
  const isQuorum = presentValue(quorum) !== undefined && [above, reached, 'eq'].includes(operator);
  if (!isQuorum || !isOfTruths(votes) || !(count.kind === 'living' || (constantValue(count) ?? 0) > 0))
    return [];
  const blocked = blockedByNan(votes.operand);
  const most = apply('div', { ...votes, operand: apply('not', blocked) }, count);
  const isShort = apply(operator === above ? 'le' : 'lt', most, quorum);
  return [apply('and', { ...votes, reduction: 'max', operand: blocked }, isShort)];
}

/** True where a condition is false because of a NaN, and will be so for as long as that lasts. */
export function blockedByNan(condition: Expression): Expression {
  if (isOfTruths(condition)) {
    // A truth in any replica makes their largest true, and only one in every replica makes their least so.
    const reduction = condition.reduction === 'min' ? 'max' : 'min';
    return { ...condition, reduction, operand: blockedByNan(condition.operand) };
  }
  if (condition.kind !== 'apply') return isNan(condition);
  const { operator, operands } = condition;
  if (operator === 'or' || operator === 'and')
    return {
      kind: 'apply',
      operator: operator === 'or' ? 'and' : 'or',
      operands: operands.map(blockedByNan),
    };
  if (operator === 'select') return apply('select', operands[0], ...operands.slice(1).map(blockedByNan));
  if (isComparison(operator))
    return apply('or', ...operands.map(isNan), ...blockedQuorum(operator, operands));
  return OPERATORS[operator].result === 'truth' ? number(0) : isNan(condition);
}
