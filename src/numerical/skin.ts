// The skin's half of a step.
import { pieceRowsOf } from '../base/number-table.js';
import { doesNothing } from '../kernel/kernel.js';
import type { SkinPlan } from './compiler/plan.js';
import type { Series } from './model/swarm.js';
import { onOneLane, type LaneKernel } from './one-lane.js';

type Played = Pick<Series, 'firstColumn' | 'cycle' | 'table'>;

/** Gives a function that puts a step's row into the skin's columns. */
function playerOf({ firstColumn, cycle, table }: Played): (columns: Float64Array, step: number) => void {
  const [{ rowCount, columnCount }, pieceRows] = [table, pieceRowsOf(table)];
  let piece: { first: number; values: Float64Array } | undefined;
  return (columns, step) => {
    // Only a profile's samples go on past the last row.
    const row = Math.floor((step - 1) / cycle) % rowCount;
    const first = row - (row % pieceRows);
    if (piece?.first !== first)
      piece = { first, values: table.read(first, Math.min(pieceRows, rowCount - first)) };
    for (let column = 0; column < columnCount; column++)
      columns[firstColumn + column] = piece.values[(row - first) * columnCount + column];
  };
}

export class Skin {
  readonly variables: Float64Array;
  /** Nothing happens in it from step to step. */
  readonly isIdle: boolean;
  /** The steps in a row, up to the last, in which NaN has kept the stop condition false. */
  blockedSteps = 0;
  /** By population: the first mark of NaN that a replica has died with. */
  readonly lostMarks = new Map<number, number>();
  readonly #lostMarkSlots: readonly (readonly [population: number, slot: number])[];
  readonly #initialize: LaneKernel;
  readonly #begin: LaneKernel;
  readonly #end: LaneKernel;
  readonly #record: LaneKernel;
  readonly #carriedCount: number;
  /** What came up from the last step. */
  #lastUp: readonly number[];

  /** `initialUp` is what came up from step 0. */
  constructor(
    plan: Omit<SkinPlan, 'series'> & { readonly series: readonly Played[] },
    initialUp: readonly number[],
  ) {
    this.variables = new Float64Array(plan.columnCount);
    this.#lostMarkSlots = plan.lostMarkSlots.flatMap((slot, population) =>
      slot === undefined ? [] : [[population, slot] as const],
    );
    this.isIdle = doesNothing(plan.begin) && doesNothing(plan.end) && this.#lostMarkSlots.length === 0;
    const [players, begin] = [plan.series.map(playerOf), onOneLane(plan.begin, plan.precision)];
    this.#begin = (columns, step, given) => {
      for (const play of players) play(columns, step);
      return begin(columns, step, given);
    };
    this.#end = onOneLane(plan.end, plan.precision);
    this.#record = onOneLane(plan.record, plan.precision);
    this.#carriedCount = plan.carriedCount;
    this.#lastUp = initialUp;
    this.#initialize = onOneLane(plan.initialize, plan.precision);
    this.restart([]);
  }

  /** Step 0. In a batch, the run's settings go in the last columns. */
  restart(settings: ArrayLike<number>): void {
    this.variables.fill(0).set(settings, this.variables.length - settings.length);
    this.blockedSteps = 0;
    this.#initialize(this.variables, 0);
  }

  /** As src/numerical/compiler/nan-watch.ts sets it. */
  get mark(): number {
    return this.variables[this.variables.length - 1];
  }

  /** The aggregates that the next step's inputs will read. */
  get carried(): Float64Array {
    return Float64Array.from(this.#lastUp.slice(0, this.#carriedCount));
  }

  set carried(values: Float64Array) {
    this.#lastUp = [...values, ...this.#lastUp.slice(values.length)];
  }

  /**
   * What goes down for the next steps as [step][slot], from a rehearsal on a copy of the skin that ends early at `stop`.
   * The rehearsal has only stale values from the replicas: the compiler has shown that they do not matter.
   */
  lookAhead(firstStep: number, mostSteps: number): { steps: number; given: Float64Array } {
    if (this.isIdle) return { steps: mostSteps, given: new Float64Array(0) };
    const copy = this.variables.slice();
    const given: number[] = [];
    let steps = 0;
    for (;;) {
      const step = firstStep + steps++;
      for (const value of this.#begin(copy, step, this.#lastUp)) given.push(value);
      if (steps === mostSteps || this.#end(copy, step, this.#lastUp)[0])
        return { steps, given: new Float64Array(given) };
    }
  }

  /** The step itself, now that what came up from it is known. Gives whether `stop` holds. */
  step(step: number, up: readonly number[]): boolean {
    this.#begin(this.variables, step, this.#lastUp);
    this.#lastUp = up;
    for (const [population, slot] of this.#lostMarkSlots)
      if (up[slot] > 0 && !this.lostMarks.has(population)) this.lostMarks.set(population, up[slot]);
    const [stops, isBlocked] = this.#end(this.variables, step, up);
    this.blockedSteps = isBlocked ? this.blockedSteps + 1 : 0;
    return stops === 1;
  }

  record(step: number, observed: ArrayLike<number>): number[] {
    return this.#record(this.variables, step, observed);
  }
}
