// A population's replicas as bodies on the host, whether they roam or are the sites of a grid.
import { counting } from '../../base/collections.js';
import { Breather } from '../../base/timing/clock.js';
import { Interpreter } from '../../devices/interpreter.js';
import { instructionsOf, NOWHERE, type Kernel } from '../../kernel/kernel.js';
import { FLOAT_ARRAYS, type FloatArray } from '../../kernel/precision.js';
import { BLOCK_SIZE, blockCountOf, replicasIn, slicesOf } from '../engines/blocks.js';
import type { PartitionSetup } from '../engines/engine.js';
import type { SensingEngine } from '../neighbours/engine.js';
import type { Moment } from '../roaming/engine.js';
import { FATES, ID_BASE, rowColumnsOf } from '../roaming/plan.js';
import type { Holder } from './engine.js';
import { BODY_WIDTH, type Bodies } from './tree.js';

const PIECE_ROWS = 2 ** 16;

export class EngineHolder implements Holder {
  readonly #interpreter: Interpreter;
  /** Those that the kernel reads, and then a roaming replica's id and fate. */
  readonly #columns: Uint32Array;
  readonly #breather = new Breather();

  /** `kernel` makes a body of a replica. */
  constructor(
    private readonly engine: SensingEngine,
    private readonly setup: PartitionSetup,
    private readonly population: number,
    private readonly kernel: Kernel,
  ) {
    const own = setup.plan.populations[population];
    this.#interpreter = new Interpreter(kernel, setup.plan.precision, BLOCK_SIZE);
    this.#columns = Uint32Array.of(
      ...instructionsOf(kernel).flatMap(({ op, slot }) => (op === 'column' ? slot : [])),
      ...(own.roaming ? Object.values(rowColumnsOf(own)) : []),
    );
  }

  get #crowds(): SensingEngine['crowds'] {
    return this.setup.plan.populations[this.population].roaming && this.engine.crowds;
  }

  get #firstId(): number {
    return this.setup.ranges[this.population].first * BLOCK_SIZE;
  }

  /** Fills in the ids, and gives [column][row]. */
  async #read(first: number, ids: Uint32Array): Promise<FloatArray> {
    const [crowds, columns, { length }] = [this.#crowds, this.#columns, ids];
    if (!crowds) {
      ids.set(counting(this.#firstId + first, this.#firstId + first + length));
      return columns.length > 0 ? this.engine.gather(this.population, ids, columns) : new Float64Array(0);
    }
    const values = await crowds.read(this.population, counting(first, first + length), columns);
    for (let row = 0, at = (columns.length - 3) * length; row < length; row++, at++)
      ids[row] =
        values[at + 2 * length] === FATES.lives ? values[at] * ID_BASE + values[at + length] : NOWHERE;
    return values;
  }

  async bodies({ step, given }: Moment): Promise<Bodies> {
    const [{ plan, ranges }, interpreter, columns] = [this.setup, this.#interpreter, this.#columns];
    const { count, columnCount } = plan.populations[this.population];
    const [length, Reals] = [
      this.#crowds?.lengthOf(this.population) ?? replicasIn(ranges[this.population], count),
      FLOAT_ARRAYS[plan.precision],
    ];
    const [values, ids, block] = [
      new Reals(BODY_WIDTH * length),
      new Uint32Array(length),
      new Reals(columnCount * Math.min(length, BLOCK_SIZE)),
    ];
    for (const { first, end } of slicesOf({ first: 0, end: length }, PIECE_ROWS)) {
      const read = await this.#read(first, ids.subarray(first, end));
      for (let from = first; from < end; from += BLOCK_SIZE) {
        const lanes = Math.min(BLOCK_SIZE, end - from);
        columns.forEach((column, rank) => {
          const at = rank * (end - first) + from - first;
          block.set(read.subarray(at, at + lanes), column * lanes);
        });
        interpreter.run({ firstId: 0, ids: ids.subarray(from), count: lanes, columns: block }, step, given);
        this.#takeOutputs({ values, ids }, from, lanes);
      }
      if (this.#breather.isDue) await this.#breather.breathe();
    }
    return { values, ids };
  }

  #takeOutputs({ values, ids }: Bodies, first: number, lanes: number): void {
    for (let field = 0; field < BODY_WIDTH; field++) {
      const { value } = this.kernel.outputs[field];
      for (let lane = 0; lane < lanes; lane++) {
        const number = (values[BODY_WIDTH * (first + lane) + field] = this.#interpreter.valueAt(value, lane));
        if (field < 3 && !Number.isFinite(number)) ids[first + lane] = NOWHERE;
      }
    }
  }

  async write(firstColumn: number, pulls: FloatArray): Promise<void> {
    const [{ population, engine }, columns] = [this, counting(firstColumn, firstColumn + BODY_WIDTH)];
    for (const { first, end } of slicesOf({ first: 0, end: pulls.length / BODY_WIDTH }, PIECE_ROWS)) {
      const values = new FLOAT_ARRAYS[this.setup.plan.precision](BODY_WIDTH * (end - first));
      for (let field = 0, at = 0; field < BODY_WIDTH; field++)
        for (let row = first; row < end; row++) values[at++] = pulls[BODY_WIDTH * row + field];
      const blocks = { first: blockCountOf(this.#firstId + first), end: blockCountOf(this.#firstId + end) };
      await (this.#crowds?.write(population, counting(first, end), columns, values) ??
        engine.write(population, blocks, columns, values));
    }
  }
}
