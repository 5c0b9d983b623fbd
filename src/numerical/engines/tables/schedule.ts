// A kernel as tables, for one that is too large to compile. The CPU and the GPU run the same ones.
//
// The levels run one after another, and the batches of a level side by side: each on a thread or a workgroup,
// with registers of its own. A batch is sorted into runs of one op whose instructions are independent, so an
// interpreter decides once for a run. Each cell has one writer, so there are no atomics, and sums keep their order.
import {
  ARITIES,
  CODES,
  isLiteral,
  MOST_OPERANDS,
  OPS,
  type Kernel,
  type Value,
} from '../../../kernel/kernel.js';
import type { Precision } from '../../../kernel/precision.js';
import { tasksOf, type Tasks } from './tasks.js';

export const BATCH_REGISTERS = 2048;

/** The codes that tables add to the IR's ops. In a table, `column` can load any cell. */
export const STORE = OPS.length;
export const OUTPUT = OPS.length + 1;

export interface Schedule {
  /** For each level its first batch, and then the number of batches. */
  readonly levels: readonly number[];
  /**
   * Pairs of words, which every index counts. First the batches: each has its first run and the end of its runs.
   * Then the runs: each has its code and its first instruction, and a last one marks the end. Then the
   * instructions. A literal holds its bits, another leaf its slot, a store or an output its slot and a register,
   * and any other its operands' registers, in 16 bits each. Its own register is its place in the batch.
   */
  readonly table: Uint32Array<ArrayBuffer>;
  readonly cellCount: number;
  /** The codes that occur in the table. */
  readonly codes: ReadonlySet<number>;
}

/** The instructions of one batch, in the order in which they were found. */
class Batch {
  length = 0;
  readonly codes = new Uint8Array(BATCH_REGISTERS);
  readonly slots = new Uint32Array(BATCH_REGISTERS);
  readonly operands = new Uint16Array(BATCH_REGISTERS * MOST_OPERANDS);
  readonly depths = new Uint16Array(BATCH_REGISTERS);

  add(code: number, slot: number, operands: readonly number[] = []): number {
    const index = this.length++;
    let depth = 0;
    for (let position = 0; position < MOST_OPERANDS; position++) {
      this.operands[index * MOST_OPERANDS + position] = operands[position] ?? index;
      if (position < operands.length) depth = Math.max(depth, this.depths[operands[position]] + 1);
    }
    this.codes[index] = code;
    this.slots[index] = slot;
    // All results leave in one last run.
    this.depths[index] = code >= STORE ? BATCH_REGISTERS - 1 : depth;
    return index;
  }
}

class Scheduler {
  readonly #kernel: Kernel;
  readonly #precision: Precision;
  readonly #tasks: Tasks;
  readonly #batch = new Batch();
  /** For a value that is loaded, the last batch that did so, from 1, and where. */
  readonly #loadedIn: Uint32Array;
  readonly #loadedAt: Uint16Array;
  readonly #levels = [0];
  readonly #batches = [0];
  readonly #runs: number[] = [];
  readonly #pieces: Uint32Array[] = [];
  #instructionCount = 0;

  constructor(kernel: Kernel, columnCount: number, precision: Precision) {
    this.#kernel = kernel;
    this.#precision = precision;
    this.#tasks = tasksOf(kernel, columnCount);
    this.#loadedIn = new Uint32Array(kernel.codes.length);
    this.#loadedAt = new Uint16Array(kernel.codes.length);
  }

  build(): Schedule {
    const { levels, cells, sizes, cellCount } = this.#tasks;
    const { storedColumns, storedValues, outputs } = this.#kernel;
    for (const level of levels) {
      for (const value of level) {
        this.#makeRoom(sizes[value] + 1);
        this.#batch.add(STORE, cells[value], [this.#compute(value)]);
      }
      this.#endLevel();
    }
    // The columns change last, when nothing reads them any more.
    const copy = (value: Value, code: number, slot: number): void => {
      this.#makeRoom(2);
      this.#batch.add(code, slot, [this.#batch.add(CODES.column, cells[value])]);
    };
    storedValues.forEach((value, rank) => copy(value, STORE, storedColumns[rank]));
    outputs.forEach(({ value }, output) => copy(value, OUTPUT, output));
    this.#endLevel();

    const codes = new Set(this.#runs.filter((_, at) => at % 2 === 0));
    return { levels: this.#levels, table: this.#pack(), cellCount, codes };
  }

  #pack(): Uint32Array<ArrayBuffer> {
    const [batches, runs] = [this.#batches, [...this.#runs, 0, this.#instructionCount]];
    const firstRun = batches.length - 1;
    const firstInstruction = firstRun + runs.length / 2;
    const table = new Uint32Array(2 * (firstInstruction + this.#instructionCount));
    for (let batch = 0; batch < firstRun; batch++)
      table.set([firstRun + batches[batch], firstRun + batches[batch + 1]], 2 * batch);
    let next = 2 * firstInstruction;
    for (const piece of this.#pieces) {
      table.set(piece, next);
      next += piece.length;
    }

    const [singles, doubles] = [new Float32Array(table.buffer), new Float64Array(table.buffer)];
    for (let at = 0; at < runs.length; at += 2) {
      table[2 * firstRun + at] = runs[at];
      table[2 * firstRun + at + 1] = firstInstruction + runs[at + 1];
      const op = OPS.at(runs[at]);
      if (!op || !isLiteral(op)) continue;
      for (let pair = firstInstruction + runs[at + 1]; pair < firstInstruction + runs[at + 3]; pair++) {
        const value = this.#kernel.constants[table[2 * pair]];
        // A truth has all its bits set, as a mask.
        if (op !== 'real') table.fill(op === 'truth' ? -value : value, 2 * pair, 2 * pair + 2);
        else if (this.#precision === 'f32') singles[2 * pair] = value;
        else doubles[pair] = value;
      }
    }
    return table;
  }

  /** Gives its place in the batch. A task's size bounds the recursion. */
  #compute(value: Value): number {
    const { codes, operands } = this.#kernel;
    const [code, first] = [codes[value], value * MOST_OPERANDS];
    if (ARITIES[code] === 0) return this.#load(value, code, operands[first]);
    const places: number[] = [];
    for (let position = 0; position < ARITIES[code]; position++) {
      const operand = operands[first + position];
      const cell = ARITIES[codes[operand]] > 0 ? this.#tasks.cells[operand] : -1;
      places.push(cell < 0 ? this.#compute(operand) : this.#load(operand, CODES.column, cell));
    }
    return this.#batch.add(code, 0, places);
  }

  #load(value: Value, code: number, slot: number): number {
    if (this.#loadedIn[value] !== this.#batches.length) {
      this.#loadedIn[value] = this.#batches.length;
      this.#loadedAt[value] = this.#batch.add(code, slot);
    }
    return this.#loadedAt[value];
  }

  #makeRoom(size: number): void {
    if (this.#batch.length + size > BATCH_REGISTERS) this.#endBatch();
  }

  #endLevel(): void {
    if (this.#batch.length === 0) return;
    this.#endBatch();
    this.#levels.push(this.#batches.length - 1);
  }

  #endBatch(): void {
    const { length, codes, slots, operands, depths } = this.#batch;
    const keys = new Uint32Array(length);
    for (let index = 0; index < length; index++)
      keys[index] = (depths[index] * 256 + codes[index]) * BATCH_REGISTERS + index;
    keys.sort();

    const registers = new Uint16Array(length);
    const words = new Uint32Array(2 * length);
    for (let register = 0, lastRun = -1; register < length; register++) {
      const index = keys[register] % BATCH_REGISTERS;
      const run = keys[register] - index;
      const code = codes[index];
      if (run !== lastRun) this.#runs.push(code, this.#instructionCount + register);
      lastRun = run;
      registers[index] = register;
      const at = index * MOST_OPERANDS;
      const firstPair = registers[operands[at]] | (registers[operands[at + 1]] << 16);
      const hasSlot = code >= STORE || ARITIES[code] === 0;
      words[2 * register] = hasSlot ? slots[index] : firstPair;
      words[2 * register + 1] = hasSlot
        ? firstPair & 0xffff
        : registers[operands[at + 2]] | (registers[operands[at + 3]] << 16);
    }
    this.#pieces.push(words);
    this.#instructionCount += length;
    this.#batches.push(this.#runs.length / 2);
    this.#batch.length = 0;
  }
}

export const scheduleOf = (kernel: Kernel, columnCount: number, precision: Precision): Schedule =>
  new Scheduler(kernel, columnCount, precision).build();
