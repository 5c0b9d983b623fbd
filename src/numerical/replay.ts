// Works out what one step did in the skin or in one replica, from the values that it began with.
// The run itself is left as it is, so that looking at it changes none of its bits.
import { Interpreter } from '../devices/interpreter.js';
import type { Value } from '../kernel/kernel.js';
import type { Precision } from '../kernel/precision.js';
import { Slots, upwardAggregate, type Upward } from './compiler/exchange.js';
import { Lowering } from './compiler/lowering.js';
import { number, type Expression } from './model/expression.js';
import type { Compartment } from './model/swarm.js';

export interface Moment {
  readonly step: number;
  readonly id: number;
  readonly columns: Float64Array;
  /** For a replica the skin's columns after its inputs, and for the skin the aggregates that they read. */
  readonly given: ArrayLike<number>;
}

export interface Replayed {
  /** What each input gave. */
  readonly assigned: readonly number[];
  readonly afterInputs: Float64Array;
  readonly programs: readonly { readonly isActive: boolean; readonly produced: number }[];
  /** Without the shares from across the skin. */
  readonly afterPrograms: Float64Array;
}

export class Replay {
  readonly #aggregates = new Slots<Upward>();
  readonly #run: (moment: Moment) => { outputs: number[]; columns: Float64Array };

  constructor(
    private readonly own: Pick<Compartment, 'inputs' | 'programs'>,
    private readonly precision: Precision,
    private readonly count = 1,
  ) {
    this.#run = this.#runnable((lowering) => {
      const assigned = own.inputs.map((input) => (lowering.assign([input]), lowering.column(input.index)));
      const outcomes = [...own.programs].flatMap(({ guard = number(1), production }) => [
        lowering.builder.convert(lowering.value(guard), 'truth'),
        lowering.value(production),
      ]);
      lowering.runPrograms(own.programs);
      return [...assigned, ...outcomes];
    });
  }

  #runnable(
    lower: (lowering: Lowering) => Value[],
  ): (moment: Moment) => { outputs: number[]; columns: Float64Array } {
    const lowering = new Lowering(this.precision, {
      count: this.count,
      skinVariable: (index) => index,
      // They are numbered by their first use, as the run's are.
      aggregate: (aggregate) => this.#aggregates.slotOf(upwardAggregate(aggregate, true)),
    });
    const kernel = lowering.finish(lower(lowering).map((value) => ({ value, reduction: 'sum' })));
    const interpreter = new Interpreter(kernel, this.precision, 1);
    return ({ step, id, columns: before, given }) => {
      const columns = before.slice();
      interpreter.run({ firstId: id, count: 1, columns }, step, given);
      return { outputs: kernel.outputs.map(({ value }) => interpreter.valueAt(value, 0)), columns };
    };
  }

  step(moment: Moment): Replayed {
    const [{ inputs, programs }, { outputs, columns }] = [this.own, this.#run(moment)];
    const afterInputs = moment.columns.slice();
    inputs.forEach(({ index }, rank) => (afterInputs[index] = outputs[rank]));
    return {
      assigned: outputs.slice(0, inputs.length),
      afterInputs,
      programs: Array.from({ length: programs.length }, (_, rank) => ({
        isActive: outputs[inputs.length + 2 * rank] === 1,
        produced: outputs[inputs.length + 2 * rank + 1],
      })),
      afterPrograms: columns,
    };
  }

  /** Of parts of its inputs or programs. */
  valuesOf(expressions: readonly Expression[], moment: Moment): number[] {
    return this.#runnable((lowering) => expressions.map((each) => lowering.value(each)))(moment).outputs;
  }
}

/** A step begins by putting its row of each series into the columns after the skin's variables. */
export function skinAtStart(
  { variables }: Compartment,
  before: Float64Array,
  after: Float64Array,
): Float64Array {
  const columns = after.slice();
  columns.set(before.subarray(0, variables.length));
  return columns;
}
