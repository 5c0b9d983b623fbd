// Expressions whose names are resolved: what every reader produces and the compiler consumes.
import type { Reduction } from '../../kernel/kernel.js';
import { OPERATORS, type Operator } from '../../kernel/operators.js';

/** Of one stream of random numbers. The seed comes first. Then come names and ranks, never positions in a file: adding a variable leaves the others' luck alone. */
export type DrawName = readonly (string | number)[];

export type Expression =
  /** Arithmetic on the count of a population is exact, as that on `id` and `step` is. */
  | { readonly kind: 'number'; readonly value: number; readonly isCount?: true }
  /** A number that is part of a function, and not one of the file's own, such as the degrees in a radian. */
  | { readonly kind: 'fixed'; readonly value: number }
  /** A variable of the same replica or, in the skin, of the skin. */
  | { readonly kind: 'variable'; readonly index: number }
  /** A variable of the skin, read by a replica. */
  | { readonly kind: 'skin'; readonly index: number }
  | { readonly kind: 'id' }
  | { readonly kind: 'step' }
  /** Uniform in [0, 1). `trial` stands in for the replica. */
  | { readonly kind: 'draw'; readonly name: DrawName; readonly trial?: Expression }
  /** A whole number from 1 to `sides`, the same in both precisions. */
  | { readonly kind: 'die'; readonly name: DrawName; readonly sides: number }
  | Varied
  | Aggregate
  /** How many replicas of a mortal population the last step left. */
  | { readonly kind: 'living'; readonly population: number }
  /** A variable of the same replica, as the step began. */
  | { readonly kind: 'old'; readonly index: number }
  /** A part of one of the replica's forces, which is put into this column as a step begins. */
  | { readonly kind: 'force'; readonly force: number; readonly column: number }
  | Sensed
  | MemberValue
  /** More operands than the operator takes are combined from the left. `spelling` is for one that stands for a short form. */
  | {
      readonly kind: 'apply';
      readonly operator: Operator;
      readonly operands: readonly Expression[];
      readonly spelling?: string;
      /** Where it stands for `std`: the sum of the same values. */
      readonly deviationOf?: Aggregate | Sensed;
    };

/** A number that differs between the runs of an experiment. `value` is that of the run for which the scenario was read. */
export interface Varied {
  readonly kind: 'varied';
  readonly value: number;
  /** Its rank among a run's settings, or the formula of a parameter that follows from those. */
  readonly source: number | Expression;
}

export interface Aggregate {
  readonly kind: 'aggregate';
  readonly reduction: Reduction;
  readonly population: number;
  readonly operand: Expression;
}

/** An aggregate over one of the replica's neighbourhoods. */
export interface Sensed {
  readonly kind: 'sensed';
  /** `only` is the value of a member that may be missing, and `count` ignores its operand. */
  readonly reduction: Reduction | 'only' | 'count';
  readonly neighbourhood: number;
  readonly operand: Expression;
}

/** Inside such an aggregate, something of the member. */
export interface MemberValue {
  readonly kind: 'member';
  /** Along an axis, `offset` is the way to a site, and `wraps` the number of sizes by which it lies past an edge. */
  readonly part: 'variable' | 'id' | 'link' | 'offset' | 'wraps';
  readonly neighbourhood: number;
  /** Of the variable, the link's column or the axis. */
  readonly index: number;
}

export const number = (value: number): Expression => ({ kind: 'number', value });

export const variable = (index: number): Expression => ({ kind: 'variable', index });

export const apply = (operator: Operator, ...operands: Expression[]): Expression => ({
  kind: 'apply',
  operator,
  operands,
});

/**
 * The one place that knows which kinds of expression have parts: the compiler asks for a case for each new kind.
 * An aggregate's operand belongs to another compartment, so here it is a leaf.
 */
function branchesOf(
  expression: Expression,
): { operands: readonly Expression[]; rebuilt: (operands: Expression[]) => Expression } | undefined {
  switch (expression.kind) {
    case 'number':
    case 'fixed':
    case 'varied':
    case 'variable':
    case 'skin':
    case 'id':
    case 'step':
    case 'die':
    case 'aggregate':
    case 'living':
    case 'old':
    case 'force':
    case 'member':
      return undefined;
    case 'sensed':
      return { operands: [expression.operand], rebuilt: ([operand]) => ({ ...expression, operand }) };
    case 'draw':
      return (
        expression.trial && { operands: [expression.trial], rebuilt: ([trial]) => ({ ...expression, trial }) }
      );
    case 'apply':
      return { operands: expression.operands, rebuilt: (operands) => ({ ...expression, operands }) };
    default:
      return expression satisfies never;
  }
}

const NONE: readonly Expression[] = [];

export const operandsOf = (expression: Expression): readonly Expression[] =>
  branchesOf(expression)?.operands ?? NONE;

export function mapOperands(
  expression: Expression,
  change: (operand: Expression, position: number) => Expression,
): Expression {
  const branches = branchesOf(expression);
  return branches ? branches.rebuilt(branches.operands.map(change)) : expression;
}

/** `change` gives nothing for a part that is to stay, and whose own parts are then tried. */
export const replaceParts = (
  expression: Expression,
  change: (part: Expression) => Expression | undefined,
): Expression => change(expression) ?? mapOperands(expression, (operand) => replaceParts(operand, change));

export const isPower = (expression: Expression): boolean =>
  expression.kind === 'apply' && expression.operator === 'pow';

/** The expression and all its parts. */
export function partsOf(expression: Expression, found: Expression[] = []): Expression[] {
  found.push(expression);
  for (const operand of operandsOf(expression)) partsOf(operand, found);
  return found;
}

/** The variables that a production names, each once, in order of appearance. */
export function variablesOf(production: Expression, found = new Set<number>()): Set<number> {
  if (production.kind === 'variable') found.add(production.index);
  for (const operand of operandsOf(production)) variablesOf(operand, found);
  return found;
}

/** Combines operands as an `apply` does: all at once, or two at a time from the left. */
export function combineOperands<T>(
  operator: Operator,
  operands: readonly T[],
  combine: (operands: T[]) => T,
): T {
  if (OPERATORS[operator].operands.length !== 2) return combine([...operands]);
  return operands.reduce((left, right) => combine([left, right]));
}

/** The value in f64 of an expression of numbers alone, or of those and what is `known`. */
export function constantValue(
  expression: Expression,
  known?: { id: number; step: number },
): number | undefined {
  if (expression.kind === 'number' || expression.kind === 'fixed') return expression.value;
  if (expression.kind === 'id' || expression.kind === 'step') return known?.[expression.kind];
  if (expression.kind !== 'apply') return undefined;
  const { operands: types, evaluate } = OPERATORS[expression.operator];
  const values: number[] = [];
  for (const operand of expression.operands) {
    const value = constantValue(operand, known);
    if (value === undefined) return undefined;
    values.push(
      types[Math.min(values.length, types.length - 1)] === 'truth' ? Number(Math.abs(value) > 0) : value,
    );
  }
  return combineOperands(expression.operator, values, ([a, b, c, d]) => evaluate(a, b, c, d));
}
