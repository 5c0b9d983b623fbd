// From a program as written to its guard, what it consumes and its shares.
import { InputError, type Place } from '../../base/errors.js';
import { die, type DrawName } from './draws.js';
import { apply, number, variable, variablesOf, type Expression } from './expression.js';
import type { Program } from './swarm.js';
import type { Dialect, WrittenProgram } from './written-program.js';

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

/** An enzyme that exceeds the smallest value exceeds at least one. A NaN is never that one. */
export function enzymeGuard(enzyme: number, reads: readonly number[], dialect: Dialect): Expression {
  if (reads.length === 0) return number(Number(dialect === 'pep'));
  const operands = reads.map((index) =>
    apply('gt', variable(enzyme), dialect === 'pep' ? variable(index) : apply('abs', variable(index))),
  );
  return { kind: 'apply', operator: 'or', operands };
}

/** Where a program stands. */
interface Context {
  readonly constants?: ReadonlySet<number>;
  /** Of the populations. */
  readonly counts?: readonly number[];
  /** Names the draws of its compartment. */
  readonly luck?: DrawName;
}

export function lowerProgram(
  written: WrittenProgram,
  { constants, counts, luck = [] }: Context = {},
): Program {
  const { production, enzyme, terms, dialect, choice } = written;
  const reads = [...variablesOf(production)];
  const sum = coefficientSum(terms, counts);
  const isChosen =
    choice && apply('eq', die([...luck, 'choice', choice.membrane], choice.count), number(choice.rank + 1));
  return {
    guard: enzyme === undefined ? isChosen : enzymeGuard(enzyme, reads, dialect),
    production,
    consumes: constants ? reads.filter((index) => !constants.has(index)) : reads,
    shares: terms.map(({ coefficient, target }) => ({ target, ratio: number(coefficient / sum) })),
    written,
  };
}
