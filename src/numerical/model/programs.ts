// From a program as written to its guard, what it consumes and its shares.
import { InputError, type Place } from '../../base/errors.js';
import { die } from './draws.js';
import { apply, number, variable, variablesOf, type DrawName, type Expression } from './expression.js';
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
  /** Those of them whose counts change. */
  readonly mortal?: ReadonlySet<number>;
  /** Names the draws of its compartment. */
  readonly luck?: DrawName;
}

/** Where targets are in mortal populations, the ratios follow the living, and with none left the program rests. */
function amongLiving(program: Program, terms: WrittenProgram['terms'], { counts, mortal }: Context): Program {
  const isMortal = ({ target }: (typeof terms)[number]): boolean =>
    target.kind === 'replicas' && !!mortal?.has(target.population);
  if (!terms.some(isMortal)) return program;
  const living = terms.map(({ target }): Expression =>
    target.kind !== 'replicas'
      ? number(1)
      : mortal?.has(target.population)
        ? { kind: 'living', population: target.population }
        : number(counts?.[target.population] ?? 1),
  );
  const sum = apply(
    'add',
    ...terms.map(({ coefficient }, rank) => apply('mul', number(coefficient), living[rank])),
  );
  const hasTargets = apply('ne', sum, number(0));
  return {
    ...program,
    guard: program.guard ? apply('and', program.guard, hasTargets) : hasTargets,
    shares: terms.map(({ coefficient, target }) => ({
      target,
      ratio: apply('div', number(coefficient), sum),
    })),
  };
}

export function lowerProgram(written: WrittenProgram, context: Context = {}): Program {
  const { constants, counts, luck = [] } = context;
  const { production, enzyme, terms, dialect, choice } = written;
  const reads = [...variablesOf(production)];
  const sum = coefficientSum(terms, counts);
  const isChosen =
    choice && apply('eq', die([...luck, 'choice', choice.membrane], choice.count), number(choice.rank + 1));
  const program = {
    guard: enzyme === undefined ? isChosen : enzymeGuard(enzyme, reads, dialect),
    production,
    consumes: constants ? reads.filter((index) => !constants.has(index)) : reads,
    shares: terms.map(({ coefficient, target }) => ({ target, ratio: number(coefficient / sum) })),
    written,
  };
  return context.mortal?.size ? amongLiving(program, terms, context) : program;
}
