// From a program as written to its guard, what it consumes and its shares.
import { InputError, type Place } from './errors.js';
import { apply, number, variable, variablesOf, type Expression } from './expression.js';
import type { Program, WrittenProgram } from './swarm.js';

/** A target in a population stands for one term per replica. */
export function coefficientSum(terms: WrittenProgram['terms'], counts: readonly number[] = []): number {
  return terms.reduce(
    (sum, { coefficient, target }) =>
      sum + coefficient * (target.kind === 'replicas' ? counts[target.population] : 1),
    0,
  );
}

export function checkCoefficientSum(sum: number, place: Place): void {
  if (sum === 0 || !Number.isFinite(sum)) {
    throw new InputError(`the repartition coefficients add up to ${sum}, so there are no shares`, place);
  }
}

/** An enzyme that exceeds the smallest absolute value exceeds at least one. A NaN is never that one. */
function enzymeGuard(enzyme: number, reads: readonly number[]): Expression {
  if (reads.length === 0) return number(0);
  const operands = reads.map((index) => apply('gt', variable(enzyme), apply('abs', variable(index))));
  return { kind: 'apply', operator: 'or', operands };
}

export function lowerProgram(
  { production, enzyme, terms }: WrittenProgram,
  constants: ReadonlySet<number>,
  counts: readonly number[] = [],
): Program {
  const reads = [...variablesOf(production)];
  const sum = coefficientSum(terms, counts);
  return {
    guard: enzyme === undefined ? undefined : enzymeGuard(enzyme, reads),
    production,
    consumes: reads.filter((index) => !constants.has(index)),
    shares: terms.map(({ coefficient, target }) => ({ target, ratio: number(coefficient / sum) })),
  };
}
