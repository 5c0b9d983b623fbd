// A program as its author wrote it, before its dialect is lowered away.
import type { Place } from '../../base/errors.js';
import type { Expression } from './expression.js';

export type Target =
  | { readonly kind: 'own'; readonly index: number }
  /** From a replica to the skin. */
  | { readonly kind: 'skin'; readonly index: number }
  /** From the skin to every replica of a population. */
  | { readonly kind: 'replicas'; readonly population: number; readonly index: number };

/** Whose rule an enzyme follows. PeP's takes no absolute values. */
export type Dialect = 'simp' | 'pep';

/** In each step, one of a membrane's programs is picked at random. */
export interface Choice {
  readonly membrane: string;
  readonly rank: number;
  readonly count: number;
}

export interface WrittenProgram {
  readonly production: Expression;
  readonly enzyme?: number;
  readonly terms: readonly { readonly coefficient: number; readonly target: Target }[];
  readonly dialect: Dialect;
  readonly choice?: Choice;
  /** The index of its membrane. */
  readonly home: number;
  readonly place: Place;
}
