// Works out a layer's expressions for a sample. That is done here, so that the agents' kernels are the same without a view.
import { systemClock } from '../../../src/base/timing/clock.js';
import { PhaseTimer } from '../../../src/base/timing/phases.js';
import { counting } from '../../../src/base/collections.js';
import { roundingIn, type Precision } from '../../../src/kernel/precision.js';
import { Lowering } from '../../../src/numerical/compiler/lowering.js';
import type { AgentPlan } from '../../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE, blockCountOf } from '../../../src/numerical/engines/blocks.js';
import type { Partition } from '../../../src/numerical/engines/engine.js';
import { NUMERICAL_ENGINES } from '../../../src/numerical/engines/open.js';
import {
  constantValue,
  number,
  partsOf,
  replaceParts,
  variable,
  type Expression,
} from '../../../src/numerical/model/expression.js';
import { readsOf } from '../../../src/numerical/model/reads.js';
import type { Sample } from '../sampler.js';

/** So many replicas are worked on at once. */
const BLOCKS = 4;

const NOTHING = new Float64Array(0);

export class Formulas {
  /** The variables that they read. */
  readonly columns: Uint32Array;
  /** Those that are more than a variable. They are a step of replicas whose columns are the results, the `columns` and the id. */
  readonly #computed: readonly Expression[];
  readonly #readsId: boolean;
  #partition: Partition | undefined;

  constructor(
    private readonly expressions: readonly Expression[],
    private readonly precision: Precision,
  ) {
    this.columns = Uint32Array.from(new Set(expressions.flatMap(readsOf)));
    this.#computed = expressions.filter(({ kind }) => kind !== 'variable');
    this.#readsId = expressions.some((each) => partsOf(each).some(({ kind }) => kind === 'id'));
  }

  /** On one thread, it holds nothing that must be closed. */
  #open(): Promise<Partition> {
    const [{ columns }, { length }, round] = [this, this.#computed, roundingIn(this.precision)];
    // An id needs f64. A fraction is rounded as the run's are, so that it equals a variable that was set to it.
    function inColumn(part: Expression): Expression | undefined {
      if (part.kind === 'number' && !Number.isInteger(part.value)) return number(round(part.value));
      if (part.kind === 'variable') return variable(length + columns.indexOf(part.index));
      return part.kind === 'id' ? variable(length + columns.length) : undefined;
    }
    const [lowering, idle, columnCount] = [
      new Lowering('f64'),
      new Lowering('f64').finish(),
      length + columns.length + 1,
    ];
    lowering.assign(this.#computed.map((each, index) => ({ index, value: replaceParts(each, inColumn) })));
    const population = {
      ...{ count: BLOCKS * BLOCK_SIZE, variableCount: columnCount, columnCount },
      ...{ initialize: idle, step: lowering.finish(), observe: idle, trace: { replicas: [], columns: [] } },
    };
    const plan: AgentPlan = { precision: 'f64', givenCount: 0, populations: [population] };
    return NUMERICAL_ENGINES.cpu(
      { plan, ranges: [{ first: 0, end: BLOCKS }], threads: 1, agentsOnHost: 1 },
      new PhaseTimer(systemClock),
    );
  }

  async #compute({ ids, columns }: Sample, step: number): Promise<Float64Array[]> {
    const [partition, { length }] = [(this.#partition ??= await this.#open()), this.#computed];
    const [results, inputs] = [
      this.#computed.map(() => new Float64Array(ids.length)),
      this.#readsId ? [...columns, ids] : columns,
    ];
    const given = new Float64Array(inputs.length * BLOCKS * BLOCK_SIZE);
    for (let first = 0; first < ids.length; first += BLOCKS * BLOCK_SIZE) {
      const count = Math.min(BLOCKS * BLOCK_SIZE, ids.length - first);
      const range = { first: 0, end: blockCountOf(count) };
      const stride = range.end * BLOCK_SIZE;
      inputs.forEach((input, rank) => given.set(input.subarray(first, first + count), rank * stride));
      await partition.write(0, range, counting(length, length + inputs.length), given);
      await partition.run(
        [{ population: 0, task: 'step', firstStep: step, steps: 1, givenOffset: 0 }],
        NOTHING,
      );
      const values = await partition.read(0, range, length);
      results.forEach((result, rank) =>
        result.set(values.subarray(rank * stride, rank * stride + count), first),
      );
    }
    return results;
  }

  /** For each expression. The sample has the `columns`. */
  async valuesOf(sample: Sample, step: number): Promise<Float64Array[]> {
    const constants = this.#computed.map((each) => constantValue(each));
    const computed = constants.includes(undefined)
      ? await this.#compute(sample, step)
      : constants.map((value = NaN) => new Float64Array(sample.ids.length).fill(value));
    return this.expressions.map((each) =>
      each.kind === 'variable'
        ? sample.columns[this.columns.indexOf(each.index)]
        : computed[this.#computed.indexOf(each)],
    );
  }
}
