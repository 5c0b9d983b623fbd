// A swarm as one tree of membranes, in which every variable has a name of its own.
import { InputError, type Place, type Warn } from '../../base/errors.js';
import { listOf } from '../../base/suggest.js';
import { Interpreter } from '../../devices/interpreter.js';
import { Lowering } from '../compiler/lowering.js';
import { BLOCK_SIZE } from '../engines/blocks.js';
import { number, variable, variablesOf, type Expression } from '../model/expression.js';
import {
  compartmentsOf,
  fullName,
  type Compartment,
  type Membrane,
  type Population,
  type Swarm,
} from '../model/swarm.js';
import type { Target, WrittenProgram } from '../model/written-program.js';
import { uniqueNames, type Named } from './unique-names.js';

/** A program in which the numbers that differ between replicas are read from columns. */
export interface FlatProgram extends Omit<WrittenProgram, 'terms' | 'place'> {
  /** Absent for a program that was added to keep a constant. */
  readonly place?: Place;
  /** The name of the program in messages. */
  readonly label: string;
  readonly reads: readonly number[];
  readonly terms: readonly { readonly coefficient: Expression; readonly target: Target }[];
}

/** The skin, or the design of a population's replicas. */
export interface Part {
  readonly own: Compartment & Partial<Population>;
  readonly count: number;
  readonly membranes: readonly Membrane[];
  /** The membrane of each variable. */
  readonly homes: readonly number[];
  readonly programs: readonly FlatProgram[];
  /** The coefficients that each replica draws. */
  readonly drawn: readonly Expression[];
  readonly membraneName: (home: number, id: number) => string;
  readonly variableName: (index: number, id: number) => string;
}

export interface Replica {
  readonly id: number;
  /** Its initial values, its parameters and its coefficients. */
  readonly columns: ArrayLike<number>;
}

type Design = Omit<Part, 'membraneName' | 'variableName'>;

function designOf(own: Part['own']): Design {
  const { model, variables, parameters, name = 'skin', count = 1 } = own;
  const membranes = model?.membranes ?? [{ name, parent: -1 }];
  const homes = variables.map((_, index) => model?.variables[index]?.home ?? 0);
  const [drawn, ranks, constants]: [Expression[], number[], Set<number>] = [[], [], new Set()];
  const programs = [...own.programs].flatMap(({ written, production, shares, consumes }): FlatProgram[] => {
    if (!written) return [];
    const reads = [...variablesOf(written.production)];
    if (consumes.length < reads.length)
      for (const index of reads) if (!consumes.includes(index)) constants.add(index);
    const terms = shares.map(({ target, coefficient }, rank) => ({
      target,
      coefficient: coefficient
        ? variable(variables.length + parameters.length + drawn.push(coefficient) - 1)
        : number(written.terms[rank].coefficient),
    }));
    const rank = (ranks[written.home] = (ranks[written.home] ?? 0) + 1);
    return [
      { ...written, production, terms, reads, label: `program ${rank} of ${membranes[written.home].name}` },
    ];
  });
  // A constant becomes a variable with a program that consumes it and gives it back in every step.
  const keepers = [...constants].map((index): FlatProgram => ({
    production: variable(index),
    reads: [index],
    terms: [{ coefficient: number(1), target: { kind: 'own', index } }],
    dialect: 'simp',
    home: homes[index],
    label: `the program that keeps ${fullName(variables[index])}`,
  }));
  return { own, count, membranes, homes, programs: [...programs, ...keepers], drawn };
}

export class FlatSystem {
  /** A plain model is one part. In a swarm the skin is the first, and holds the replicas of the others. */
  readonly parts: readonly Part[];
  readonly isPlain: boolean;
  /** Whether its model's stop variables end a run. */
  readonly stops: boolean;

  constructor(swarm: Swarm, legal: (name: string) => string, warn: Warn) {
    this.isPlain = swarm.plain !== undefined;
    this.stops = this.isPlain && swarm.stop !== undefined;
    const designs = compartmentsOf(swarm).slice(Number(this.isPlain)).map(designOf);

    const nameAll = (
      kind: string,
      wordsOf: (design: Design) => string[][],
    ): ((rank: number) => Part['variableName']) => {
      const words = designs.map(wordsOf);
      const items = words.flatMap((lists, rank) =>
        lists.map(([name, membrane = name]): Named => {
          const [owner, inner] = [
            designs[rank].own.name ?? 'skin',
            membrane === name ? name : `${membrane}_${name}`,
          ];
          const outer = this.isPlain ? [] : [`${owner}_${name}`, `${owner}_${inner}`];
          return { candidates: [name, inner, ...outer], isNumbered: rank > 0 };
        }),
      );
      const names = uniqueNames(items, legal);
      const renamed = words
        .flat()
        .flatMap(([name, membrane], rank) =>
          names[rank] === name
            ? []
            : `${membrane === undefined ? '' : `${membrane}.`}${name} to ${names[rank]}`,
        );
      if (renamed.length > 0)
        warn({
          message: `${kind} are renamed, to be legal and unique in the whole file: ${listOf(renamed)}`,
        });
      return (rank) => {
        const first = words.slice(0, rank).reduce((sum, { length }) => sum + length, 0);
        return (index, id) => (rank > 0 ? `${names[first + index]}_${id}` : names[index]);
      };
    };
    const membranes = nameAll('membranes', (design) => design.membranes.map(({ name }) => [name]));
    const variables = nameAll('variables', ({ own }) =>
      own.variables.map(({ name, membrane }) => [name, membrane]),
    );
    this.parts = designs.map((design, rank) => ({
      ...design,
      membraneName: membranes(rank),
      variableName: variables(rank),
    }));
  }

  /** Yields the replicas with the values that a run in f64 would begin with. */
  *replicasOf({ own, count, drawn }: Part): Generator<Replica> {
    const { variables, parameters, initial, presets } = own;
    const first = variables.length + parameters.length;
    const lowering = new Lowering('f64');
    lowering.assign([...initial, ...drawn.map((value, rank) => ({ index: first + rank, value }))]);
    const interpreter = new Interpreter(lowering.finish(), 'f64', Math.min(count, BLOCK_SIZE));
    for (let firstId = 0; firstId < count; firstId += BLOCK_SIZE) {
      const lanes = Math.min(BLOCK_SIZE, count - firstId);
      const [all, given] = [new Float64Array((first + drawn.length) * lanes), presets?.load(firstId, lanes)];
      presets?.columns.forEach((column, rank) =>
        all.set(given?.subarray(rank * lanes, (rank + 1) * lanes) ?? [], column * lanes),
      );
      interpreter.run({ firstId, count: lanes, columns: all }, 0);
      for (let lane = 0; lane < lanes; lane++) {
        const columns = Array.from(
          { length: first + drawn.length },
          (_, column) => all[column * lanes + lane],
        );
        const odd = columns.findIndex((value) => !Number.isFinite(value));
        if (odd >= 0) {
          const place = initial.findLast(({ index }) => index === odd)?.place;
          throw new InputError(
            `${fullName(variables[odd])} starts as ${columns[odd]}, which no model file can hold`,
            place,
          );
        }
        yield { id: firstId + lane, columns };
      }
    }
  }

  /** A target in a population is one term for each replica. */
  *termsOf(
    { terms }: FlatProgram,
    part: Part,
    { id, columns }: Replica,
  ): Generator<[coefficient: number, name: string]> {
    for (const { coefficient: given, target } of terms) {
      const coefficient =
        given.kind === 'variable' ? columns[given.index] : given.kind === 'number' ? given.value : NaN;
      const to =
        target.kind === 'own' ? part : this.parts[target.kind === 'skin' ? 0 : target.population + 1];
      if (target.kind !== 'replicas') yield [coefficient, to.variableName(target.index, id)];
      else
        for (let each = 0; each < to.count; each++) yield [coefficient, to.variableName(target.index, each)];
    }
  }
}

/** A leaf of a production as one replica has it: a variable's name, or a number. */
export function leafOf(
  leaf: Expression,
  { own, variableName }: Part,
  { id, columns }: Replica,
): string | number {
  if (leaf.kind === 'number' || leaf.kind === 'fixed') return leaf.value;
  if (leaf.kind !== 'variable') throw new Error('a production reads more than its own membrane');
  return leaf.index < own.variables.length ? variableName(leaf.index, id) : columns[leaf.index];
}
