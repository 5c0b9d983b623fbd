// Lowers expressions, assignments and programs into one kernel, tracking what each column holds.
import { combineOperands, constantValue, type Aggregate, type Expression } from '../model/expression.js';
import { MAX_COUNT } from '../model/limits.js';
import type { Assignment, Precision, Program, Target } from '../model/swarm.js';
import { KernelBuilder } from './kernel-builder.js';
import type { Kernel, Output, Value } from './kernel.js';

/** The slots, among the given values, of what comes from the other side of the skin. */
export interface Surroundings {
  readonly skinVariable?: (index: number) => number;
  readonly aggregate?: (aggregate: Aggregate) => number;
}

/** A share that leaves the replica or the skin. */
export interface OutwardShare {
  readonly target: Target;
  readonly active: Value;
  readonly amount: Value;
}

type Apply = Extract<Expression, { kind: 'apply' }>;

const isWhole = (value: number | undefined): value is number =>
  value !== undefined && Number.isInteger(value) && value >= 0 && value <= MAX_COUNT;

export class Lowering {
  readonly builder: KernelBuilder;
  readonly #surroundings: Surroundings;
  readonly #columns = new Map<number, Value>();
  #stepsAhead = 0;

  constructor(precision: Precision, surroundings: Surroundings = {}) {
    this.builder = new KernelBuilder(precision);
    this.#surroundings = surroundings;
  }

  column(index: number): Value {
    return this.#columns.get(index) ?? this.builder.leaf('column', index);
  }

  assign(assignments: readonly Assignment[]): void {
    for (const { index, value } of assignments)
      this.#columns.set(index, this.builder.convert(this.value(value), 'real'));
  }

  /** Adds a given value to a column. */
  receive(index: number, slot: number): void {
    this.#columns.set(index, this.builder.apply('add', this.column(index), this.builder.leaf('given', slot)));
  }

  /** One step of all the programs: evaluate, consume, then share out in program order. */
  runPrograms(programs: Iterable<Program>): OutwardShare[] {
    const { builder } = this;
    const consumed = new Map<number, Value>();
    const given: OutwardShare[] = [];
    for (const { guard, production, consumes, shares } of programs) {
      const active = guard ? builder.convert(this.value(guard), 'truth') : builder.literal('truth', 1);
      for (const index of consumes) {
        consumed.set(index, builder.apply('or', consumed.get(index) ?? builder.literal('truth', 0), active));
      }
      const produced = this.value(production);
      for (const { target, ratio } of shares)
        given.push({ target, active, amount: builder.apply('mul', this.value(ratio), produced) });
    }

    for (const [index, isConsumed] of consumed) {
      this.#columns.set(
        index,
        builder.apply('select', isConsumed, builder.literal('real', 0), this.column(index)),
      );
    }
    for (const { target, active, amount } of given) {
      if (target.kind !== 'own') continue;
      this.#columns.set(target.index, builder.apply('addIf', active, this.column(target.index), amount));
    }
    return given.filter(({ target }) => target.kind !== 'own');
  }

  /** The sum of the active shares. It starts from -0, the one number whose addition changes nothing. */
  total(shares: readonly OutwardShare[]): Value {
    const { builder } = this;
    return shares.reduce(
      (sum, { active, amount }) => builder.apply('addIf', active, sum, amount),
      builder.literal('real', -0),
    );
  }

  /** The value that an expression will have when the next step begins. */
  valueBeforeNextStep(expression: Expression): Value {
    this.#stepsAhead = 1;
    const value = this.value(expression);
    this.#stepsAhead = 0;
    return value;
  }

  value(expression: Expression): Value {
    const { builder } = this;
    switch (expression.kind) {
      case 'number':
      case 'fixed':
        return builder.literal('real', expression.value);
      case 'variable':
        return this.column(expression.index);
      case 'skin':
        return this.#given(this.#surroundings.skinVariable?.(expression.index));
      case 'aggregate':
        return this.#given(this.#surroundings.aggregate?.(expression));
      case 'id':
        return builder.leaf('id');
      case 'step':
        if (this.#stepsAhead === 0) return builder.leaf('step');
        return builder.apply('wholeAdd', builder.leaf('step'), builder.literal('whole', this.#stepsAhead));
      case 'draw':
        return this.#draw(builder.precision === 'f32' ? 'draw24' : 'draw53', expression);
      case 'die': {
        // Through whole numbers, where no rounding can move a draw to the next side.
        const bits = builder.apply(
          'mul',
          this.#draw('draw24', expression),
          builder.literal('real', 0x1000000),
        );
        const side = builder.apply('wholeMod', bits, builder.literal('whole', expression.sides));
        return builder.apply('wholeAdd', side, builder.literal('whole', 1));
      }
      case 'apply':
        return this.#apply(expression);
    }
  }

  finish(outputs: readonly Output[] = []): Kernel {
    return this.builder.finish(this.#columns, outputs);
  }

  #given(slot: number | undefined): Value {
    if (slot === undefined) throw new Error('an expression reads across the skin where nothing is sent');
    return this.builder.leaf('given', slot);
  }

  #draw(op: 'draw24' | 'draw53', { key, trial }: { key: readonly number[]; trial?: Expression }): Value {
    const { builder } = this;
    const fixed = trial && constantValue(trial);
    const replica = isWhole(fixed)
      ? builder.literal('whole', fixed)
      : trial
        ? this.value(trial)
        : builder.leaf('id');
    return builder.apply(
      op,
      ...key.map((word) => builder.literal('whole', word)),
      replica,
      builder.leaf('step'),
    );
  }

  #apply({ operator, operands }: Apply): Value {
    const { builder } = this;
    const [first] = operands;
    if (operator === 'floor' && first.kind === 'apply' && first.operator === 'div') {
      const dividend = this.value(first.operands[0]);
      const exact = this.#onWholes('wholeDiv', dividend, first.operands[1]);
      return exact ?? builder.apply('floor', builder.apply('div', dividend, this.value(first.operands[1])));
    }

    const values: Value[] = [];
    for (const operand of operands) values.push(this.value(operand));
    const exact = operator === 'mod' ? this.#onWholes('wholeMod', values[0], operands[1]) : undefined;
    if (exact !== undefined) return exact;
    const exponent = operator === 'pow' ? builder.literalOf(values[1]) : undefined;
    if (exponent !== undefined && Number.isInteger(exponent)) return this.#wholePower(values[0], exponent);
    return combineOperands(operator, values, (combined) => builder.apply(operator, ...combined));
  }

  /** Keeps `id % k` and `floor(id / k)` exact where f32 cannot hold `id`. */
  #onWholes(op: 'wholeDiv' | 'wholeMod', dividend: Value, divisor: Expression): Value | undefined {
    const { builder } = this;
    const whole = builder.typeOf(dividend) === 'whole' ? constantValue(divisor) : undefined;
    return isWhole(whole) && whole > 0
      ? builder.apply(op, dividend, builder.literal('whole', whole))
      : undefined;
  }

  /** Square and multiply. */
  #wholePower(base: Value, exponent: number): Value {
    const { builder } = this;
    const one = builder.literal('real', 1);
    let power = one;
    let square = base;
    for (let rest = Math.abs(exponent); rest > 0; rest = Math.floor(rest / 2)) {
      if (rest % 2 === 1) power = builder.apply('mul', power, square);
      square = builder.apply('mul', square, square);
    }
    return exponent < 0 ? builder.apply('div', one, power) : power;
  }
}
