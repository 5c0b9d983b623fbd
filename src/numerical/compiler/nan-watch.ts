// Adds to a step what it takes to notice NaN. What is noticed goes into one more column, the mark.
import type { Value } from '../../kernel/kernel.js';
import { constantValue, partsOf, type Expression } from '../model/expression.js';
import { FORCE_PARTS } from '../model/forces.js';
import {
  assignmentsOfLife,
  compartmentsOf,
  ROLES,
  type Assignment,
  type Compartment,
  type Life,
  type Program,
  type Role,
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

const markOfStep = (step: number): number => 1 + (step % STEP_MARKS);

/** A division's marks follow the step's own: the parent's, and then the child's. */
const offsetOf = (role: Role): number => STEP_MARKS * (1 + ROLES.indexOf(role));

export const isMarkOf = (mark: number, step: number): boolean =>
  mark > 0 && 1 + ((mark - 1) % STEP_MARKS) === markOfStep(step);

/** Nothing, for a replica that was stopped before it could divide. */
export const roleMarked = (mark: number): Role | undefined => ROLES.findLast((role) => mark > offsetOf(role));

export const stopsAtFirst = (watching: Watching): boolean =>
  watching === 'first' || watching === 'firstOrInfinite';

export const markColumnOf = ({ variables, parameters, forces = [] }: Compartment): number =>
  variables.length + parameters.length + FORCE_PARTS.length * forces.length;

/** A scenario that writes an infinity, as `1 / 0`, means to have it. */
export function watchingForFirst(swarm: Swarm): Watching {
  const isInfinite = (part: Expression): boolean => Math.abs(constantValue(part) ?? 0) === Infinity;
  const isMeant = [
    ...compartmentsOf(swarm).flatMap(({ initial, inputs }) => [...initial, ...inputs]),
    ...swarm.populations.flatMap(({ life }) => assignmentsOfLife(life)),
  ].some(({ value }) => partsOf(value).some(isInfinite));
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

  #isBad(value: Value): Value {
    const { builder } = this.lowering;
    return this.watching === 'first'
      ? this.#isNan(value)
      : builder.apply('not', builder.apply('isFinite', value));
  }

  #markOfThisStep(offset = 0): Value {
    const { builder } = this.lowering;
    const rest = builder.apply('wholeMod', builder.leaf('step'), builder.literal('whole', STEP_MARKS));
    return builder.apply('wholeAdd', rest, builder.literal('whole', 1 + offset));
  }

  /** What a division may make or lose. It goes after the programs. */
  foresee(life: Life | undefined): void {
    const { divides } = life ?? {};
    if (!divides || this.watching !== 'passing') return;
    const { lowering } = this;
    for (const { index, value } of assignmentsOfLife(life)) if (canMakeNan(value)) this.#origins.add(index);
    const [inParent, inChild] = ROLES.map((role) =>
      divides[role].flatMap(({ index, value }) => (nanCarriers(value).has(index) ? [] : index)),
    );
    for (const index of inParent.filter((each) => inChild.includes(each)))
      this.markIf(
        lowering.builder.apply('and', lowering.value(divides.when), this.#isNan(lowering.column(index))),
        index,
      );
  }

  /** After `finish`: the mark that a replica takes with it if it dies, also for a NaN that it still holds. */
  markLostIf(dies: Expression): Value {
    const { lowering, own } = this;
    const [{ builder }, none] = [lowering, lowering.builder.literal('real', 0)];
    const held = own.variables.reduceRight(
      (later, _, index) =>
        builder.apply(
          'select',
          this.#isNan(lowering.column(index)),
          builder.literal('real', index + 1),
          later,
        ),
      this.isUsed ? lowering.column(this.#mark) : none,
    );
    return builder.apply('select', lowering.value(dies), held, none);
  }

  /** In the kernel that settles a division: `values` are those that it has set where `hasRole` holds. */
  divided(role: Role, hasRole: Value, values: readonly Value[]): void {
    const { lowering, watching } = this;
    const { builder } = lowering;
    const markWhere = (condition: Value, mark: Value): void =>
      lowering.setColumn(this.#mark, builder.apply('select', condition, mark, lowering.column(this.#mark)));
    // The NaN that has passed was the parent's.
    if (watching === 'passing' && role === 'child') markWhere(hasRole, builder.literal('real', 0));
    for (const value of stopsAtFirst(watching) ? values : [])
      markWhere(builder.apply('and', hasRole, this.#isBad(value)), this.#markOfThisStep(offsetOf(role)));
  }

  #changed(): number[] {
    const { lowering, own } = this;
    return [...own.variables.keys()].filter(
      (index) => lowering.column(index) !== lowering.builder.leaf('column', index),
    );
  }

  /** A replica that is stopped keeps the values that the kernel found. */
  keepStopped(): void {
    const { lowering } = this;
    const [{ builder }, mark] = [lowering, lowering.column(this.#mark)];
    for (const index of stopsAtFirst(this.watching) ? this.#changed() : [])
      lowering.setColumn(
        index,
        builder.apply('select', mark, builder.leaf('column', index), lowering.column(index)),
      );
  }

  #markFirst(): void {
    const [{ lowering }, changed] = [this, this.#changed()];
    const { builder } = lowering;
    const isBad = (value: Value): Value => this.#isBad(value);
    const isFound = [
      ...[...this.#assigned, ...changed.map((index) => lowering.column(index))].map(isBad),
      ...this.#outward.map(({ active, amount }) => builder.apply('and', active, isBad(amount))),
    ].reduce((a, b) => builder.apply('or', a, b), builder.literal('truth', 0));

    const [old, ofStep] = [lowering.column(this.#mark), this.#markOfThisStep()];
    const mark = builder.apply(
      'select',
      old,
      old,
      builder.apply('select', isFound, ofStep, builder.literal('real', 0)),
    );
    this.isUsed = true;
    lowering.setColumn(this.#mark, mark);
  }

  /** After all else of the step. */
  finish(): void {
    if (this.watching === 'passing') this.#markPassing();
    if (stopsAtFirst(this.watching)) this.#markFirst();
  }
}
