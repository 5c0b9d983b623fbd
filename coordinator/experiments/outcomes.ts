// What the runs of a sweep or of a generation gave. A run's number is its setting's rank times the seeds, plus its seed's.
import { isCounting } from '../../src/base/collections.js';

/** A run's ending is held as its rank here. Checkpoints hold those ranks. */
export const ENDINGS = ['open', 'steps', 'stop', 'halted', 'failed'] as const;

export const FAILED = ENDINGS.indexOf('failed');

/** Some runs that have ended. */
export interface Finished {
  readonly runs: Uint32Array;
  readonly steps: Uint32Array;
  readonly endings: Uint32Array;
  readonly names: readonly string[];
  /** [run][name] */
  readonly values: Float64Array;
  /** Of those that failed, in their order. */
  readonly causes: readonly string[];
}

export function failedRuns(runs: Uint32Array, cause: string, steps = 0): Finished {
  return {
    runs,
    steps: runs.map(() => steps),
    endings: runs.map(() => FAILED),
    names: [],
    values: new Float64Array(0),
    causes: Array.from(runs, () => cause),
  };
}

export class Outcomes {
  steps: Uint32Array;
  endings: Uint32Array;
  /** By name, in the order in which they first came. A run that lacks a name has 0. */
  readonly columns = new Map<string, Float64Array>();
  finishedCount = 0;
  readonly #causes = new Map<number, string>();

  constructor(
    readonly settingCount: number,
    readonly seedCount: number,
    names: readonly string[] = [],
  ) {
    [this.steps, this.endings] = [new Uint32Array(this.count), new Uint32Array(this.count)];
    for (const name of names) this.#columnOf(name);
  }

  get count(): number {
    return this.settingCount * this.seedCount;
  }

  #columnOf(name: string): Float64Array {
    const column = this.columns.get(name) ?? new Float64Array(this.count);
    this.columns.set(name, column);
    return column;
  }

  /** None of them may have been added before. */
  add({ runs, steps, endings, names, values, causes }: Finished): void {
    const columns = names.map((name) => this.#columnOf(name));
    this.finishedCount += runs.length;
    // A search on a GPU brings a whole generation every few milliseconds, which is too often to copy it.
    if (runs.length === this.count && columns.length === 1 && causes.length === 0 && isCounting(runs)) {
      [this.steps, this.endings] = [steps, endings];
      return void this.columns.set(names[0], values);
    }
    let cause = 0;
    runs.forEach((run, rank) => {
      [this.steps[run], this.endings[run]] = [steps[rank], endings[rank]];
      if (endings[rank] === FAILED) this.#causes.set(run, causes[cause++]);
      columns.forEach((column, name) => (column[run] = values[rank * columns.length + name]));
    });
  }

  valuesOf(run: number): number[] {
    return Array.from(this.columns.values(), (column) => (this.endings[run] === FAILED ? NaN : column[run]));
  }

  /** Why it counts as failed, if it does. */
  causeOf(run: number): string | undefined {
    if (this.endings[run] === FAILED) return this.#causes.get(run);
    for (const [name, column] of this.columns) if (Number.isNaN(column[run])) return `${name} is NaN`;
    return undefined;
  }

  /** Of the runs that have ended, by whether they failed. */
  runsOf(setting: number): Record<'good' | 'failed', number[]> {
    const runs = { good: new Array<number>(), failed: new Array<number>() };
    for (let run = setting * this.seedCount; run < (setting + 1) * this.seedCount; run++)
      if (this.endings[run] > 0) runs[this.causeOf(run) === undefined ? 'good' : 'failed'].push(run);
    return runs;
  }
}
