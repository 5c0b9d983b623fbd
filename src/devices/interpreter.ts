// The plain interpreter of the IR, against which every other backend is checked.
import { isLeaf, MOST_OPERANDS, OPS, type Kernel, type Leaf, type Value } from '../kernel/kernel.js';
import { OPERATORS } from '../kernel/operators.js';
import type { FloatArray, Precision } from '../kernel/precision.js';

/** Instances of a kernel with consecutive ids, side by side. */
export interface Lanes {
  readonly firstId: number;
  readonly count: number;
  /** [column][lane] */
  readonly columns: FloatArray;
}

export class Interpreter {
  readonly #kernel: Kernel;
  readonly #isSingle: boolean;
  readonly #width: number;
  /** [value][lane] */
  readonly #values: Float64Array;

  constructor(kernel: Kernel, precision: Precision, mostLanes: number) {
    this.#kernel = kernel;
    this.#isSingle = precision === 'f32';
    this.#width = mostLanes;
    this.#values = new Float64Array(kernel.codes.length * mostLanes);
  }

  /** Runs one step. `given` starts at `givenOffset`. */
  run(lanes: Lanes, step: number, given: ArrayLike<number> = [], givenOffset = 0): void {
    const { codes, operands, storedColumns, storedValues } = this.#kernel;
    const values = this.#values;
    const width = this.#width;

    for (let value = 0; value < codes.length; value++) {
      const op = OPS[codes[value]];
      const first = value * MOST_OPERANDS;
      const at = value * width;
      if (isLeaf(op)) {
        const slot = operands[first];
        const givenValue = op === 'given' ? given[givenOffset + slot] : 0;
        for (let lane = 0; lane < lanes.count; lane++)
          values[at + lane] = this.#leaf(op, slot, lanes, lane, step, givenValue);
        continue;
      }
      const { evaluate, result } = OPERATORS[op];
      const rounds = this.#isSingle && result === 'real';
      const a = operands[first] * width;
      const b = operands[first + 1] * width;
      const c = operands[first + 2] * width;
      const d = operands[first + 3] * width;
      for (let lane = 0; lane < lanes.count; lane++) {
        const exact = evaluate(values[a + lane], values[b + lane], values[c + lane], values[d + lane]);
        values[at + lane] = rounds ? Math.fround(exact) : exact;
      }
    }

    for (let store = 0; store < storedColumns.length; store++) {
      for (let lane = 0; lane < lanes.count; lane++)
        lanes.columns[storedColumns[store] * lanes.count + lane] = this.valueAt(storedValues[store], lane);
    }
  }

  /** Reads what the last run computed. */
  valueAt(value: Value, lane: number): number {
    return this.#values[value * this.#width + lane];
  }

  #leaf(op: Leaf, slot: number, lanes: Lanes, lane: number, step: number, given: number): number {
    switch (op) {
      case 'real':
      case 'truth':
      case 'whole':
        return this.#kernel.constants[slot];
      case 'column':
        return lanes.columns[slot * lanes.count + lane];
      case 'given':
        return this.#isSingle ? Math.fround(given) : given;
      case 'id':
        return lanes.firstId + lane;
      case 'step':
        return step;
    }
  }
}
