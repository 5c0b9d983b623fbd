// The steps of roaming replicas on a GPU. Without births or other agents, the host need not hear of one before the next.
import { CapacityError } from '../../../base/errors.js';
import type { DeviceBuffer } from '../../../devices/gpu/device.js';
import type { Reduction } from '../../../kernel/kernel.js';
import { FLOAT_ARRAYS, realBytesOf } from '../../../kernel/precision.js';
import { kernelsOf, type RowKernelName } from '../../compiler/plan.js';
import type { ChildIds, CrowdEngine, Moment } from '../../roaming/engine.js';
import { FATES, ID_BASE, rowColumnsOf, viewsIn, type View } from '../../roaming/plan.js';
import { tableOfIds, type Table } from '../../roaming/tables.js';
import { addToTally, DIGIT_COUNT, tallyOffsetsOf } from '../../roaming/tally.js';
import type { SortKernels } from './crowd-kernels.js';
import { GpuRows } from './gpu-rows.js';
import { countRows, placeRows, type RowSort } from './row-sort.js';
import {
  headerOf,
  layOutViews,
  LOOPS_WERE_CUT,
  QUAD_BYTES,
  ROW_THREADS,
  SCAN,
  THREADS,
  WORD_BYTES,
  type SortLayout,
  type ViewLayout,
} from './view-layout.js';

/** What a step reads of the fixed replicas. */
export interface Planes {
  readonly sides: readonly DeviceBuffer[];
  readonly links: DeviceBuffer;
  readonly link_values: DeviceBuffer;
  /** By population. */
  readonly frames: readonly (readonly number[])[];
}

const TALLY = { rowsForAThread: 4, mostWorkgroups: 256 };

/** By the bits that shaders/roaming/tally.wgsl sets. */
const NOT_FINITE = [0, Infinity, -Infinity, NaN];

type Scratch = 'index' | 'records' | 'counts' | 'outputs';

export class GpuCrowds extends GpuRows implements CrowdEngine {
  /** Those of the present step. The fixed replicas read the first two. */
  readonly buffers: Partial<Record<Scratch, DeviceBuffer>> = {};
  readonly #views: readonly View[] = viewsIn(this.setup.plan.populations);
  #laidOut:
    | { readonly tables: readonly Table[]; readonly capacities: string; readonly layout: ViewLayout }
    | undefined;
  /** The populations whose last rows may be gone since their step. Only the device knows how many. */
  readonly #unsure = new Set<number>();

  constructor(
    private readonly planes: Planes,
    ...rest: ConstructorParameters<typeof GpuRows>
  ) {
    super(...rest);
  }

  #firstViewOf(population: number): number {
    return this.#views.findIndex((view) => view.population === population);
  }

  #report(word: number, read: (value: number) => void): void {
    const [{ index }, result] = [this.buffers, this.queue.take(1, ([value]) => read(value))];
    if (index)
      this.queue.add({
        kernel: this.kernels.report,
        buffers: { index },
        launch: [word, result],
        workgroups: 1,
      });
  }

  async finish(): Promise<void> {
    let wereCut = false;
    for (const population of this.#unsure)
      this.#report(
        this.#laidOut?.layout.views[this.#firstViewOf(population)].length ?? 0,
        (length) => (this.held[population].length = length),
      );
    if (this.gpu.isSoftware && this.#laidOut) this.#report(LOOPS_WERE_CUT, (word) => (wereCut = word > 0));
    this.#unsure.clear();
    await this.queue.flush();
    if (wereCut)
      throw new CapacityError(
        'a replica has more around it than a software driver can go through; the cpu backend has no such limit',
      );
  }

  protected async settleLength(population: number): Promise<void> {
    if (this.#unsure.has(population)) await this.finish();
  }

  /** A new one holds zeros. */
  async #atLeast(name: Scratch, bytes: number): Promise<DeviceBuffer> {
    const old = this.buffers[name];
    if (old && old.size >= bytes) return old;
    if (old) await this.finish().then(() => this.free(old));
    this.buffers[name] = undefined;
    return (this.buffers[name] = await this.allocate(bytes));
  }

  async #layOut(tables: readonly Table[]): Promise<ViewLayout> {
    const capacities = this.held.map(({ capacity }) => capacity);
    if (this.#laidOut?.tables === tables && this.#laidOut.capacities === capacities.join())
      return this.#laidOut.layout;
    await this.finish();
    const layout = layOutViews(this.setup.plan, capacities, tables);
    this.#laidOut = undefined;
    await this.#atLeast('records', layout.recordQuads * QUAD_BYTES);
    await this.#atLeast(
      'counts',
      Math.max(...[...layout.views, ...layout.parents].map(({ tiles }) => tiles)) *
        SCAN.tileBuckets *
        WORD_BYTES,
    );
    await this.gpu.write(await this.#atLeast('index', layout.indexWords * WORD_BYTES), 0, layout.header);
    this.#laidOut = { tables, capacities: capacities.join(), layout };
    return layout;
  }

  #rowSort(
    population: number,
    kernels: SortKernels,
    layout: SortLayout,
    scratch: RowSort['scratch'],
    order: number,
    ids?: RowSort['ids'],
  ): RowSort {
    const { length, capacity } = this.held[population];
    const { index, records, counts } = this.buffers;
    if (!index || !records || !counts) throw new Error('the views have not been laid out');
    const buffers = { index, records, counts, rows: this.rowsOf(population) };
    return { kernels, layout, scratch, buffers, length, capacity, order, ids };
  }

  async sort(tables: readonly Table[]): Promise<void> {
    await this.queue.sendAhead();
    const { views, orders, scratch } = await this.#layOut(tables);
    this.#unsure.clear();
    this.#views.forEach(({ population, isSensed }, view) => {
      const order = view === this.#firstViewOf(population) ? orders[population] : 0;
      const sort = this.#rowSort(population, this.kernels.sorts[view], views[view], scratch, order);
      countRows(this.queue, sort, this.kernels.scan);
      placeRows(this.queue, sort, isSensed ? sort.length : 0);
    });
  }

  async bear(population: number, { base, next, take }: ChildIds): Promise<void> {
    const [{ queue, kernels }, layout] = [this, this.#laidOut?.layout];
    const sorting = kernels.parents[population];
    if (!layout || !sorting) throw new Error('a population that cannot divide has parents');
    const [own, order] = [layout.parents[population], layout.orders[population]];
    const sort = (): RowSort =>
      this.#rowSort(population, sorting, own, layout.scratch, order, tableOfIds(base, next, own.buckets / 2));
    let count = 0;
    countRows(queue, sort(), kernels.scan);
    this.#report(own.length, (word) => (count = word));
    await this.finish();
    if (count === 0) return;
    take(count);
    placeRows(queue, sort(), count);
    const first = await this.lengthen(population, count);
    const { idHigh } = rowColumnsOf(this.setup.plan.populations[population]);
    queue.addOver(count, THREADS, {
      kernel: kernels.bear,
      buffers: sort().buffers,
      launch: [count, this.held[population].capacity, order, first, next, idHigh, ID_BASE, FATES.child],
    });
  }

  /** `first` is where the output's values begin. */
  #tally(reduction: Reduction, first: number, length: number, tally: Float64Array): void {
    const { precision } = this.setup.plan;
    const workgroups = Math.min(TALLY.mostWorkgroups, Math.ceil(length / THREADS / TALLY.rowsForAThread));
    const result =
      reduction === 'sum'
        ? this.queue.take(2 * DIGIT_COUNT + 1, (words) => {
            for (let digit = 0; digit < DIGIT_COUNT; digit++)
              tally[digit] += words[digit] - words[DIGIT_COUNT + digit];
            tally[DIGIT_COUNT] += NOT_FINITE[words[2 * DIGIT_COUNT]];
          })
        : this.queue.take((workgroups * realBytesOf(precision)) / WORD_BYTES, ({ buffer, byteOffset }) =>
            addToTally(
              tally,
              0,
              reduction,
              new FLOAT_ARRAYS[precision](buffer as ArrayBuffer, byteOffset, workgroups),
            ),
          );
    const kernel = this.kernels.tally[reduction === 'sum' ? 'sum' : 'extreme'];
    this.queue.add({
      kernel,
      buffers: this.buffers,
      launch: [first, length, Number(reduction === 'min'), result],
      workgroups,
    });
  }

  async run(
    population: number,
    name: RowKernelName,
    { step, given, side }: Moment,
    tallies: Float64Array,
  ): Promise<void> {
    const [{ precision, populations }, held, generated] = [
      this.setup.plan,
      this.held[population],
      this.kernels.generated[population].get(name),
    ];
    if (!generated) return;
    await this.#atLeast('outputs', generated.tallied.length * held.capacity * realBytesOf(precision));
    if (name === 'step') {
      [held.buffers, held.pastLength] = [
        [this.rowsOf(population, true), this.rowsOf(population)],
        held.length,
      ];
      this.#unsure.add(population);
    }
    const [{ length, capacity }, { sides, frames, ...links }] = [held, this.planes];
    if (length === 0) return;
    const givenOffset =
      (this.queue.give(new FLOAT_ARRAYS[precision](given)) * WORD_BYTES) / realBytesOf(precision);
    const order = this.#laidOut?.layout.orders[population] ?? 0;
    this.queue.addOver(length, ROW_THREADS, {
      kernel: generated.kernel,
      buffers: {
        ...this.buffers,
        ...links,
        before: sides[side],
        before_in_quads: sides[side],
        rows: this.rowsOf(population),
        past_rows: this.rowsOf(population, true),
      },
      launch: [
        length,
        capacity,
        step,
        givenOffset,
        order,
        headerOf(this.#firstViewOf(population)),
        0,
        ...(name === 'step' ? frames[population] : []),
      ],
    });
    const { outputs = [] } = kernelsOf(populations[population]).get(name) ?? {};
    const offsets = tallyOffsetsOf(outputs);
    generated.tallied.forEach((output, rank) =>
      this.#tally(outputs[output].reduction, rank * capacity, length, tallies.subarray(offsets[output])),
    );
  }
}
