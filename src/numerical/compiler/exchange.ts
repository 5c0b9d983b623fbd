// Numbers the values that cross the skin, so that each crosses once.
import type { Reduction } from '../../kernel/kernel.js';
import {
  apply,
  constantValue,
  number,
  operandsOf,
  partsOf,
  type Aggregate,
  type Expression,
  type Varied,
} from '../model/expression.js';

export class Slots<Item> {
  readonly items: Item[] = [];
  readonly #slots = new Map<string, number>();

  /** Items that print alike share a slot. */
  slotOf(item: Item): number {
    const key = JSON.stringify(item, (name, value: unknown) => (name === 'isCount' ? undefined : value));
    const slot = this.#slots.get(key) ?? this.items.push(item) - 1;
    this.#slots.set(key, slot);
    return slot;
  }
}

export const countOfLiving = (population: number): Aggregate => ({
  kind: 'aggregate',
  reduction: 'sum',
  population,
  operand: number(1),
});

export const COUNT_BASE = 2 ** 16;

export const COUNT_PARTS = {
  high: (count: Expression): Expression => apply('floor', apply('div', count, number(COUNT_BASE))),
  low: (count: Expression): Expression => apply('mod', count, number(COUNT_BASE)),
};

/** As it goes down. */
export const partOfCount = (count: number, part: keyof typeof COUNT_PARTS): number =>
  constantValue(COUNT_PARTS[part](number(count))) ?? NaN;

export type Downward =
  | { readonly kind: 'living'; readonly population: number; readonly part: keyof typeof COUNT_PARTS }
  | { readonly kind: 'variable'; readonly index: number }
  /** It is the same in all steps of a run. These come first. */
  | { readonly kind: 'varied'; readonly value: Varied }
  /** An observed sum, for a second look at the same step. */
  | { readonly kind: 'total'; readonly slot: number }
  /** The share of this rank among all those that the skin's programs send to replicas. */
  | { readonly kind: 'share'; readonly rank: number; readonly population: number; readonly index: number };

export type Upward = { readonly population: number; readonly reduction: Reduction } & (
  | { readonly kind: 'shares'; readonly skinIndex: number }
  /** Whether a replica was stopped at a NaN or, where none is stopped, has died after one. */
  | { readonly kind: 'mark' }
  /** The lowest id whose position is not finite. */
  | { readonly kind: 'astray'; readonly operand: Expression }
  | { readonly kind: 'aggregate'; readonly operand: Expression; readonly isForNextStep: boolean }
);

const readsStep = (expression: Expression): boolean =>
  expression.kind === 'step' || operandsOf(expression).some(readsStep);

/** An input's aggregate is taken as one step ends, for the next. Only `step` can tell the two apart. */
export function upwardAggregate({ population, reduction, operand }: Aggregate, isInput: boolean): Upward {
  return { kind: 'aggregate', population, reduction, operand, isForNextStep: isInput && readsStep(operand) };
}

/** The counts of mortal populations and the sums that it reads, which its own step cannot know. */
export const latePartsOf = (item: Upward): Extract<Expression, { kind: 'living' | 'aggregate' }>[] =>
  item.kind === 'aggregate'
    ? partsOf(item.operand).filter((part) => part.kind === 'living' || part.kind === 'aggregate')
    : [];

export function slotsByPopulation({ items }: Slots<Upward>, populationCount: number): UpwardSlots {
  const slots = Array.from({ length: populationCount }, (): number[] => []);
  items.forEach(({ population }, slot) => slots[population].push(slot));
  return slots;
}

/** Where each population's outputs land among the values that a skin kernel is given. */
export type UpwardSlots = readonly (readonly number[])[];
