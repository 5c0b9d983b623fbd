// A model file as the seed of a population, with its own numbers or with random ones.
import { die } from './draws.js';
import {
  apply,
  isPower,
  mapOperands,
  number,
  variable,
  type DrawName,
  type Expression,
} from './expression.js';
import { lowerProgram } from './programs.js';
import { mapped, type Sequence } from './sequence.js';
import { fullName, type Assignment, type Model, type Program } from './swarm.js';

export interface Seed {
  /** Of the model's variables, in their order. */
  readonly initialValues: readonly Expression[];
  readonly parameters: readonly Assignment[];
  readonly programs: Sequence<Program>;
}

const digit = (name: DrawName): Expression => die(name, 10);

export function plainSeed(model: Model, constants: ReadonlySet<number>, luck: DrawName): Seed {
  return {
    initialValues: model.variables.map(({ initial }) => number(initial)),
    parameters: [],
    programs: mapped(model.programs, (program) => lowerProgram(program, { constants, luck })),
  };
}

/** Every initial value, coefficient and constant (exponents aside) becomes each replica's own, from 1 to 10. */
export function randomizedSeed(
  model: Model,
  constants: ReadonlySet<number>,
  luck: DrawName,
  firstParameter: number,
): Seed {
  const parameters: Assignment[] = [];
  const parameter = (value: Expression): Expression => {
    const index = firstParameter + parameters.length;
    parameters.push({ index, value });
    return variable(index);
  };

  const programs = Array.from(model.programs, (written, rank): Program => {
    let drawn = 0;
    const next = (): Expression => digit([...luck, 'randomize', rank, drawn++]);
    const coefficients = written.terms.map(next);
    const sum: Expression = { kind: 'apply', operator: 'add', operands: coefficients };
    const program = lowerProgram(written, { constants, luck });
    return {
      ...program,
      production: replaceNumbers(program.production, () => parameter(next())),
      shares: program.shares.map(({ target }, term) => ({
        target,
        coefficient: coefficients[term],
        ratio: coefficients.length === 1 ? number(1) : parameter(apply('div', coefficients[term], sum)),
      })),
    };
  });

  const initialValues = model.variables.map((each) => digit([...luck, 'randomize', fullName(each)]));
  return { initialValues, parameters, programs };
}

function replaceNumbers(expression: Expression, replacement: () => Expression): Expression {
  if (expression.kind === 'number') return replacement();
  return mapOperands(expression, (operand, position) =>
    isPower(expression) && position === 1 ? operand : replaceNumbers(operand, replacement),
  );
}
