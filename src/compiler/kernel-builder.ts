// Builds a kernel, sharing common subexpressions. No rewrite here changes a rounding, a zero's sign or a NaN.
import { OPERATORS, type Operator, type ValueType } from '../model/operators.js';
import type { Precision } from '../model/swarm.js';
import {
  isLiteral,
  typeOf,
  type Instruction,
  type Kernel,
  type Leaf,
  type Output,
  type Value,
} from './kernel.js';

const CONVERSIONS: Partial<Record<`${ValueType} to ${ValueType}`, Operator>> = {
  'truth to real': 'realOfTruth',
  'whole to real': 'realOfWhole',
  'real to truth': 'truthOfReal',
  'real to whole': 'wholeOfReal',
};

export class KernelBuilder {
  readonly #instructions: Instruction[] = [];
  readonly #literals = new Map<Value, number>();
  readonly #known = new Map<string, Value>();

  constructor(readonly precision: Precision) {}

  #intern(key: string, instruction: Instruction): Value {
    let value = this.#known.get(key);
    if (value === undefined) {
      value = this.#instructions.push(instruction) - 1;
      this.#known.set(key, value);
    }
    return value;
  }

  literal(type: ValueType, exact: number): Value {
    const number = type === 'real' && this.precision === 'f32' ? Math.fround(exact) : exact;
    const value = this.#intern(`${type} ${Object.is(number, -0) ? '-0' : number}`, {
      op: type,
      operands: [],
      slot: 0,
    });
    this.#literals.set(value, number);
    return value;
  }

  leaf(op: Exclude<Leaf, ValueType>, slot = 0): Value {
    return this.#intern(`${op} ${slot}`, { op, operands: [], slot });
  }

  literalOf(value: Value): number | undefined {
    return this.#literals.get(value);
  }

  typeOf(value: Value): ValueType {
    return typeOf(this.#instructions[value].op);
  }

  convert(value: Value, type: ValueType): Value {
    const from = this.typeOf(value);
    if (from === type) return value;
    const conversion = CONVERSIONS[`${from} to ${type}`];
    return conversion ? this.apply(conversion, value) : this.convert(this.convert(value, 'real'), type);
  }

  /** Operands are converted to the types that the operator takes. */
  apply(op: Operator, ...given: Value[]): Value {
    const { operands: types, result, evaluate } = OPERATORS[op];
    const operands = given.map((value, position) => this.convert(value, types[position]));
    const literals = operands.map((value) => this.literalOf(value));
    if (literals.every((literal) => literal !== undefined)) {
      return this.literal(result, evaluate(literals[0], literals[1], literals[2], literals[3]));
    }
    return (
      this.#simplify(op, operands, literals) ??
      this.#intern(`${op} ${operands.join()}`, { op, operands, slot: 0 })
    );
  }

  #simplify(op: Operator, [a, b, c]: Value[], [first, second]: (number | undefined)[]): Value | undefined {
    if (op === 'mul') return first === 1 ? b : second === 1 ? a : undefined;
    if (op === 'add') return Object.is(first, -0) ? b : Object.is(second, -0) ? a : undefined;
    if (op === 'or' && first !== undefined) return first ? a : b;
    if (op === 'or' && second !== undefined) return second ? b : a;
    if (op === 'select' && first !== undefined) return first ? b : c;
    if (op === 'addIf' && first !== undefined) return first ? this.apply('add', b, c) : b;
    return undefined;
  }

  /** `columns` holds each column's value after the step. What no result needs is dropped. */
  finish(columns: ReadonlyMap<number, Value>, results: readonly Output[]): Kernel {
    const stores = [...columns]
      .map(([column, value]) => ({ column, value: this.convert(value, 'real') }))
      .filter(({ column, value }) => value !== this.#known.get(`column ${column}`))
      .sort((a, b) => a.column - b.column);
    const outputs = results.map((output) => ({ ...output, value: this.convert(output.value, 'real') }));

    const isNeeded = new Uint8Array(this.#instructions.length);
    for (const { value } of [...stores, ...outputs]) isNeeded[value] = 1;
    for (let value = isNeeded.length - 1; value >= 0; value--) {
      if (isNeeded[value]) for (const operand of this.#instructions[value].operands) isNeeded[operand] = 1;
    }

    const instructions: Instruction[] = [];
    const constants: number[] = [];
    const moved = new Uint32Array(isNeeded.length);
    this.#instructions.forEach(({ op, operands, slot }, value) => {
      if (!isNeeded[value]) return;
      moved[value] = instructions.length;
      instructions.push({
        op,
        operands: operands.map((operand) => moved[operand]),
        slot: isLiteral(op) ? constants.push(this.literalOf(value) ?? NaN) - 1 : slot,
      });
    });
    const move = <T extends { value: Value }>(result: T): T => ({ ...result, value: moved[result.value] });
    return {
      instructions,
      constants: Float64Array.from(constants),
      stores: stores.map(move),
      outputs: outputs.map(move),
    };
  }
}
