// An agent's part of one roaming population, and its replicas by id.
import { ascendingOrder, countBelow } from '../../base/ascending.js';
import { concatenated, counting, takenFrom } from '../../base/collections.js';
import { MAX_COUNT, PIECE_VALUES } from '../../base/limits.js';
import { FLOAT_ARRAYS, type FloatArray, type Precision } from '../../kernel/precision.js';
import type { PopulationPlan } from '../compiler/plan.js';
import { firstColumns, slicesOf } from '../engines/blocks.js';
import type { CrowdEngine, Picked, RowTest } from './engine.js';
import { FATES, ID_BASE, rowColumnsOf, type RoamingPlan } from './plan.js';

const GOLDEN_RATIO = 0.6180339887498949;

export class Crowd {
  /** Of its own living replicas. */
  count = 0;
  /** The same on all agents. */
  nextId = 0;
  /** Few of the living have lower ids. */
  baseId = 0;
  /** The id's two, and the fate. */
  readonly rowColumns: Uint32Array;
  /** The living in the order of their ids, now and in the past. */
  #directories: (Picked | undefined)[] = [];

  constructor(
    readonly engine: CrowdEngine,
    readonly population: number,
    readonly plan: PopulationPlan & { readonly roaming: RoamingPlan },
    readonly precision: Precision,
  ) {
    this.rowColumns = Uint32Array.from(Object.values(rowColumnsOf(plan)));
  }

  /** Rows have come, gone or changed their numbers. */
  forgetRows(): void {
    this.#directories = [];
  }

  /** The values of `rowColumns`. */
  rowValuesOf(ids: Uint32Array, fate: number): FloatArray {
    const [{ length }, values] = [ids, new FLOAT_ARRAYS[this.precision](3 * ids.length)];
    for (let rank = 0; rank < length; rank++) {
      values[rank] = Math.floor(ids[rank] / ID_BASE);
      values[length + rank] = ids[rank] % ID_BASE;
    }
    return values.fill(fate, 2 * length);
  }

  #piecesOf(first: number, end: number, columnCount: number): Iterable<{ first: number; end: number }> {
    return slicesOf({ first, end }, Math.ceil(PIECE_VALUES / columnCount));
  }

  async populate(first: number, end: number, expected: number, nextId: number): Promise<void> {
    if (first > end || end > nextId || nextId > this.plan.roaming.idCount)
      throw new Error('the population has no such ids');
    await this.engine.clear(this.population, Math.max(expected, end - first));
    [this.count, this.nextId] = [0, nextId];
    for (const piece of this.#piecesOf(first, end, this.rowColumns.length))
      await this.#append(this.rowColumns, this.rowValuesOf(counting(piece.first, piece.end), FATES.lives));
    this.forgetRows();
  }

  async #append(columns: Uint32Array, values: FloatArray): Promise<void> {
    await this.engine.append(this.population, columns, values);
    this.count += values.length / columns.length;
    this.forgetRows();
  }

  #check(columns: Uint32Array, valueCount = 0, idCount = 0): void {
    if (columns.some((column) => column >= this.rowColumns[0]) || valueCount !== columns.length * idCount)
      throw new Error('the values do not fit their replicas');
  }

  /** The other columns are 0. */
  async add(ids: Uint32Array, columns: Uint32Array, values: FloatArray): Promise<void> {
    this.#check(columns, values.length, ids.length);
    if (ids.some((id) => id >= this.nextId)) throw new Error('the population has no such ids');
    const all = new FLOAT_ARRAYS[this.precision](this.plan.columnCount * ids.length);
    columns.forEach((column, rank) =>
      all.set(values.subarray(rank * ids.length, (rank + 1) * ids.length), column * ids.length),
    );
    all.set(this.rowValuesOf(ids, FATES.lives), this.rowColumns[0] * ids.length);
    await this.#append(firstColumns(this.plan.columnCount), all);
  }

  /** Those of these rows that live. The values are [column][replica]. */
  async #living(
    rows: Uint32Array,
    columns: ArrayLike<number>,
  ): Promise<{ ids: Uint32Array; values: FloatArray }> {
    const [all, { length }] = [
      await this.engine.read(this.population, rows, concatenated(Uint32Array, [this.rowColumns, columns])),
      rows,
    ];
    const [ids, kept] = [new Uint32Array(length), new Uint32Array(length)];
    let count = 0;
    for (let rank = 0; rank < length; rank++) {
      if (all[2 * length + rank] !== FATES.lives) continue;
      ids[count] = all[rank] * ID_BASE + all[length + rank];
      kept[count++] = rank;
    }
    if (count === length) return { ids, values: all.subarray(3 * length) };
    const values = new FLOAT_ARRAYS[this.precision](columns.length * count);
    for (let column = 0; column < columns.length; column++)
      for (let rank = 0; rank < count; rank++)
        values[column * count + rank] = all[(3 + column) * length + kept[rank]];
    return { ids: ids.subarray(0, count), values };
  }

  /** All the living, in no order. */
  async *pieces(columns: Uint32Array): AsyncGenerator<{ ids: Uint32Array; values: FloatArray }> {
    this.#check(columns);
    for (const { first, end } of this.#piecesOf(
      0,
      this.engine.lengthOf(this.population),
      columns.length + 3,
    )) {
      yield this.#living(counting(first, end), columns);
    }
  }

  /** Up to so many replicas whose position is finite, from all over the rows. The positions are by axis. */
  async sample(most: number): Promise<{ ids: Uint32Array; positions: Float64Array[] }> {
    const [{ position }, length] = [this.plan.roaming, this.engine.lengthOf(this.population)];
    const count = Math.min(most, length);
    // Rows lie in the order of their cells, so even steps might all land in one column of those.
    const rows = new Uint32Array(count);
    for (let rank = 0; rank < count; rank++)
      rows[rank] = ((rank + ((rank * GOLDEN_RATIO) % 1)) * length) / count;
    const { ids, values } = await this.#living(rows, position);
    const positions = position.map((_, axis) =>
      Float64Array.from(values.subarray(axis * ids.length, (axis + 1) * ids.length)),
    );
    if (values.every(Number.isFinite)) return { ids, positions };
    const isFinite = (_: number, rank: number): boolean =>
      positions.every((axis) => Number.isFinite(axis[rank]));
    return { ids, positions: positions.map((axis) => axis.filter(isFinite)) };
  }

  async #directory(isPast = false): Promise<Picked> {
    const known = this.#directories[Number(isPast)];
    if (known) return known;
    const { rows, ids } = await this.engine.pick(this.population, { fate: FATES.lives }, isPast);
    const order = ascendingOrder(ids);
    return (this.#directories[Number(isPast)] = {
      rows: takenFrom(rows, order),
      ids: takenFrom(ids, order),
    });
  }

  async endOf(firstId: number, most: number, isPast: boolean): Promise<number> {
    const { ids } = await this.#directory(isPast);
    return ids.at(countBelow(ids, firstId) + most) ?? MAX_COUNT;
  }

  async read(
    firstId: number,
    endId: number,
    columns: Uint32Array,
    isPast: boolean,
  ): Promise<{ ids: Uint32Array; values: FloatArray }> {
    this.#check(columns);
    const { rows, ids } = await this.#directory(isPast);
    const [first, end] = [firstId, endId].map((id) => countBelow(ids, id));
    return {
      ids: ids.subarray(first, end),
      values: await this.engine.read(this.population, rows.subarray(first, end), columns, isPast),
    };
  }

  async write(ids: Uint32Array, columns: Uint32Array, values: FloatArray): Promise<void> {
    this.#check(columns, values.length, ids.length);
    const directory = await this.#directory();
    const rows = ids.map((id) => {
      const rank = countBelow(directory.ids, id);
      if (directory.ids[rank] !== id) throw new Error("the replicas to be written are not this agent's");
      return directory.rows[rank];
    });
    await this.engine.write(this.population, rows, columns, values);
  }

  /** The values are [column][replica]. */
  async gather(
    test: Pick<RowTest, 'ids' | 'hashBelow'>,
    columns: Uint32Array,
  ): Promise<{ ids: Uint32Array; values: FloatArray }> {
    this.#check(columns);
    const { rows, ids } = await this.engine.pick(this.population, { ...test, fate: FATES.lives });
    return { ids, values: await this.engine.read(this.population, rows, columns) };
  }

  /** [traced replica][traced column], with a last column that is 1 for those that are here. */
  async trace(): Promise<Float64Array> {
    const { replicas, columns } = this.plan.trace;
    const traced = new Float64Array(replicas.length * (columns.length + 1));
    if (replicas.length === 0) return traced;
    const { ids, values } = await this.gather({ ids: Uint32Array.from(replicas) }, Uint32Array.from(columns));
    ids.forEach((id, rank) =>
      traced.set(
        [...columns.map((_, column) => values[column * ids.length + rank]), 1],
        countBelow(replicas, id) * (columns.length + 1),
      ),
    );
    return traced;
  }

  async copyFrom(other: Crowd): Promise<void> {
    const columns = firstColumns(this.rowColumns[0]);
    await this.populate(0, 0, other.count, other.nextId);
    for await (const { ids, values } of other.pieces(columns)) await this.add(ids, columns, values);
  }
}
