// The IR: straight-line code for one step of one replica, or of the skin.
import type { Reduction } from '../model/expression.js';
import { OPERATORS, type Operator, type ValueType } from '../model/operators.js';

/** The instructions that have no operands, and their types. */
export const LEAVES = {
  /** The three kinds of literal: `slot` indexes the kernel's constants. */
  real: 'real',
  truth: 'truth',
  whole: 'whole',
  /** The value of column `slot` when the step begins. */
  column: 'real',
  /** Value `slot` of those that were sent for this step. */
  given: 'real',
  id: 'whole',
  step: 'whole',
} as const satisfies Record<string, ValueType>;

export type Leaf = keyof typeof LEAVES;

/** A value is known by the index of the instruction that computes it. */
export type Value = number;

export interface Instruction {
  readonly op: Leaf | Operator;
  readonly operands: readonly Value[];
  readonly slot: number;
}

export interface Output {
  readonly value: Value;
  /** How the replicas' values are combined. */
  readonly reduction: Reduction;
}

export interface Kernel {
  readonly instructions: readonly Instruction[];
  readonly constants: Float64Array;
  /** They take effect together, when the step ends. */
  readonly stores: readonly { readonly column: number; readonly value: Value }[];
  readonly outputs: readonly Output[];
}

export const isLeaf = (op: Instruction['op']): op is Leaf => op in LEAVES;

export const isLiteral = (op: Instruction['op']): op is ValueType =>
  op === 'real' || op === 'truth' || op === 'whole';

export const typeOf = (op: Instruction['op']): ValueType => (isLeaf(op) ? LEAVES[op] : OPERATORS[op].result);

/** Throws unless the kernel is well typed and stays within its columns and given values. */
export function checkKernel(kernel: Kernel, columnCount: number, givenCount: number): void {
  const { instructions, constants, stores, outputs } = kernel;
  const hasType = (value: Value, type: ValueType, before = instructions.length): boolean =>
    value < before && typeOf(instructions[value].op) === type;

  instructions.forEach(({ op, operands, slot }, index) => {
    const types = isLeaf(op) ? [] : OPERATORS[op].operands;
    const slots = isLiteral(op)
      ? constants.length
      : op === 'column'
        ? columnCount
        : op === 'given'
          ? givenCount
          : 1;
    const isSound =
      slot < slots &&
      operands.length === types.length &&
      operands.every((operand, position) => hasType(operand, types[position], index));
    if (!isSound) throw new Error(`instruction ${index} (${op}) of a kernel is malformed`);
  });
  if (![...stores, ...outputs].every(({ value }) => hasType(value, 'real'))) {
    throw new Error('a kernel gives a result that is not a real');
  }
  if (stores.some(({ column }) => column >= columnCount)) throw new Error('a kernel stores past its columns');
}
