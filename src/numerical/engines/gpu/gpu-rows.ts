// The rows of roaming populations on a GPU: their buffers, and what the host reads and writes of them between steps.
import { concatenated } from '../../../base/collections.js';
import { CapacityError } from '../../../base/errors.js';
import { checkHostMemory } from '../../../base/host/host.js';
import { sum } from '../../../base/sum.js';
import { formatBytes } from '../../../base/words.js';
import type { Device, DeviceBuffer, DeviceKernel } from '../../../devices/gpu/device.js';
import { checkBufferSize } from '../../../devices/gpu/limits.js';
import { FLOAT_ARRAYS, realBytesOf, type FloatArray } from '../../../kernel/precision.js';
import { grownCapacity, type Picked, type RowTest } from '../../roaming/engine.js';
import { FATES, ID_BASE, rowColumnsOf } from '../../roaming/plan.js';
import { slicesOf } from '../blocks.js';
import type { PartitionSetup } from '../engine.js';
import type { CrowdKernels } from './crowd-kernels.js';
import type { CrowdQueue } from './crowd-queue.js';
import { QUAD_BYTES, THREADS, WORD_BYTES } from './view-layout.js';

/** So many rows are tested in one trip, which bounds its results. */
const MOST_TESTED = 2 ** 22;
const FEW_PICKED = 1024;

/** A column begins with a line of the cache. */
const ALIGNED_ROWS = 32;

export interface Held {
  /** Both are [column][row]. A step goes from one to the other, and they then change places. */
  buffers: [rows: DeviceBuffer, past: DeviceBuffer] | undefined;
  capacity: number;
  length: number;
  pastLength: number;
}

export abstract class GpuRows {
  /** By population. */
  protected readonly held: readonly Held[];
  readonly #allocated = new Set<DeviceBuffer>();
  /** By population and fate: how many rows the last such test picked in one trip. */
  readonly #lastPicked = new Map<string, number>();

  constructor(
    protected readonly gpu: Device,
    protected readonly setup: PartitionSetup,
    protected readonly queue: CrowdQueue,
    protected readonly kernels: CrowdKernels,
  ) {
    this.held = setup.plan.populations.map(() => ({
      buffers: undefined,
      capacity: 0,
      length: 0,
      pastLength: 0,
    }));
  }

  abstract finish(): Promise<void>;

  /** Returns once the length is that of the rows that the last sort kept, and so can be added to. */
  protected abstract settleLength(population: number): Promise<void>;

  protected async allocate(bytes: number): Promise<DeviceBuffer> {
    const total = sum(Array.from(this.#allocated, ({ size }) => size)) + bytes;
    checkBufferSize(this.gpu, bytes, 'its roaming replicas need a buffer of');
    // A software driver takes its buffers from the host, which promises more memory than it has.
    if (this.gpu.isSoftware) checkHostMemory(this.setup, total);
    const buffer = await this.gpu.allocate(Math.max(QUAD_BYTES, bytes)).catch((error: unknown) => {
      throw error instanceof CapacityError
        ? new CapacityError(`its roaming replicas need ${formatBytes(total)}, and ${error.message}`)
        : error;
    });
    this.#allocated.add(buffer);
    return buffer;
  }

  /** No dispatch that uses it may be waiting. */
  protected free(buffer: DeviceBuffer): void {
    this.#allocated.delete(buffer);
    this.gpu.free(buffer);
  }

  lengthOf(population: number): number {
    return this.held[population].length;
  }

  async #reserve(population: number, wanted: number): Promise<void> {
    const [held, { precision, populations }] = [this.held[population], this.setup.plan];
    if (held.buffers && wanted <= held.capacity) return;
    const [capacity, { columnCount }] = [
      ALIGNED_ROWS * Math.max(1, Math.ceil(wanted / ALIGNED_ROWS)),
      populations[population],
    ];
    const grown = async (side: number, length: number): Promise<DeviceBuffer> => {
      const [old, rows] = [
        held.buffers?.[side],
        await this.allocate(capacity * columnCount * realBytesOf(precision)),
      ];
      if (!old) return rows;
      this.queue.addOver(length, THREADS, {
        kernel: this.kernels.regrow,
        buffers: { old_rows: old, rows },
        launch: [length, held.capacity, capacity, columnCount],
      });
      await this.finish();
      this.free(old);
      return rows;
    };
    held.buffers = [await grown(0, held.length), await grown(1, held.pastLength)];
    held.capacity = capacity;
  }

  async clear(population: number, expected: number): Promise<void> {
    await this.finish();
    Object.assign(this.held[population], { length: 0, pastLength: 0 });
    await this.#reserve(population, expected);
  }

  /** Gives the first of the new rows. */
  protected async lengthen(population: number, count: number): Promise<number> {
    const held = this.held[population];
    await this.settleLength(population);
    if (held.length + count > held.capacity)
      await this.#reserve(population, grownCapacity(held.length + count));
    return (held.length += count) - count;
  }

  protected rowsOf(population: number, isPast?: boolean): DeviceBuffer {
    const rows = this.held[population].buffers?.[isPast ? 1 : 0];
    if (!rows) throw new Error('a population has not been given its replicas');
    return rows;
  }

  /** They are [column][row], and hold until the next step. Nothing may be waiting for the device. */
  placeOf(population: number): { rows: DeviceBuffer; length: number; stride: number } {
    const { length, capacity } = this.held[population];
    return { rows: this.rowsOf(population), length, stride: capacity };
  }

  /** `rows` lists them, or says how many new ones follow on from `first`. */
  #move(
    kernel: DeviceKernel,
    population: number,
    rows: Uint32Array | number,
    columns: Uint32Array | number,
    { first = 0, values = 0, isPast = false },
  ): void {
    const { queue } = this;
    const isListed = typeof rows !== 'number';
    const count = isListed ? rows.length : rows;
    const [columnCount, columnsAt] =
      typeof columns === 'number' ? [columns, 0] : [columns.length, queue.give(columns)];
    const launch = [
      count,
      this.held[population].capacity,
      columnCount,
      columnsAt,
      isListed ? queue.give(rows) : 0,
      Number(isListed),
      first,
      values,
    ];
    queue.addOver(count, THREADS, { kernel, buffers: { rows: this.rowsOf(population, isPast) }, launch });
  }

  #give(values: ArrayLike<number>): number {
    return this.queue.give(new FLOAT_ARRAYS[this.setup.plan.precision](values));
  }

  async append(population: number, columns: Uint32Array, values: FloatArray): Promise<void> {
    const count = values.length / columns.length;
    if (count === 0) return;
    const first = await this.lengthen(population, count);
    this.#move(this.kernels.rows.put_values, population, count, columns, {
      first,
      values: this.#give(values),
    });
    if (this.queue.isFull) await this.finish();
  }

  async duplicate(population: number, rows: Uint32Array): Promise<void> {
    const first = await this.lengthen(population, rows.length);
    this.#move(
      this.kernels.rows.duplicate,
      population,
      rows,
      this.setup.plan.populations[population].columnCount,
      { first },
    );
  }

  async write(
    population: number,
    rows: Uint32Array,
    columns: Uint32Array,
    values: FloatArray,
  ): Promise<void> {
    this.#move(this.kernels.rows.put_values, population, rows, columns, { values: this.#give(values) });
    if (this.queue.isFull) await this.finish();
  }

  async read(
    population: number,
    rows: Uint32Array,
    columns: Uint32Array,
    isPast?: boolean,
  ): Promise<FloatArray> {
    const all = new FLOAT_ARRAYS[this.setup.plan.precision](rows.length * columns.length);
    if (all.length === 0) return all;
    checkBufferSize(this.gpu, all.byteLength, 'the replicas that are read at once take');
    const values = this.queue.take(all.byteLength / WORD_BYTES, (words) =>
      new Uint32Array(all.buffer).set(words),
    );
    this.#move(this.kernels.rows.get_values, population, rows, columns, { values, isPast });
    await this.finish();
    return all;
  }

  /** Gives [row, id] for each. Where more pass than there is room for, it tries again. */
  async #pickAmong(
    population: number,
    { first, end }: { first: number; end: number },
    test: RowTest,
    most: number,
    isPast?: boolean,
  ): Promise<Uint32Array> {
    const [{ queue }, { fate, outside, ids = new Uint32Array(0), hashBelow = 0 }] = [this, test];
    let [count, pairs] = [0, new Uint32Array(0)];
    const result = queue.take(
      1 + 2 * most,
      (words) => ([count, pairs] = [words[0], words.slice(1, 1 + 2 * words[0])]),
    );
    const launch = [
      ...[
        end,
        this.held[population].capacity,
        rowColumnsOf(this.setup.plan.populations[population]).idHigh,
        ID_BASE,
        fate,
      ],
      ...[
        queue.give(Uint32Array.from(outside?.columns ?? [])),
        this.#give(outside?.box ?? []),
        outside?.columns.length ?? 0,
      ],
      ...[queue.give(ids), ids.length, hashBelow, Number(!!test.ids && hashBelow < 2 ** 32), result, most],
    ];
    queue.addOver(
      end,
      THREADS,
      { kernel: this.kernels.pick, buffers: { rows: this.rowsOf(population, isPast) }, launch },
      first,
    );
    await this.finish();
    return count <= most ? pairs : this.#pickAmong(population, { first, end }, test, count, isPast);
  }

  async pick(population: number, test: RowTest, isPast?: boolean): Promise<Picked> {
    const [{ length, pastLength }, key, parts] = [
      this.held[population],
      `${population} ${test.fate}`,
      new Array<Uint32Array>(),
    ];
    const isOfAll = test.fate === FATES.lives && !test.outside && !test.ids;
    const hashed = test.hashBelow
      ? FEW_PICKED + grownCapacity((Math.min(length, MOST_TESTED) * test.hashBelow) / 2 ** 32)
      : 0;
    const guess = isOfAll
      ? Infinity
      : (test.ids?.length ?? FEW_PICKED + grownCapacity(this.#lastPicked.get(key) ?? 0)) + hashed;
    for (const slice of slicesOf({ first: 0, end: isPast ? pastLength : length }, MOST_TESTED))
      parts.push(
        await this.#pickAmong(population, slice, test, Math.min(guess, slice.end - slice.first), isPast),
      );
    if (!isOfAll && !test.ids)
      this.#lastPicked.set(key, Math.max(0, ...parts.map((part) => part.length / 2)));
    const pairs = concatenated(Uint32Array, parts);
    const [rows, ids] = [new Uint32Array(pairs.length / 2), new Uint32Array(pairs.length / 2)];
    for (let rank = 0; rank < rows.length; rank++) {
      rows[rank] = pairs[2 * rank];
      ids[rank] = pairs[2 * rank + 1];
    }
    return { rows, ids };
  }
}
