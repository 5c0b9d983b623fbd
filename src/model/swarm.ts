// Numerical P systems: one model as a file describes it, and the swarm that a run steps.
import type { Place } from './errors.js';
import type { Expression } from './expression.js';

export type Precision = 'f64' | 'f32';

export interface Variable {
  readonly membrane: string;
  readonly name: string;
}

export const fullName = ({ membrane, name }: Variable): string => `${membrane}.${name}`;

export type Target =
  | { readonly kind: 'own'; readonly index: number }
  /** From a replica to the skin. */
  | { readonly kind: 'skin'; readonly index: number }
  /** From the skin to every replica of a population. */
  | { readonly kind: 'replicas'; readonly population: number; readonly index: number };

export interface Share {
  readonly target: Target;
  /** The target's coefficient over the sum of the program's coefficients. */
  readonly ratio: Expression;
}

/** A program with its dialect lowered away. */
export interface Program {
  /** Active while this is non-zero; always, without one. */
  readonly guard?: Expression;
  readonly production: Expression;
  readonly consumes: readonly number[];
  readonly shares: readonly Share[];
}

export interface Assignment {
  readonly index: number;
  readonly value: Expression;
}

/** A program as its author wrote it. */
export interface WrittenProgram {
  readonly production: Expression;
  readonly enzyme?: number;
  readonly terms: readonly { readonly coefficient: number; readonly target: Target }[];
}

/** A tree of membranes, flattened: variables and programs are in file order, parents first. */
export interface Model {
  readonly outermost: string;
  readonly variables: readonly (Variable & { readonly initial: number; readonly stops: boolean })[];
  readonly programs: readonly WrittenProgram[];
  readonly cycles?: number;
}

/** The skin, or one replica. */
export interface Compartment {
  readonly variables: readonly Variable[];
  /** Unnamed numbers that differ between replicas and never change. They are indexed after the variables. */
  readonly parameterCount: number;
  /** Run once, in order. */
  readonly initial: readonly Assignment[];
  /** Run before every step, in order. */
  readonly inputs: readonly Assignment[];
  readonly programs: readonly Program[];
}

/** Values that are given for each replica, and set before its `initial`. */
export interface Presets {
  readonly columns: readonly number[];
  /** [column][replica] */
  readonly values: Float64Array;
}

export interface Population extends Compartment {
  readonly name: string;
  readonly count: number;
  /** Where the count was given: the place to blame when the swarm does not fit. */
  readonly countPlace?: Place;
  readonly presets?: Presets;
}

export interface Trace {
  readonly population: number;
  readonly replicas: readonly number[];
  readonly variables: readonly { readonly label: string; readonly index: number }[];
}

export interface Recording {
  readonly every: number;
  readonly values: readonly { readonly name: string; readonly value: Expression }[];
  readonly traces: readonly Trace[];
}

export interface Swarm {
  /** A plain model is one population of one, whose variables are reported by name. */
  readonly isPlain: boolean;
  readonly skin: Compartment;
  readonly populations: readonly Population[];
  readonly stop?: Expression;
  readonly record?: Recording;
}
