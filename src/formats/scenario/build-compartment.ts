// Resolves the section of the skin, or of one population.
import { InputError } from '../../model/errors.js';
import { constantValue } from '../../model/expression.js';
import { checkCoefficientSum, coefficientSum, lowerProgram } from '../../model/programs.js';
import { plainSeed, randomizedSeed, type Seed } from '../../model/seed.js';
import { joined } from '../../model/sequence.js';
import {
  fullName,
  numberLabels,
  type Assignment,
  type Compartment,
  type Model,
  type Program,
  type Target,
} from '../../model/swarm.js';
import { quote, type Text } from '../text.js';
import type { SwarmNames } from './names.js';
import { resolveExpression } from './resolve.js';
import type { Entry, Section } from './scenario.js';
import { resolveName, type Scope } from './scope.js';
import { parseExpression, parseProgram, type Syntax } from './syntax.js';

export interface SwarmContext {
  readonly names: SwarmNames;
  readonly seed: number;
  /** Of the skin or a population: its constants, and where each was declared one. */
  readonly constantsOf: (population: number | undefined) => ReadonlyMap<number, Text>;
  /** Likewise, its initial values from the command line. */
  readonly settingsOf: (population: number | undefined) => ReadonlyMap<number, Text>;
}

const NO_SEED: Seed = { initialValues: [], parameters: [], programs: [] };

class CompartmentBuilder {
  readonly #context: SwarmContext;
  readonly #population: number | undefined;
  readonly #constants: ReadonlySet<number>;

  constructor(context: SwarmContext, population: number | undefined) {
    this.#context = context;
    this.#population = population;
    this.#constants = new Set(context.constantsOf(population).keys());
  }

  build(section: Section, model: Model | undefined, randomize: boolean): Compartment {
    const seed = model ? this.#seed(model, randomize) : NO_SEED;
    return {
      variables: this.#context.names.of(this.#population).variables,
      parameters: numberLabels(seed.parameters.length),
      initial: [...this.#initial(section.variables, seed), ...seed.parameters],
      inputs: this.#inputs(section.inputs),
      programs: joined(
        seed.programs,
        section.programs.map((written) => this.#program(written)),
      ),
    };
  }

  #seed(model: Model, randomize: boolean): Seed {
    const constants = this.#context.constantsOf(this.#population);
    for (const { target } of constants.size > 0 ? [...model.programs].flatMap(({ terms }) => terms) : []) {
      const constant = constants.get(target.index);
      if (constant) {
        throw new InputError(
          `${quote(constant.text)} cannot be a constant: a program of the model feeds it`,
          constant.at(),
        );
      }
    }
    if (!randomize) return plainSeed(model, this.#constants);
    const { owner, variables } = this.#context.names.of(this.#population);
    return randomizedSeed(model, this.#constants, [this.#context.seed, owner], variables.length);
  }

  #scope(part: Scope['part']): Scope {
    return { names: this.#context.names, population: this.#population, part };
  }

  #assignment(index: number, value: Text, scope: Scope): Assignment {
    const { owner, variables } = scope.names.of(this.#population);
    const drawName = [this.#context.seed, owner, fullName(variables[index])];
    return { index, value: resolveExpression(parseExpression(value), { ...scope, drawName }) };
  }

  #byIndex(entries: readonly Entry[]): Map<number, Entry> {
    const byIndex = new Map<number, Entry>();
    for (const entry of entries) {
      const index = this.#context.names.of(this.#population).require(entry.name);
      const earlier = byIndex.get(index)?.name;
      if (earlier)
        throw new InputError(
          `${quote(entry.name.text)} is already set, as ${quote(earlier.text)}`,
          entry.name.at(),
        );
      byIndex.set(index, entry);
    }
    return byIndex;
  }

  #initial(entries: readonly Entry[], seed: Seed): Assignment[] {
    const settings = this.#context.settingsOf(this.#population);
    const written = this.#byIndex(entries);
    const initialized = new Set(seed.initialValues.keys());
    const scope = { ...this.#scope('variables'), initialized };

    const assignments: Assignment[] = seed.initialValues.map((value, index) => ({ index, value }));
    for (const [index, value] of settings) {
      if (!written.has(index)) assignments.push(this.#assignment(index, value, scope));
    }
    for (const [index, { value }] of written) {
      assignments.push(this.#assignment(index, settings.get(index) ?? value, scope));
      initialized.add(index);
    }
    return assignments;
  }

  #inputs(entries: readonly Entry[]): Assignment[] {
    return [...this.#byIndex(entries)].map(([index, { name, value }]) => {
      if (this.#constants.has(index))
        throw new InputError(`${quote(name.text)} is a constant, so it cannot be an input`, name.at());
      return this.#assignment(index, value, this.#scope('inputs'));
    });
  }

  #program(written: Text): Program {
    const { names } = this.#context;
    const syntax = parseProgram(written);
    const production = resolveExpression(syntax.production, this.#scope('programs'));
    const enzyme = syntax.enzyme && this.#enzyme(syntax.enzyme);
    const terms = syntax.terms.map(({ coefficient, target }) => ({
      coefficient: coefficient ? this.#coefficient(coefficient) : 1,
      target: this.#target(target),
    }));
    checkCoefficientSum(coefficientSum(terms, names.counts), syntax.arrow.at());
    return lowerProgram({ production, enzyme, terms }, this.#constants, names.counts);
  }

  #enzyme(name: Text): number {
    const enzyme = resolveName(name, this.#scope('programs'));
    if (enzyme.kind !== 'variable') throw new InputError('an enzyme must be a variable', name.at());
    return enzyme.index;
  }

  #coefficient(syntax: Syntax): number {
    const value = constantValue(resolveExpression(syntax, this.#scope('programs')));
    if (value === undefined)
      throw new InputError('a coefficient is a number, and cannot read variables', syntax.word.at());
    return value;
  }

  #target(name: Text): Target {
    const { names } = this.#context;
    const here = this.#population;
    const isForSkin = names.skin.claims(name.text) && names.skin.matches(name.text).length > 0;
    const own = isForSkin ? undefined : names.of(here).find(name);
    const { population, index } = own === undefined ? names.require(name) : { population: here, index: own };

    if (this.#context.constantsOf(population).has(index)) {
      throw new InputError(`${quote(name.text)} is a constant, so it cannot be a target`, name.at());
    }
    if (population === here) return { kind: 'own', index };
    if (population === undefined) return { kind: 'skin', index };
    if (here === undefined) return { kind: 'replicas', population, index };
    throw new InputError(
      `${quote(name.text)} is in another population, and replicas meet only through the skin`,
      name.at(),
    );
  }
}

export const buildCompartment = (
  context: SwarmContext,
  population: number | undefined,
  section: Section,
  model?: Model,
  randomize = false,
): Compartment => new CompartmentBuilder(context, population).build(section, model, randomize);
