// A P system with active membranes. Objects and labels are indices into its lists of names.

import type { Place } from '../../base/errors.js';

/** By charge, as P-Lingua writes them. */
export const CHARGE_SIGNS = ['', '+', '-'] as const;

export type Charge = 0 | 1 | 2;

/** No count in it is 0. */
export type Multiset = Map<number, number>;

export interface Membrane {
  readonly label: number;
  readonly charge: Charge;
  readonly objects: Multiset;
  readonly children: Membrane[];
}

/** Each object once, with a count above 0. */
export type Products = readonly (readonly [object: number, count: number])[];

export interface Outcome {
  readonly charge: Charge;
  readonly products: Products;
}

export const RULE_TYPES = ['evolution', 'sendIn', 'sendOut', 'dissolution', 'division'] as const;

export type RuleType = (typeof RULE_TYPES)[number];

export interface Rule {
  readonly type: RuleType;
  readonly label: number;
  readonly charge: Charge;
  /** A send-in takes it from the parent. */
  readonly object: number;
  /** One, or one for each daughter of a division. The products of a send-out or a dissolution go to the parent. */
  readonly outcomes: readonly Outcome[];
}

export interface ActiveSystem {
  /** As they are printed: `d{3,-1}`. */
  readonly objects: readonly string[];
  readonly labels: readonly string[];
  /** At step 0. */
  readonly skin: Membrane;
  /** In the order of their declaration. */
  readonly rules: readonly Rule[];
  /** By rule: the statement that made it. */
  readonly places: readonly Place[];
}

/** How conflicts between rules, and between siblings, are settled. */
export type Choice = 'first' | 'random';

/** A label and a charge as one number. They say which rules a membrane has. */
export const kindOf = ({ label, charge }: Pick<Membrane, 'label' | 'charge'>): number => 3 * label + charge;

export const labelOfKind = (kind: number): number => Math.floor(kind / 3);

export const chargeOfKind = (kind: number): Charge => (kind % 3) as Charge;

/** Each before its children. */
export function* preorder(membranes: readonly Membrane[]): Generator<Membrane> {
  for (const membrane of membranes) {
    yield membrane;
    if (membrane.children.length > 0) yield* preorder(membrane.children);
  }
}

/** The limits of a system with active membranes, and of the P-Lingua program that makes it. */
export const ACTIVE_LIMITS = {
  fileBytes: 2 ** 26,
  rules: 2_000_000,
  objects: 2 ** 21,
  labels: 2 ** 16,
  /** The objects on the right of all rules together. */
  products: 8_000_000,
  /** The copies of an object on the right of a rule. */
  multiplicity: 2 ** 32 - 1,
  /** The membranes at step 0, and the objects that they hold, each counted once in each. */
  initialSize: 4_000_000,
  /** The nesting of membranes, and of the blocks and expressions in a file. */
  nesting: 200,
  /** The depth of modules that call modules. */
  callDepth: 200,
  /** Statements run, and turns of ranges and loops, all together. */
  turns: 50_000_000,
} as const;
