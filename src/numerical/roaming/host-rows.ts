// Rows in the host's memory, as the `reference` and `cpu` backends hold them.
import { countBelow } from '../../base/ascending.js';
import { counting } from '../../base/collections.js';
import { Breather } from '../../base/timing/clock.js';
import { FLOAT_ARRAYS, type FloatArray, type Precision } from '../../kernel/precision.js';
import { mix } from '../../math/mix.js';
import { homeOf } from '../engines/cpu/vectors.js';
import type { Picked, RowTest } from './engine.js';
import { ID_BASE, rowColumnsOf } from './plan.js';

/** They lie as [vector][column][lane]. */
export interface Rows {
  readonly reals: FloatArray;
  readonly lanes: number;
  readonly columnCount: number;
  readonly length: number;
}

export const valueAt = ({ reals, lanes, columnCount }: Rows, row: number, column: number): number =>
  reals[homeOf(row, lanes, columnCount) + column * lanes];

export function idAt(rows: Rows, row: number): number {
  const { idHigh, idLow } = rowColumnsOf(rows);
  return valueAt(rows, row, idHigh) * ID_BASE + valueAt(rows, row, idLow);
}

export function copyRow(from: Rows, source: number, to: Rows, target: number): void {
  const { lanes, columnCount } = from;
  const [first, second] = [homeOf(source, lanes, columnCount), homeOf(target, lanes, columnCount)];
  const [sources, targets] = [from.reals, to.reals];
  for (let at = 0; at < columnCount * lanes; at += lanes) targets[second + at] = sources[first + at];
}

/** It runs over all rows before every step of a split run, so it has no inner loop: an axis that is missing repeats the last. */
function rowsOutside({ reals, lanes, columnCount, length }: Rows, { fate, outside }: RowTest): Uint32Array {
  const { columns, box } = outside ?? { columns: [0], box: [0, 0] };
  const axes = [0, 1, 2].map((axis) => Math.min(axis, columns.length - 1));
  const [x, y, z] = axes.map((axis) => columns[axis] * lanes);
  const faces = Float64Array.from(axes.flatMap((axis) => box.slice(2 * axis, 2 * axis + 2)));
  const [fateAt, rows] = [rowColumnsOf({ columnCount }).fate * lanes, new Uint32Array(length)];
  let count = 0;
  for (let row = 0; row < length; row++) {
    const home = homeOf(row, lanes, columnCount);
    const isInside =
      reals[home + x] >= faces[0] &&
      reals[home + x] < faces[1] &&
      reals[home + y] >= faces[2] &&
      reals[home + y] < faces[3] &&
      reals[home + z] >= faces[4] &&
      reals[home + z] < faces[5];
    if (!isInside && reals[home + fateAt] === fate) rows[count++] = row;
  }
  return rows.subarray(0, count);
}

/** What a `CrowdEngine` does between steps. */
export abstract class HostRows {
  readonly #breather = new Breather();

  constructor(protected readonly precision: Precision) {}

  protected abstract rowsOf(population: number, isPast?: boolean): Rows;

  /** The rows that are there stay. */
  protected abstract setLength(population: number, length: number): void;

  lengthOf(population: number): number {
    return this.rowsOf(population).length;
  }

  async append(population: number, columns: Uint32Array, values: FloatArray): Promise<void> {
    const first = this.lengthOf(population);
    const end = first + values.length / columns.length;
    this.setLength(population, end);
    await this.write(population, counting(first, end), columns, values);
  }

  duplicate(population: number, sources: Uint32Array): Promise<void> {
    const first = this.lengthOf(population);
    this.setLength(population, first + sources.length);
    const rows = this.rowsOf(population);
    sources.forEach((source, rank) => copyRow(rows, source, rows, first + rank));
    return Promise.resolve();
  }

  async write(
    population: number,
    rows: Uint32Array,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    const { reals, lanes, columnCount } = this.rowsOf(population);
    for (let rank = 0; rank < rows.length; rank++) {
      const home = homeOf(rows[rank], lanes, columnCount);
      for (let column = 0; column < columns.length; column++)
        reals[home + columns[column] * lanes] = values[column * rows.length + rank];
    }
    if (this.#breather.isDue) await this.#breather.breathe();
  }

  async read(
    population: number,
    rows: Uint32Array,
    columns: Uint32Array,
    isPast?: boolean,
  ): Promise<FloatArray> {
    const [{ reals, lanes, columnCount }, values] = [
      this.rowsOf(population, isPast),
      new FLOAT_ARRAYS[this.precision](columns.length * rows.length),
    ];
    for (let rank = 0; rank < rows.length; rank++) {
      const home = homeOf(rows[rank], lanes, columnCount);
      for (let column = 0; column < columns.length; column++)
        values[column * rows.length + rank] = reals[home + columns[column] * lanes];
    }
    if (this.#breather.isDue) await this.#breather.breathe();
    return values;
  }

  pick(population: number, test: RowTest, isPast?: boolean): Promise<Picked> {
    const all = this.rowsOf(population, isPast);
    const rows = rowsOutside(all, test);
    const ids = new Uint32Array(rows.length);
    const { hashBelow = 0 } = test;
    let count = 0;
    for (let rank = 0; rank < rows.length; rank++) {
      const id = idAt(all, rows[rank]);
      if (test.ids && mix(id) >= hashBelow && test.ids[countBelow(test.ids, id)] !== id) continue;
      rows[count] = rows[rank];
      ids[count++] = id;
    }
    return Promise.resolve({ rows: rows.subarray(0, count), ids: ids.subarray(0, count) });
  }

  finish(): Promise<void> {
    return Promise.resolve();
  }
}
