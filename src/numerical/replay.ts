// Works out what one step did in the skin or in one replica, from the values that it began with.
// The run itself is left as it is, so that looking at it changes none of its bits.
import { concatenated } from '../base/collections.js';
import type { Senses } from '../devices/interpreter.js';
import type { Value } from '../kernel/kernel.js';
import type { Precision } from '../kernel/precision.js';
import { partOfCount, Slots, upwardAggregate, type Downward, type Upward } from './compiler/exchange.js';
import { Lowering, type Surroundings } from './compiler/lowering.js';
import { number, partsOf, variable, type Expression } from './model/expression.js';
import type { Assignment, Compartment } from './model/swarm.js';
import type { Target } from './model/written-program.js';
import { onOneLane, type LaneKernel } from './one-lane.js';

export interface Moment {
  readonly step: number;
  readonly id: number;
  readonly columns: Float64Array;
  /** For a replica the skin's columns after its inputs, and for the skin the aggregates that they read. */
  readonly given: ArrayLike<number>;
  /** For a replica: by population, the living before the step. */
  readonly counts?: readonly number[];
}

export interface Replayed {
  /** What each input gave. */
  readonly assigned: readonly number[];
  /** What the inputs sensed of neighbours and of forces. */
  readonly sensed: readonly { readonly part: Expression; readonly value: number }[];
  readonly afterInputs: Float64Array;
  readonly programs: readonly { readonly isActive: boolean; readonly produced: number }[];
  /** What its programs sent across the skin, in their order. */
  readonly sent: readonly { readonly target: Target; readonly amount: number }[];
  /** Without the shares from across the skin. */
  readonly afterPrograms: Float64Array;
}

/** Of a replica, which may sense. */
export interface ReplaySenses {
  readonly members: Surroundings['members'];
  readonly senses: Senses;
}

export class Replay {
  readonly #aggregates = new Slots<Upward>();
  readonly #downward = new Slots<Extract<Downward, { kind: 'variable' | 'living' }>>();
  readonly #run: LaneKernel;
  readonly #sensedParts: Expression[] = [];
  #targets: readonly Target[] = [];

  constructor(
    private readonly own: Pick<Compartment, 'inputs' | 'programs'>,
    private readonly precision: Precision,
    private readonly count = 1,
    private readonly sensed?: ReplaySenses,
  ) {
    this.#run = this.#runnable((lowering) => {
      const sensedValues: Value[] = [];
      const assigned = own.inputs.map((input) => {
        for (const part of partsOf(input.value).filter(({ kind }) => kind === 'sensed' || kind === 'force')) {
          this.#sensedParts.push(part);
          sensedValues.push(lowering.value(part));
        }
        lowering.assign([input]);
        return lowering.column(input.index);
      });
      const outcomes = [...own.programs].flatMap(({ guard = number(1), production }) => [
        lowering.builder.convert(lowering.value(guard), 'truth'),
        lowering.value(production),
      ]);
      const shares = lowering.runPrograms(own.programs);
      this.#targets = shares.map(({ target }) => target);
      return [...assigned, ...outcomes, ...sensedValues, ...shares.map((share) => lowering.total([share]))];
    });
  }

  #runnable(lower: (lowering: Lowering) => Value[]): LaneKernel {
    const lowering = new Lowering(this.precision, {
      count: this.count,
      members: this.sensed?.members,
      skinVariable: (index) => this.#downward.slotOf({ kind: 'variable', index }),
      living:
        this.sensed && ((population, part) => this.#downward.slotOf({ kind: 'living', population, part })),
      // They are numbered by their first use, as the run's are.
      aggregate: (aggregate) => this.#aggregates.slotOf(upwardAggregate(aggregate, true)),
    });
    const kernel = lowering.finish(lower(lowering).map((value) => ({ value, reduction: 'sum' })));
    return onOneLane(kernel, this.precision, this.sensed?.senses);
  }

  #givenAt({ given, counts = [] }: Moment): ArrayLike<number> {
    const { items } = this.#downward;
    if (items.length === 0) return given;
    return items.map((item) =>
      item.kind === 'variable' ? given[item.index] : partOfCount(counts[item.population], item.part),
    );
  }

  step(moment: Moment): Replayed {
    const [{ inputs, programs }, { step, id, columns: before }] = [this.own, moment];
    const [columns, afterInputs] = [before.slice(), before.slice()];
    const outputs = this.#run(columns, step, this.#givenAt(moment), id);
    inputs.forEach(({ index }, rank) => (afterInputs[index] = outputs[rank]));
    return {
      assigned: outputs.slice(0, inputs.length),
      sensed: this.#sensedParts.map((part, rank) => ({
        part,
        value: outputs[inputs.length + 2 * programs.length + rank],
      })),
      afterInputs,
      programs: Array.from({ length: programs.length }, (_, rank) => ({
        isActive: outputs[inputs.length + 2 * rank] === 1,
        produced: outputs[inputs.length + 2 * rank + 1],
      })),
      sent: this.#targets.map((target, rank, { length }) => ({
        target,
        amount: outputs[outputs.length - length + rank],
      })),
      afterPrograms: columns,
    };
  }

  /** Of parts of its inputs or programs, after so many of the inputs. */
  valuesOf(expressions: readonly Expression[], moment: Moment, inputCount: number): number[] {
    const run = this.#runnable((lowering) => {
      lowering.assign(this.own.inputs.slice(0, inputCount));
      return expressions.map((each) => lowering.value(each));
    });
    return run(moment.columns.slice(), moment.step, this.#givenAt(moment), moment.id);
  }
}

/**
 * Deaths and births read a replica as the programs left it, and through `old` as the step began. They are replayed as
 * inputs that follow these, on the columns of `beforeAndAfter`.
 */
export const catchingUp = ({ variables }: Compartment, columnCount: number): Assignment[] =>
  variables.map((_, index) => ({ index, value: variable(columnCount + index) }));

export const beforeAndAfter = (before: Float64Array, after: Float64Array): Float64Array =>
  concatenated(Float64Array, [before, after]);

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
