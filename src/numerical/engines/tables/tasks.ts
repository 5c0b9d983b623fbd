// Cuts a kernel into tasks, and sorts those into levels whose tasks need nothing from each other.
// A task is a value with all that only it needs. Its result goes to a cell, from which later levels gather it.
import { ARITIES, MOST_OPERANDS, type Kernel, type Value } from '../../../kernel/kernel.js';

/** The largest task, in instructions, its loads included. */
const LARGEST_TASK = 1000;

export interface Tasks {
  /** The values that end a task, by level, in the kernel's order. */
  readonly levels: readonly (readonly Value[])[];
  /** For each value: its cell if it ends a task, and otherwise -1. */
  readonly cells: Int32Array;
  /** For each value that ends a task, the most instructions that the task can take. */
  readonly sizes: Uint16Array;
  readonly cellCount: number;
}

/** 1 for a result, and for a value that is needed twice. A leaf is loaded again instead. */
function sharedValues({ codes, operands, storedValues, outputs }: Kernel): Uint8Array {
  const [isUsed, isShared] = [new Uint8Array(codes.length), new Uint8Array(codes.length)];
  for (let value = 0; value < codes.length; value++) {
    for (let position = 0; position < ARITIES[codes[value]]; position++) {
      const operand = operands[value * MOST_OPERANDS + position];
      if (isUsed[operand] && ARITIES[codes[operand]] > 0) isShared[operand] = 1;
      isUsed[operand] = 1;
    }
  }
  for (const value of storedValues) isShared[value] = 1;
  for (const { value } of outputs) isShared[value] = 1;
  return isShared;
}

/** A replica's first cells are its columns. */
export function tasksOf(kernel: Kernel, columnCount: number): Tasks {
  const { codes, operands } = kernel;
  const endsTask = sharedValues(kernel);
  const sizes = new Uint16Array(codes.length);
  const levelOf = new Uint32Array(codes.length);
  for (let value = 0; value < codes.length; value++) {
    let [size, level] = [1, 0];
    for (let position = 0; position < ARITIES[codes[value]]; position++) {
      const operand = operands[value * MOST_OPERANDS + position];
      if (ARITIES[codes[operand]] === 0) {
        size++;
        continue;
      }
      if (size + sizes[operand] + MOST_OPERANDS > LARGEST_TASK) endsTask[operand] = 1;
      size += endsTask[operand] ? 1 : sizes[operand];
      level = Math.max(level, levelOf[operand] + endsTask[operand]);
    }
    sizes[value] = size;
    levelOf[value] = level;
  }

  const levels: Value[][] = [];
  for (let value = 0; value < codes.length; value++)
    if (endsTask[value]) (levels[levelOf[value]] ??= []).push(value);
  // In the order in which they are written.
  const cells = new Int32Array(codes.length).fill(-1);
  let cellCount = columnCount;
  for (const level of levels) for (const value of level) cells[value] = cellCount++;
  return { levels, cells, sizes, cellCount };
}
