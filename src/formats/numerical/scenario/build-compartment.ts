// Resolves the section of the skin, or of one population.
import { InputError } from '../../../base/errors.js';
import { MissingError, type Problems } from '../../../base/problems.js';
import { listOf, suggest } from '../../../base/suggest.js';
import { quote, type Text } from '../../../base/text.js';
import {
  apply,
  constantValue,
  number,
  variable,
  variablesOf,
  type Expression,
} from '../../../numerical/model/expression.js';
import { positionOf, type Standing } from '../../../numerical/model/geometry.js';
import type { Names } from '../../../numerical/model/names.js';
import type { Grid } from '../../../numerical/model/neighbourhoods.js';
import { checkCoefficientSum, coefficientSum, lowerProgram } from '../../../numerical/model/programs.js';
import { plainSeed, randomizedSeed, type Seed } from '../../../numerical/model/seed.js';
import { joined } from '../../../numerical/model/sequence.js';
import {
  fullName,
  numberLabels,
  type Assignment,
  type Compartment,
  type Life,
  type Model,
  type Population,
  type Program,
} from '../../../numerical/model/swarm.js';
import type { Decisions } from '../../../numerical/model/variation.js';
import type { Target, WrittenProgram } from '../../../numerical/model/written-program.js';
import type { Setting } from '../../overrides.js';
import { forcesOf } from './build-forces.js';
import { centreAlong, checkCentres } from './build-space.js';
import { neighboursOf } from './build-neighbourhoods.js';
import { presetsOf } from './build-presets.js';
import type { Neighbours } from './neighbours.js';
import { refuseDefined } from './parameters.js';
import { resolveExpression } from './resolve.js';
import type { Entry, LifeSection, PopulationSection, Section } from './scenario.js';
import { resolveName, type Scope } from './scope.js';
import { parseExpression, parseProgram, type Syntax } from './syntax.js';

export interface SwarmContext extends Pick<
  Scope,
  'names' | 'definitions' | 'problems' | 'neighbourhoodNames' | 'forceNames'
> {
  readonly seed: number;
  readonly decisions: Decisions;
  /** By population. */
  readonly standings: readonly Standing[];
  /** Of the skin or a population: its constants, and where each was declared one. */
  readonly constantsOf: (population: number | undefined) => ReadonlyMap<number, Text>;
  /** Likewise, its initial values from the command line. */
  readonly settingsOf: (population: number | undefined) => ReadonlyMap<number, Setting>;
  /** Likewise, the first of the skin's columns that hold a row of its series. */
  readonly seriesColumnOf: (population: number | undefined) => number;
}

const NO_SEED: Seed = { initialValues: [], parameters: [], programs: [] };

/** The assignment has its effect only before steps 1, cycle + 1 and so on. */
function onceIn(cycle: number, assignment: Assignment): Assignment {
  if (cycle === 1) return assignment;
  const isDue = apply('eq', apply('mod', { kind: 'step' }, number(cycle)), number(1));
  return {
    ...assignment,
    written: assignment.value,
    value: apply('select', isDue, assignment.value, variable(assignment.index)),
  };
}

export class CompartmentBuilder {
  readonly #problems: Problems;
  readonly #own: Names;
  readonly #constants: ReadonlySet<number>;
  readonly #standing: Standing;
  /** What programs read without consuming it. */
  readonly #kept: ReadonlySet<number>;
  #neighbours: Neighbours | undefined;
  #forces: Scope['forces'];

  constructor(
    private readonly context: SwarmContext,
    private readonly population: number | undefined,
  ) {
    this.#own = context.names.of(population);
    this.#problems = population === undefined ? context.problems : context.problems.within(this.#own.owner);
    this.#constants = new Set(context.constantsOf(population).keys());
    this.#standing = population === undefined ? {} : context.standings[population];
    this.#kept = new Set([...this.#constants, ...positionOf(this.#standing)]);
  }

  build(
    section: Section & Partial<PopulationSection>,
  ): Compartment & Pick<Population, 'presets' | 'grid' | 'motion' | 'life'> {
    const [{ model, table, cycle = 1, neighbours = [] }, { context, population }] = [section, this];
    const { grid, motion } = this.#standing;
    if (population !== undefined)
      this.#neighbours = neighboursOf(neighbours, { ...context, problems: this.#problems, population });
    const seed = model ? this.#seed(model, section.randomize) : NO_SEED;
    if (population !== undefined && section.forces?.length) {
      const firstColumn = this.#own.variables.length + seed.parameters.length;
      this.#forces = forcesOf(section, firstColumn, { ...context, problems: this.#problems, population });
    }
    const tabled = this.#byIndex(table?.columns.map((name, column) => ({ name, column })) ?? []);
    this.#problems.attemptEach(grid?.position?.entries() ?? [], ([axis, index]) => {
      const given = tabled.get(index);
      if (grid && given && table?.values)
        checkCentres(table.values, given.column, given.name, grid.axes, axis);
    });
    const computed = this.#computed(section, grid);
    const initial = this.#initial(section.variables, seed, new Set([...tabled.keys(), ...computed.keys()]));
    this.#refuseMoves(grid, initial);
    const series = this.#series(section);
    const inputs = this.#inputs(section.inputs, series);
    if (neighbours.length > 0) this.#warnOfUnset(initial, inputs);
    return {
      model,
      grid,
      motion,
      life: context.names.mortal.has(population ?? -1) ? this.#life(section.life) : undefined,
      neighbourhoods: neighbours.length > 0 ? this.#neighbours?.all : undefined,
      forces: this.#forces?.all,
      variables: this.#own.variables,
      parameters: numberLabels(seed.parameters.length),
      presets: presetsOf(
        table?.values,
        new Map(Array.from(tabled, ([index, { name }]) => [index, name.at()])),
        computed,
        grid?.position,
      ),
      initial: [...initial, ...seed.parameters],
      inputs: [...series, ...inputs].map((each) => onceIn(cycle, each)),
      programs: joined(
        seed.programs,
        this.#problems.attemptEach(section.programs, (written) => this.#program(written)),
      ),
    };
  }

  /** By variable, what a grid gives each of its sites. */
  #computed({ grid: section }: Partial<PopulationSection>, grid?: Grid): Map<number, (id: number) => number> {
    const named = [
      ...(grid?.position ? (section?.position ?? []) : []).map((name, axis) => ({
        name,
        valueOf: centreAlong(grid?.axes ?? [], axis),
      })),
      ...(section?.images ?? []).map(({ name, brightness }) => ({ name, valueOf: brightness })),
    ];
    return new Map(Array.from(this.#byIndex(named), ([index, { valueOf }]) => [index, valueOf]));
  }

  #refuseMoves(grid: Grid | undefined, initial: readonly Assignment[]): void {
    for (const { index, place } of initial.filter((each) => grid?.position?.includes(each.index)))
      this.#problems.add(
        new InputError(
          `${quote(this.#own.variables[index].name)} is the position of a site, which its grid sets`,
          place,
        ),
      );
  }

  #warnOfUnset(initial: readonly Assignment[], inputs: readonly Assignment[]): void {
    const first = new Map(initial.map(({ index, value }) => [index, constantValue(value)]));
    const zeros = new Set(inputs.map(({ index }) => index).filter((index) => first.get(index) === 0));
    for (const input of inputs)
      for (const warning of this.#neighbours?.divisionsByUnset(input, zeros) ?? [])
        this.#problems.warn(warning);
  }

  #seed(model: Model, randomize = false): Seed {
    const constants = this.context.constantsOf(this.population);
    for (const { target } of constants.size > 0 ? [...model.programs].flatMap(({ terms }) => terms) : []) {
      const constant = constants.get(target.index);
      if (constant) {
        const message = `${quote(constant.text)} cannot be a constant: a program of the model feeds it`;
        this.#problems.add(new InputError(message, constant.at()));
      }
    }
    if (this.#standing.motion)
      this.#problems.attemptEach([...model.programs], (each) => this.#refuseDoubling(each));
    const luck = [this.context.seed, this.#own.owner];
    if (!randomize) return plainSeed(model, this.#kept, luck);
    return randomizedSeed(model, this.#kept, luck, this.#own.variables.length);
  }

  #refuseDoubling({ production, terms, place }: WrittenProgram): void {
    const { motion } = this.#standing;
    const read = motion ? variablesOf(production) : undefined;
    const doubled = terms.find(
      ({ target }) =>
        target.kind === 'own' && motion?.position.includes(target.index) && read?.has(target.index),
    );
    if (!doubled) return;
    const { name } = this.#own.variables[doubled.target.index];
    throw new InputError(
      `${quote(name)} is a position, which programs do not consume, so this would add it to itself`,
      place,
      `Leave it out of the production: "v -> ${name}" moves by v.`,
    );
  }

  #scope(part: Scope['part']): Scope {
    const { names, definitions, neighbourhoodNames, forceNames } = this.context;
    return {
      names,
      neighbourhoodNames,
      forceNames,
      definitions,
      problems: this.#problems,
      population: this.population,
      part,
      neighbours: this.#neighbours,
      forces: this.#forces,
    };
  }

  /** `names` tell its draws from the others of the compartment. */
  #expression(written: Text, scope: Scope, ...names: string[]): Expression {
    const drawName = [this.context.seed, this.#own.owner, ...names];
    const resolve = (): Expression | undefined =>
      resolveExpression(parseExpression(written), { ...scope, drawName });
    return this.#problems.attempt(resolve) ?? number(NaN);
  }

  #assignment(index: number, written: Text, scope: Scope, ...names: string[]): Assignment {
    const value = this.#expression(written, scope, fullName(this.#own.variables[index]), ...names);
    return { index, value, place: written.at() };
  }

  #byIndex<Item extends Pick<Entry, 'name'>>(items: readonly Item[], role = 'an input'): Map<number, Item> {
    const byIndex = new Map<number, Item>();
    this.#problems.attemptEach(items, (item) => {
      refuseDefined(item.name, role, this.context.definitions);
      const index = this.#own.require(item.name);
      const earlier = byIndex.get(index)?.name;
      if (earlier)
        throw new InputError(
          `${quote(item.name.text)} is already set, as ${quote(earlier.text)}`,
          item.name.at(),
        );
      byIndex.set(index, item);
    });
    return byIndex;
  }

  /** `tabled` are the variables that a table or a grid has set. */
  #initial(entries: readonly Entry[], seed: Seed, tabled: ReadonlySet<number>): Assignment[] {
    const settings = this.context.settingsOf(this.population);
    const written = this.#byIndex(entries);
    const initialized = new Set([...seed.initialValues.keys(), ...tabled]);
    const scope = { ...this.#scope('variables'), initialized };

    const assignments: Assignment[] = seed.initialValues
      .map((value, index) => ({ index, value }))
      .filter(({ index }) => !tabled.has(index));
    const set = (index: number, { value, flag, varied: source }: Setting): Assignment =>
      typeof value === 'number'
        ? {
            index,
            value: source === undefined ? number(value) : { kind: 'varied', value, source },
            place: flag.at(),
          }
        : this.#assignment(index, value, scope);
    for (const [index, setting] of settings) if (!written.has(index)) assignments.push(set(index, setting));
    for (const [index, { value }] of written) {
      const setting = settings.get(index);
      assignments.push(setting ? set(index, setting) : this.#assignment(index, value, scope));
      initialized.add(index);
    }
    return assignments;
  }

  #overwritten<Item extends Pick<Entry, 'name'>>(items: readonly Item[]): [number, Item][] {
    const all = [...this.#byIndex(items)];
    for (const [index, { name }] of all) {
      if (this.#constants.has(index))
        this.#problems.add(
          new InputError(`${quote(name.text)} is a constant, so it cannot be an input`, name.at()),
        );
    }
    return all;
  }

  #series({ series }: Section): Assignment[] {
    const names = series?.columns ?? [];
    const isKnown = ({ text }: Text): boolean => this.#own.matches(text).length > 0;
    const picked = listOf(names.filter(isKnown).map(({ text }) => text)) || '...';
    // Each suggestion goes through all names, and no more errors are shown.
    for (const name of names.filter((each) => !isKnown(each)).slice(0, 100)) {
      const fix = `Declare it under "variables", or pick the columns: series: { file: ..., columns: [${picked}] }.`;
      const near = suggest(name.text, this.#own.shortest()) ?? '';
      this.#problems.add(
        new MissingError(
          `the column ${quote(name.text)} is no variable of ${this.#own.owner}`,
          name.at(),
          `${near} ${fix}`.trim(),
        ),
      );
    }
    const first = this.context.seriesColumnOf(this.population);
    const kind = this.population === undefined ? 'variable' : 'skin';
    return this.#overwritten(
      names.map((name, rank) => ({ name, rank })).filter(({ name }) => isKnown(name)),
    ).map(([index, { name, rank }]) => ({ index, value: { kind, index: first + rank }, place: name.at() }));
  }

  #inputs(entries: readonly Entry[], earlier: readonly Assignment[]): Assignment[] {
    const assigned = new Set(earlier.map(({ index }) => index));
    const isAssigned = (index: number): boolean => assigned.has(index);
    const scope = { ...this.#scope('inputs'), ...(this.population !== undefined && { isAssigned }) };
    return this.#overwritten(entries).map(([index, { value }]) => {
      const input = this.#assignment(index, value, scope);
      for (const warning of this.#neighbours?.all.length
        ? this.#neighbours.warningsOf(input.value, input.place, isAssigned)
        : [])
        this.#problems.warn(warning);
      assigned.add(index);
      return input;
    });
  }

  #life({ dies, divides }: LifeSection = {}): Life {
    // By now the step may have changed any variable.
    const scope = { ...this.#scope('life'), isAssigned: () => true };
    const condition = (key: string, written: Text): Expression => this.#expression(written, scope, key);
    const assignments = (key: string, entries: readonly Entry[]): Assignment[] =>
      Array.from(this.#byIndex(entries, `what "${key}" sets`), ([index, { value }]) =>
        this.#assignment(index, value, { ...scope, isOfChild: key === 'child' }, key),
      );
    return {
      dies: dies && condition('dies', dies),
      places: { dies: dies?.at(), when: divides?.when.at() },
      divides: divides && {
        when: condition('when', divides.when),
        parent: assignments('parent', divides.parent),
        child: assignments('child', divides.child),
      },
    };
  }

  #program(written: Text): Program | undefined {
    const [{ counts, mortal }, problems] = [this.context.names, this.#problems];
    const syntax = parseProgram(written);
    const production = resolveExpression(syntax.production, this.#scope('programs'));
    const enzyme = problems.attempt(() => syntax.enzyme && this.#enzyme(syntax.enzyme));
    const terms = problems.attemptEach(syntax.terms, (term) => {
      const coefficient = term.coefficient ? this.#coefficient(term.coefficient) : 1;
      const target = this.#target(term.target);
      return coefficient === undefined ? undefined : { coefficient, target };
    });
    if (!production || terms.length < syntax.terms.length) return undefined;
    checkCoefficientSum(
      coefficientSum(
        terms,
        counts.map((count) => count || 1),
      ),
      syntax.arrow.at(),
    );
    const program = { production, enzyme, terms, dialect: 'simp', home: 0, place: written.at() } as const;
    this.#refuseDoubling(program);
    return lowerProgram(program, { constants: this.#kept, counts, mortal });
  }

  #enzyme(name: Text): number {
    refuseDefined(name, 'an enzyme', this.context.definitions);
    const enzyme = resolveName(name, this.#scope('programs'));
    if (enzyme.kind !== 'variable') throw new InputError('an enzyme must be a variable', name.at());
    return enzyme.index;
  }

  #coefficient(syntax: Syntax): number | undefined {
    const expression = resolveExpression(syntax, this.#scope('programs'));
    const value = expression && constantValue(this.context.decisions.fix(expression));
    if (expression && value === undefined)
      throw new InputError('a coefficient is a number, and cannot read variables', syntax.word.at());
    return value;
  }

  #target(name: Text): Target {
    const { names, definitions } = this.context;
    refuseDefined(name, 'a target', definitions);
    const here = this.population;
    const isForSkin = names.skin.claims(name.text) && names.skin.matches(name.text).length > 0;
    const own = isForSkin ? undefined : names.of(here).find(name);
    const { population, index } = own === undefined ? names.require(name) : { population: here, index: own };

    if (this.context.constantsOf(population).has(index)) {
      throw new InputError(`${quote(name.text)} is a constant, so it cannot be a target`, name.at());
    }
    if (population === here) return { kind: 'own', index };
    if (population === undefined) return { kind: 'skin', index };
    if (here === undefined) return { kind: 'replicas', population, index };
    throw new InputError(
      `${quote(name.text)} is in another population, and programs reach other replicas only through the skin`,
      name.at(),
    );
  }
}
