// Where the runs of a batch lie on a GPU, and which plans can run side by side there.
import { sum } from '../../../../base/sum.js';
import { realBytesOf } from '../../../../kernel/precision.js';
import { slotCountsOf } from '../../../batch/check-plan.js';
import type { BatchPlan } from '../../../batch/messages.js';
import { sensingBackendOf } from '../../../neighbours/backend.js';
import { publishedOf } from '../../../neighbours/plan.js';
import { viewsIn, type View } from '../../../roaming/plan.js';
import { bucketCountOf, tableOfCells, type Table } from '../../../roaming/tables.js';
import { runsFromTables } from '../../tables/needed.js';
import { CANDIDATES_IN_TURN, headerOf, QUAD_BYTES, quadsOf, WORD_BYTES } from '../view-layout.js';

/** One thread adds up a run's outputs, and one workgroup sorts its rows. Larger runs are better off with the whole GPU. */
export const MOST_ROWS = { atFirst: 4096, grown: 16_384 };

/** A workgroup counts in 16 kB of memory, and a launch has 64 words. */
const MOST = { buckets: 3500, load: 400, populations: 12, views: 24, skinInstructions: 4000 };

const LEAST_MORTAL_ROWS = 128;

/** As shaders/batch/runs.wgsl has them. */
export const RUN_WORDS = { own: 5, forPopulation: 3 };

const EVERYWHERE = Float64Array.of(0, 1e30);

const ONE_BUCKET: Table = { sizes: [1], base: 0, shift: 0 };

/** What stays the same however many rows a run has room for, and so can be compiled in. */
export class RunShape {
  readonly views: readonly (View & { readonly table: Table; readonly starts: number })[];
  readonly firstWord: number;
  /** Where the words that follow the tables begin. */
  readonly scratch: number;
  /** By population: where its planes begin among a run's, and the length of each. */
  readonly planes: readonly { readonly at: number; readonly stride: number }[];
  readonly planeLength: number;

  constructor(readonly plan: BatchPlan) {
    const { populations } = plan.agents;
    const [views, load] = [viewsIn(populations), Math.min(MOST.load, Math.max(...this.capacitiesAt(1)))];
    this.firstWord = headerOf(views.length);
    let [words, reals] = [this.firstWord + RUN_WORDS.own + RUN_WORDS.forPopulation * populations.length, 0];
    this.views = views.map((view) => {
      const isSorted = view.isSensed && view.axes.length > 0;
      const table = isSorted
        ? tableOfCells(
            view,
            view.axes.map(() => EVERYWHERE),
            load,
          )
        : ONE_BUCKET;
      const length = bucketCountOf(table) + 1;
      return { ...view, table, starts: (words += length) - length };
    });
    // A loop over all replicas loads eight at a time.
    this.planes = populations.map(({ count }, population) => {
      const stride = 8 * Math.ceil(count / 8);
      const length = stride * publishedOf(populations, population).length;
      return { at: (reals += length) - length, stride };
    });
    [this.scratch, this.planeLength] = [words, reals];
  }

  /** By population. `growth` multiplies the room of those that divide. */
  capacitiesAt(growth: number): number[] {
    return this.plan.agents.populations.map(({ count, roaming }) =>
      roaming?.life?.divides
        ? Math.min(MOST_ROWS.grown, growth * Math.max(LEAST_MORTAL_ROWS, 2 * count))
        : Math.max(1, count),
    );
  }

  get fits(): boolean {
    const { agents, skin } = this.plan;
    return (
      agents.populations.length <= MOST.populations &&
      !agents.populations.some(({ forces }) => forces) &&
      this.views.length <= MOST.views &&
      agents.populations.every((each) => each.count <= MOST_ROWS.atFirst && !runsFromTables(each, 'gpu')) &&
      !sensingBackendOf(agents, 'gpu').cause &&
      this.views.every(({ table }) => bucketCountOf(table) <= MOST.buckets) &&
      [skin.initialize, skin.begin, skin.end, skin.record].every(
        ({ codes }) => codes.length <= MOST.skinInstructions,
      )
    );
  }
}

export type SharedBuffer = 'skins' | 'given' | 'down' | 'outputs' | 'index' | 'records' | 'planes';

/** Room for so many runs. */
export class Layout {
  readonly capacities: readonly number[];
  readonly runWords: number;
  /** By population: where the outputs of its step begin, which those of its observation follow. */
  readonly outputs: readonly number[];
  /** By view. */
  readonly records: readonly number[];
  readonly bytes: Readonly<Record<SharedBuffer, number>>;
  /** By population. */
  readonly rowBytes: readonly number[];

  constructor(
    shape: RunShape,
    readonly growth: number,
    readonly room: number,
  ) {
    const { plan, views, scratch, planeLength } = shape;
    const { populations, precision, givenCount } = plan.agents;
    const [narrow, wide] = [precision, plan.skin.precision].map(realBytesOf);
    const capacities = (this.capacities = shape.capacitiesAt(growth));
    this.runWords = scratch + 3 * Math.max(0, ...views.map(({ population }) => capacities[population]));
    let [outputs, quads] = [0, 0];
    this.outputs = populations.map(({ step, observe }, population) => {
      const length = (step.outputs.length + observe.outputs.length) * room * capacities[population];
      return (outputs += length) - length;
    });
    this.records = views.map((view) => {
      const length = view.isSensed ? quadsOf(view, precision).length * room * capacities[view.population] : 0;
      return (quads += length) - length;
    });
    this.bytes = {
      skins: room * plan.skin.columnCount * wide,
      given: room * sum(slotCountsOf(plan)) * wide,
      down: room * givenCount * narrow,
      outputs: outputs * wide,
      index: room * (this.runWords + 1) * WORD_BYTES,
      records: (quads + CANDIDATES_IN_TURN) * QUAD_BYTES,
      planes: room * planeLength * narrow,
    };
    this.rowBytes = populations.map(
      ({ columnCount, roaming }, population) =>
        (roaming?.life ? 2 : 1) * columnCount * room * capacities[population] * narrow,
    );
  }
}
