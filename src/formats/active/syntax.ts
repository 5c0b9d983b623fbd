// The syntax tree of a P-Lingua file. Each node also serves as the Place at which it begins.
import type { Charge, RuleType } from '../../active/model/system.js';
import type { Place } from '../../base/errors.js';
import type { BinaryOperator, UnaryOperator, Value } from './arithmetic.js';

/** A variable, an object or a label. */
export interface Reference extends Place {
  readonly kind: 'reference';
  readonly name: string;
  readonly indices: readonly Expression[];
}

export interface Call extends Place {
  readonly kind: 'call';
  readonly name: string;
  readonly operands: readonly Expression[];
}

/** An operator, and the operand on its right. */
export interface Link extends Place {
  readonly operator: BinaryOperator;
  readonly operand: Expression;
}

export type Expression =
  | Reference
  | Call
  | (Place & { readonly kind: 'number'; readonly value: Value })
  | (Place & { readonly kind: 'unary'; readonly operator: UnaryOperator; readonly operand: Expression })
  // A list, worked from the left, so that a long sum is not a deep tree.
  | (Place & { readonly kind: 'chain'; readonly first: Expression; readonly links: readonly Link[] });

export interface Term {
  readonly object: Reference;
  readonly multiplicity?: Expression;
}

export type Label = Reference | (Place & { readonly kind: 'numbered'; readonly number: Expression });

export interface WrittenMembrane extends Place {
  readonly charge: Charge;
  readonly terms: readonly Term[];
  readonly children: readonly WrittenMembrane[];
  readonly label: Label;
}

export interface WrittenOutcome {
  readonly charge: Charge;
  readonly terms: readonly Term[];
  /** Present if the right side repeats the label. */
  readonly label?: Label;
}

export interface WrittenRule extends Place {
  readonly kind: 'rule';
  readonly type: RuleType;
  readonly label: Label;
  readonly charge: Charge;
  readonly left: Term;
  readonly outcomes: readonly WrittenOutcome[];
}

export interface Range extends Place {
  readonly variable: string;
  readonly low: Expression;
  readonly high: Expression;
  readonly includesLow: boolean;
  readonly includesHigh: boolean;
  /** True if the bounds read no variable of the statement's ranges, so that the length never changes. */
  readonly isFixed: boolean;
}

export interface Ranged extends Place {
  readonly kind: 'ranged';
  readonly body: Statement;
  /** The outermost first. */
  readonly ranges: readonly Range[];
  /** Pairs that must differ. */
  readonly exclusions: readonly (readonly [Expression, Expression])[];
}

export interface Assignment extends Place {
  readonly kind: 'assignment';
  readonly target: Reference;
  readonly value: Expression;
}

export interface Loop extends Place {
  readonly kind: 'loop';
  readonly start?: Statement;
  readonly condition: Expression;
  readonly body: Statement;
  readonly step?: Statement;
  readonly testsFirst: boolean;
}

export interface Branch {
  /** An `else` has none. */
  readonly condition?: Expression;
  readonly body: Statement;
}

/** `@mu`, with a parent where it adds to the structure. */
export interface Structure extends Place {
  readonly kind: 'structure';
  readonly parent?: Label;
  readonly membrane: WrittenMembrane;
}

/** `@ms`. */
export interface Filling extends Place {
  readonly kind: 'filling';
  readonly label: Label;
  readonly adds: boolean;
  readonly terms: readonly Term[];
}

export type Statement =
  | Call
  | Assignment
  | Ranged
  | Loop
  | WrittenRule
  | Structure
  | Filling
  | (Place & { readonly kind: 'block'; readonly statements: readonly Statement[] })
  | (Place & { readonly kind: 'if'; readonly branches: readonly Branch[] })
  | (Place & { readonly kind: 'return'; readonly value?: Expression });

export interface Module extends Place {
  readonly name: string;
  readonly parameters: readonly Reference[];
  readonly body: Statement;
}

export interface Program {
  /** Assignments, with their ranges. */
  readonly globals: readonly Statement[];
  /** Keyed by `signatureOf`. */
  readonly modules: ReadonlyMap<string, Module>;
}

/** Whether an expression may read one of these variables. A call is taken to read them all. */
export function mayRead(expression: Expression, names: readonly string[]): boolean {
  switch (expression.kind) {
    case 'number':
      return false;
    case 'call':
      return true;
    case 'reference':
      return names.includes(expression.name) || expression.indices.some((index) => mayRead(index, names));
    case 'unary':
      return mayRead(expression.operand, names);
    case 'chain':
      return (
        mayRead(expression.first, names) || expression.links.some(({ operand }) => mayRead(operand, names))
      );
  }
}
