// Builds the swarm that steps a plain model, given which units form the skin and each population.
import { apply, number, variable, type Expression } from '../../model/expression.js';
import { replaceLeaves } from '../../model/program-table.js';
import { lowerProgram } from '../../model/programs.js';
import { joined, mapped, type Sequence } from '../../model/sequence.js';
import {
  numberLabels,
  type Assignment,
  type Compartment,
  type Model,
  type Population,
  type Program,
  type Swarm,
} from '../../model/swarm.js';
import { parametersOf } from './parameters.js';
import type { Unit } from './units.js';

export interface InitialValues {
  /** The initial value of every variable of the model. */
  readonly numbers: Float64Array;
  /** Computed values, applied after `numbers`. All the variables that they name are in one compartment. */
  readonly settings: readonly Assignment[];
}

export class SwarmBuilder {
  /** For each variable of the model, its index in the skin or in its replica. */
  readonly #local: Uint32Array;
  readonly #isInSkin: Uint8Array;
  /** For each skin program that feeds several children, the skin's column for its production. Its guard is next. */
  readonly #broadcasts = new Map<number, number>();

  constructor(
    private readonly model: Model,
    private readonly initial: InitialValues,
    private readonly skin: Unit,
    private readonly populations: readonly (readonly Unit[])[],
  ) {
    this.#local = new Uint32Array(model.variables.length);
    this.#isInSkin = new Uint8Array(model.variables.length);
    for (const { variables } of [skin, ...populations.flat()])
      variables.forEach((index, rank) => (this.#local[index] = rank));
    for (const index of skin.variables) this.#isInSkin[index] = 1;
    for (const { program, isPrivate } of populations.flatMap(([first]) => first.feeds)) {
      if (!isPrivate && !this.#broadcasts.has(program))
        this.#broadcasts.set(program, skin.variables.length + 2 * this.#broadcasts.size);
    }
  }

  build(): Swarm {
    return {
      skin: this.#buildSkin(),
      populations: this.populations.map((members) => this.#buildPopulation(members)),
      plain: {
        variables: this.model.variables,
        programCount: this.model.programs.length,
        inSkin: this.skin.variables,
        inReplicas: this.populations.map((members) => members.map(({ variables }) => variables)),
      },
    };
  }

  /** Renumbers an expression's variables from the model's indices to those of a compartment. */
  #move(expression: Expression, isSkin: boolean, ofNumber?: () => Expression): Expression {
    const ofVariable = ({ index }: { index: number }): Expression =>
      this.#isInSkin[index] && !isSkin
        ? { kind: 'skin', index: this.#local[index] }
        : variable(this.#local[index]);
    return replaceLeaves(expression, ofVariable, ofNumber);
  }

  #program(program: number, isSkin: boolean, nextNumber?: () => Expression): Program {
    const { guard, production, consumes, shares } = lowerProgram(this.model.programs.at(program));
    return {
      guard: guard && this.#move(guard, isSkin),
      production: this.#move(production, isSkin, nextNumber),
      consumes: consumes.map((index) => this.#local[index]),
      shares: shares
        .filter(({ target }) => !isSkin || this.#isInSkin[target.index])
        .map(({ target: { index }, ratio }) => ({
          target: { kind: this.#isInSkin[index] && !isSkin ? 'skin' : 'own', index: this.#local[index] },
          ratio: nextNumber?.() ?? ratio,
        })),
    };
  }

  #settingsOf(unit: Unit): Assignment[] {
    return this.initial.settings
      .filter(({ index }) => unit.variables[this.#local[index]] === index)
      .map(({ index, value }) => ({ index: this.#local[index], value: this.#move(value, true) }));
  }

  /** The skin computes the guard and production of each program that feeds several children, and sends them down. */
  #buildSkin(): Compartment {
    const { variables, programs } = this.skin;
    return {
      variables: variables.map((index) => this.model.variables[index]),
      parameters: [...this.#broadcasts.keys()].flatMap((program) =>
        ['production', 'guard'].map((part) => `${part} of program ${program + 1}`),
      ),
      initial: [
        ...variables.map((index, rank) => ({ index: rank, value: number(this.initial.numbers[index]) })),
        ...this.#settingsOf(this.skin),
      ],
      inputs: [...this.#broadcasts].flatMap(([program, index]) => {
        const { guard = number(1), production } = this.#program(program, true);
        return [
          { index, value: production },
          { index: index + 1, value: guard },
        ];
      }),
      programs: programs.map((program) => this.#program(program, true)),
    };
  }

  /** A program of the skin as a child sees it: sent down, or worked out from the skin's variables. */
  #feeder(program: number, nextNumber: () => Expression): Pick<Program, 'guard' | 'production'> {
    const { programs } = this.model;
    const index = this.#broadcasts.get(program);
    if (index !== undefined) {
      const guard = programs.formOf(program).hasEnzyme
        ? ({ kind: 'skin', index: index + 1 } as const)
        : undefined;
      return { guard, production: { kind: 'skin', index } };
    }
    const { guard, production } = lowerProgram(programs.at(program));
    return {
      guard: guard && this.#move(guard, false),
      production: this.#move(production, false, nextNumber),
    };
  }

  /** The skin's shares become programs of the child. They come first, to keep the file's order of additions. */
  #programsOf({ feeds, programs }: Unit, expressionOf: (rank: number) => Expression): Sequence<Program> {
    let fedNumbers = 0;
    const nextNumber = (): Expression => expressionOf(fedNumbers++);
    const fed = feeds.map(({ program, variable: target }): Program => ({
      ...this.#feeder(program, nextNumber),
      consumes: [],
      shares: [{ target: { kind: 'own', index: this.#local[target] }, ratio: nextNumber() }],
    }));
    const firstNumbers = [fedNumbers];
    programs.forEach((program, rank) => {
      const { literals, terms } = this.model.programs.formOf(program);
      firstNumbers.push(firstNumbers[rank] + literals + terms);
    });
    const own = mapped(programs, (program, rank) => {
      let next = firstNumbers[rank];
      return this.#program(program, false, () => expressionOf(next++));
    });
    return joined(fed, own);
  }

  #buildPopulation(members: readonly Unit[]): Population {
    const { membranes, variables } = this.model;
    const [first] = members;
    const isAll = this.populations.length === 1;
    const { expressionOf, presets } = parametersOf(this.model, members, this.initial.numbers);
    return {
      name: members.length > 1 ? membranes[first.children[0]].name : isAll ? '(the model)' : '(the rest)',
      count: members.length,
      variables: first.variables.map((index) => variables[index]),
      parameters: numberLabels(presets.columns.length - first.variables.length),
      presets,
      initial: this.#settingsOf(first),
      inputs: [],
      programs: this.#programsOf(first, expressionOf),
    };
  }
}

/** A plain model ends when any of its stop variables is above 0. */
export function stopOf({ variables }: Model, { plain }: Swarm): Expression | undefined {
  const testsOf = (indices: readonly number[] = []): Expression[] =>
    indices.flatMap((index, rank) =>
      variables[index].stops ? [apply('gt', variable(rank), number(0))] : [],
    );
  const anyOf = (operands: Expression[]): Expression[] =>
    operands.length > 0 ? [{ kind: 'apply', operator: 'or', operands }] : [];
  const ofPopulations = (plain?.inReplicas ?? []).flatMap(([first], population) =>
    anyOf(testsOf(first)).map((operand): Expression => ({
      kind: 'aggregate',
      reduction: 'max',
      population,
      operand,
    })),
  );
  return anyOf([...testsOf(plain?.inSkin), ...ofPopulations]).at(0);
}
