// Numerical P systems: one model as a file describes it, and the swarm that a run steps.
import type { Place } from '../../base/errors.js';
import { MAX_COUNT } from '../../base/limits.js';
import type { NumberTable } from '../../base/number-table.js';
import type { Expression } from './expression.js';
import type { Force } from './forces.js';
import { HEAP_BYTES } from './limits.js';
import type { Grid, Motion, Neighbourhood } from './neighbourhoods.js';
import type { ProgramTable } from './program-table.js';
import type { Sequence } from './sequence.js';
import type { Target, WrittenProgram } from './written-program.js';

export interface Variable {
  readonly membrane: string;
  readonly name: string;
}

export const fullName = ({ membrane, name }: Variable): string => `${membrane}.${name}`;

export const numberLabels = (count: number): string[] =>
  Array.from({ length: count }, (_, rank) => `#${rank + 1}`);

export interface Share {
  readonly target: Target;
  /** The target's coefficient over the sum of the program's coefficients. */
  readonly ratio: Expression;
  /** Where each replica has a coefficient of its own, in place of the written one. */
  readonly coefficient?: Expression;
}

/** A program with its dialect lowered away. */
export interface Program {
  /** Active while this is non-zero; always, without one. */
  readonly guard?: Expression;
  readonly production: Expression;
  readonly consumes: readonly number[];
  readonly shares: readonly Share[];
  /** Left out by folding. */
  readonly written?: WrittenProgram;
}

export interface Assignment {
  readonly index: number;
  readonly value: Expression;
  /** Where a `cycle` has put a test around the value: what is inside. */
  readonly written?: Expression;
  /** Where a scenario or a flag gave it. */
  readonly place?: Place;
}

export interface Membrane {
  readonly name: string;
  /** An index among the membranes, or -1 for the outermost. */
  readonly parent: number;
}

export interface ModelVariable extends Variable {
  /** The index of its membrane. */
  readonly home: number;
  readonly initial: number;
  readonly stops: boolean;
  /** Which of SimP's marks it has, for a host that sets and reads it. They change no run. */
  readonly isInput: boolean;
  readonly isOutput: boolean;
  readonly place: Place;
}

/** A tree of membranes, flattened, parents first. The programs are in the order in which their shares are added. */
export interface Model {
  readonly membranes: readonly Membrane[];
  readonly variables: readonly ModelVariable[];
  readonly programs: ProgramTable;
  readonly cycles?: number;
}

/** The skin, or one replica. */
export interface Compartment {
  readonly variables: readonly Variable[];
  /** Labels for the columns after the variables, such as numbers that differ between replicas. */
  readonly parameters: readonly string[];
  /** Run once, in order. */
  readonly initial: readonly Assignment[];
  /** Run before every step, in order. */
  readonly inputs: readonly Assignment[];
  readonly programs: Sequence<Program>;
  /** The file that gave its first variables and programs. Left out by folding. */
  readonly model?: Model;
  readonly neighbourhoods?: readonly Neighbourhood[];
  /** Their columns follow the parameters. */
  readonly forces?: readonly Force[];
}

/** Values that are given for each replica, and set before its `initial`. */
export interface Presets {
  readonly columns: readonly number[];
  /** Gives [column][replica]. */
  readonly load: (firstId: number, count: number) => Float64Array;
  /** Where a table names each of its columns, which come first. */
  readonly places?: readonly Place[];
}

/** Values for each step, which are put into parameters of the skin before its inputs. */
export interface Series {
  readonly firstColumn: number;
  /** The steps that a row lasts. */
  readonly cycle: number;
  readonly table: NumberTable;
  readonly path: string;
  /** Where the scenario names it. */
  readonly place: Place;
}

/** How the replicas of a mortal population come and go. */
export interface Life {
  readonly dies?: Expression;
  /** Where the conditions were written. */
  readonly places?: { readonly dies?: Place; readonly when?: Place };
  readonly divides?: {
    readonly when: Expression;
    /** Each is run in order, on its own copy. */
    readonly parent: readonly Assignment[];
    readonly child: readonly Assignment[];
  };
}

export const ROLES = ['parent', 'child'] as const;

export type Role = (typeof ROLES)[number];

export const assignmentsOfLife = ({ divides }: Life = {}): Assignment[] =>
  ROLES.flatMap((role) => divides?.[role] ?? []);

/** Those that it has, by their keys. */
export function conditionsOf({ dies, divides, places }: Life = {}): {
  key: 'dies' | 'when';
  value: Expression;
  place?: Place;
}[] {
  const values = { dies, when: divides?.when };
  return (['dies', 'when'] as const).flatMap((key) => {
    const value = values[key];
    return value ? { key, value, place: places?.[key] } : [];
  });
}

/** All that it evaluates. */
export const expressionsOfLife = (life?: Life): Expression[] =>
  [...conditionsOf(life), ...assignmentsOfLife(life)].map(({ value }) => value);

export interface Population extends Compartment {
  readonly name: string;
  /** At the start. */
  readonly count: number;
  /** Where the count was given: the place to blame when the swarm does not fit. */
  readonly countPlace?: Place;
  readonly presets?: Presets;
  readonly grid?: Grid;
  readonly motion?: Motion;
  /** Only a mortal population has one. So does one that begins empty, since it is as one that has died out. */
  readonly life?: Life;
}

/** Every id that the population can ever have lies below this. */
export const idCountOf = ({ count, life }: Pick<Population, 'count' | 'life'>): number =>
  life?.divides && count > 0 ? MAX_COUNT : count;

export interface Trace {
  readonly population: number;
  readonly replicas: readonly number[];
  readonly isMortal: boolean;
  /** `label` is as the scenario has it, and `name` is the full one. */
  readonly variables: readonly {
    readonly label: string;
    readonly name: string;
    readonly index: number;
    readonly place: Place;
  }[];
}

export interface Recording {
  readonly every: number;
  readonly values: readonly { readonly name: string; readonly value: Expression; readonly place: Place }[];
  readonly traces: readonly Trace[];
}

/** A value of each replica, with what to call it. */
export interface Shown {
  readonly value: Expression;
  readonly name: string;
}

/** How one population is drawn. */
export interface Layer {
  readonly population: number;
  /** One for each axis. A grid has none, and is an image. */
  readonly at: readonly Shown[];
  readonly colour?: Shown;
  /** The ends of the colour scale. */
  readonly range?: readonly [number, number];
  readonly heading?: Shown;
  readonly size?: Shown;
}

/** Where a swarm holds the variables of a plain model. The numbers are indices among those. */
export interface PlainLayout {
  readonly variables: readonly Variable[];
  readonly programCount: number;
  readonly inSkin: readonly number[];
  /** [population][replica][variable] */
  readonly inReplicas: readonly (readonly (readonly number[])[])[];
}

export interface Swarm {
  /** For a plain model, whose results keep the file's names whatever was folded. */
  readonly plain?: PlainLayout;
  readonly skin: Compartment;
  readonly populations: readonly Population[];
  readonly series?: readonly Series[];
  readonly stop?: Expression;
  readonly record?: Recording;
  /** Only where the scenario has one. */
  readonly view?: readonly Layer[];
}

/** Compartment 0 is the skin, and the populations follow. */
export const compartmentsOf = ({ skin, populations }: Swarm): readonly Compartment[] => [
  skin,
  ...populations,
];

/** For a program of compartment `own`. */
export const compartmentOfTarget = (target: Target, own: number): number =>
  target.kind === 'own' ? own : target.kind === 'skin' ? 0 : target.population + 1;

/** The populations that results speak of. A plain model is one population of one. */
export const reportedPopulations = ({
  plain,
  populations,
}: Swarm): readonly Pick<Population, 'name' | 'variables'>[] =>
  plain ? [{ name: 'replica', variables: plain.variables }] : populations;

/** In the skin and in all replicas together. */
export const programCountOf = ({ plain, skin, populations }: Swarm): number =>
  plain?.programCount ??
  populations.reduce((sum, { count, programs }) => sum + count * programs.length, skin.programs.length);

/** To check or to convert it. */
export const bytesToHold = (swarm: Swarm): number =>
  compartmentsOf(swarm).reduce(
    (sum, { programs, variables }) =>
      sum + programs.length * HEAP_BYTES.perHeldProgram + variables.length * HEAP_BYTES.perReplicaVariable,
    0,
  );

/** The highest that a trace may name. A population that begins empty may be traced as it would be otherwise. */
export const lastTracedIdOf = (population: Population): number => (idCountOf(population) || MAX_COUNT) - 1;
