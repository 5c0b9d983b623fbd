// Works out a layer's expressions for a sample. That is done here, so that the agents' kernels are the same without a view.
import { Interpreter } from '../../../src/devices/interpreter.js';
import type { Kernel } from '../../../src/kernel/kernel.js';
import type { Precision } from '../../../src/kernel/precision.js';
import { Lowering } from '../../../src/numerical/compiler/lowering.js';
import { replaceParts, variable, type Expression } from '../../../src/numerical/model/expression.js';
import { readsOf } from '../../../src/numerical/model/reads.js';
import type { Sample } from '../sampler.js';

const LANES = 256;

export class Formulas {
  /** The variables that they read. */
  readonly columns: Uint32Array;
  /** Those that are more than a variable. */
  readonly #computed: readonly Expression[];
  readonly #kernel: Kernel;
  readonly #interpreter: Interpreter;

  /** All ids lie below `idCount`. */
  constructor(
    private readonly expressions: readonly Expression[],
    idCount: number,
    precision: Precision,
  ) {
    const columns = (this.columns = Uint32Array.from(new Set(expressions.flatMap(readsOf))));
    const lowering = new Lowering(precision, { count: idCount });
    const lowered = (expression: Expression): number =>
      lowering.builder.convert(
        lowering.value(
          replaceParts(expression, (part) =>
            part.kind === 'variable' ? variable(columns.indexOf(part.index)) : undefined,
          ),
        ),
        'real',
      );
    this.#computed = expressions.filter(({ kind }) => kind !== 'variable');
    this.#kernel = lowering.finish(
      this.#computed.map((each) => ({ value: lowered(each), reduction: 'sum' })),
    );
    this.#interpreter = new Interpreter(this.#kernel, precision, LANES);
  }

  /** For each expression. The sample has the `columns`. */
  valuesOf({ ids, columns }: Sample, step: number): Float64Array[] {
    const computed = this.#computed.map(() => new Float64Array(ids.length));
    const lanes = new Float64Array(columns.length * LANES);
    for (let first = 0; first < ids.length && computed.length > 0; first += LANES) {
      const count = Math.min(LANES, ids.length - first);
      columns.forEach((column, rank) => lanes.set(column.subarray(first, first + count), rank * count));
      this.#interpreter.run({ firstId: 0, ids: ids.subarray(first), count, columns: lanes }, step);
      this.#kernel.outputs.forEach(({ value }, rank) => {
        for (let lane = 0; lane < count; lane++)
          computed[rank][first + lane] = this.#interpreter.valueAt(value, lane);
      });
    }
    return this.expressions.map((each) =>
      each.kind === 'variable'
        ? columns[this.columns.indexOf(each.index)]
        : computed[this.#computed.indexOf(each)],
    );
  }
}
