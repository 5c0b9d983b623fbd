// Adds to a step what it takes to notice NaN. What is noticed goes into one more column, the mark.
import type { Value } from '../../kernel/kernel.js';
import { constantValue, partsOf, type Expression } from '../model/expression.js';
import {
  compartmentsOf,
  type Assignment,
  type Compartment,
  type Program,
  type Swarm,
} from '../model/swarm.js';
import type { Lowering, OutwardShare } from './lowering.js';
import { canLoseNan, canMakeNan, nanCarriers } from './nan-flow.js';

/**
 * `passing` marks a replica in which a NaN was overwritten or consumed without a trace.
 * `first` stops a replica before the step that would give it one, and `firstOrInfinite` likewise for an infinity.
 */
export type Watching = 'none' | 'passing' | 'first' | 'firstOrInfinite';

/** The mark of a replica that was stopped tells its step from the others of the round, also in f32. */
const STEP_MARKS = 2 ** 20;

export const markOfStep = (step: number): number => 1 + (step % STEP_MARKS);

export const stopsAtFirst = (watching: Watching): boolean =>
  watching === 'first' || watching === 'firstOrInfinite';

export const markColumnOf = ({ variables, parameters }: Compartment): number =>
  variables.length + parameters.length;

/** A scenario that writes an infinity, as `1 / 0`, means to have it. */
export function watchingForFirst(swarm: Swarm): Watching {
  const isInfinite = (part: Expression): boolean => Math.abs(constantValue(part) ?? 0) === Infinity;
  const isMeant = compartmentsOf(swarm).some(({ initial, inputs }) =>
    [...initial, ...inputs].some(({ value }) => partsOf(value).some(isInfinite)),
  );
  return isMeant ? 'first' : 'firstOrInfinite';
}

/** Lowers the inputs and the programs of one compartment, and watches them. */
export class NanWatch {
  /** Whether the mark is ever set. */
  isUsed = false;
  readonly #mark: number;
  /** Values of which nothing may be left after the step. */
  readonly #overwritten: { index: number; value: Value }[] = [];
  readonly #consumed = new Map<number, Value>();
  /** The variables in which a NaN can appear that no other variable had. */
  readonly #origins = new Set<number>();
  readonly #assigned: Value[] = [];
  #outward: readonly OutwardShare[] = [];

  constructor(
    private readonly lowering: Lowering,
    private readonly own: Compartment,
    private readonly watching: Watching,
  ) {
    this.#mark = markColumnOf(own);
  }

  assign(assignments: readonly Assignment[]): void {
    const { lowering, own, watching } = this;
    for (const assignment of assignments) {
      const { index, value } = assignment;
      const old = lowering.column(index);
      lowering.assign([assignment]);
      if (index >= own.variables.length) continue;
      this.#assigned.push(lowering.column(index));
      if (watching !== 'passing') continue;
      if (!nanCarriers(value).has(index)) this.#overwritten.push({ index, value: old });
      if (canMakeNan(value)) this.#origins.add(index);
    }
  }

  runPrograms(programs: Iterable<Program>): OutwardShare[] {
    return (this.#outward = this.lowering.runPrograms(
      this.watching === 'passing' ? this.#watched(programs) : programs,
    ));
  }

  *#watched(programs: Iterable<Program>): Generator<Program> {
    const hasInputs = this.#overwritten.length > 0;
    for (const program of programs) {
      const { production, consumes, shares } = program;
      if (canLoseNan(production)) {
        const carriers = nanCarriers(production);
        for (const index of consumes)
          if (!carriers.has(index)) this.#consumed.set(index, this.lowering.column(index));
      }
      if (hasInputs)
        for (const { target } of shares) if (target.kind === 'own') this.#origins.add(target.index);
      yield program;
    }
  }

  /** The variable gets shares from across the skin. */
  isFed(index: number): void {
    this.#origins.add(index);
  }

  #isNan(value: Value): Value {
    return this.lowering.builder.apply('ne', value, value);
  }

  /** In `passing`, the mark is the number of a variable, counted from 1. */
  markIf(condition: Value, index: number): void {
    const { lowering } = this;
    const { builder } = lowering;
    if (this.watching !== 'passing' || builder.literalOf(condition) === 0) return;
    this.isUsed = true;
    const mark = builder.apply(
      'select',
      condition,
      builder.literal('real', index + 1),
      lowering.column(this.#mark),
    );
    lowering.setColumn(this.#mark, mark);
  }

  #markPassing(): void {
    const lost = new Set(this.#overwritten.map(({ index }) => index));
    for (const { index, value } of lost.size > 0 ? this.own.initial : [])
      if (lost.has(index) && canMakeNan(value)) this.#origins.add(index);
    for (const { index, value } of this.#overwritten)
      if (this.#origins.has(index)) this.markIf(this.#isNan(value), index);
    for (const [index, value] of this.#consumed) this.markIf(this.#isNan(value), index);
  }

  #markFirst(keepsValues: boolean): void {
    const { lowering, own, watching } = this;
    const { builder } = lowering;
    const isBad = (value: Value): Value =>
      watching === 'first' ? this.#isNan(value) : builder.apply('not', builder.apply('isFinite', value));
    const changed = [...own.variables.keys()].filter(
      (index) => lowering.column(index) !== builder.leaf('column', index),
    );
    const isFound = [
      ...[...this.#assigned, ...changed.map((index) => lowering.column(index))].map(isBad),
      ...this.#outward.map(({ active, amount }) => builder.apply('and', active, isBad(amount))),
    ].reduce((a, b) => builder.apply('or', a, b), builder.literal('truth', 0));

    const [old, whole] = [
      lowering.column(this.#mark),
      (value: number): Value => builder.literal('whole', value),
    ];
    const ofStep = builder.apply(
      'wholeAdd',
      builder.apply('wholeMod', builder.leaf('step'), whole(STEP_MARKS)),
      whole(1),
    );
    const mark = builder.apply(
      'select',
      old,
      old,
      builder.apply('select', isFound, ofStep, builder.literal('real', 0)),
    );
    this.isUsed = true;
    lowering.setColumn(this.#mark, mark);
    for (const index of keepsValues ? changed : [])
      lowering.setColumn(
        index,
        builder.apply('select', mark, builder.leaf('column', index), lowering.column(index)),
      );
  }

  /** After all else of the step. With `keepsValues`, what is stopped keeps those that the step began with. */
  finish({ keepsValues = false } = {}): void {
    if (this.watching === 'passing') this.#markPassing();
    if (stopsAtFirst(this.watching)) this.#markFirst(keepsValues);
  }
}
