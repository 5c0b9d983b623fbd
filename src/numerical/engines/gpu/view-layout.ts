// Where the views of roaming replicas lie on a GPU: their tables in one buffer of words, the index, and what they
// publish in one of records. shaders/roaming/cells.wgsl names the words of the index's header.
import type { Numerics } from '../../../devices/gpu/wgsl.js';
import { realBytesOf, type Precision } from '../../../kernel/precision.js';
import type { AgentPlan } from '../../compiler/plan.js';
import { viewsIn, type ViewPlan } from '../../roaming/plan.js';
import { bucketCountOf, type Table } from '../../roaming/tables.js';

export const WORD_BYTES = 4;
export const QUAD_BYTES = 16;

/** Of every hand-written shader. */
export const THREADS = 256;

/** As shaders/roaming/step.wgsl has them. */
export const ROW_THREADS = 128;

/** A search's queue takes its room from the cache. These lengths were the fastest through CUDA and through WebGPU. */
export const queueWordsOf = ({ isExact }: Numerics): number => (isExact ? 20 : 16) * ROW_THREADS;

/** A search tests so many at once, and so reads a little past the last record. */
export const CANDIDATES_IN_TURN = 8;

export const LOOPS_WERE_CUT = 0;

const VIEW_WORDS = 9;

/** The first of its words in the header. */
export const headerOf = (view: number): number => 1 + view * VIEW_WORDS;

/** As shaders/roaming/scan.wgsl has them. */
export const SCAN = { tileBuckets: 1024, mostStretches: 1024 };

/** A pass over crowded buckets merges so many runs into one. Fewer rows than `leastRows` are not worth a pass. */
export const MERGE = { runs: 128, leastRows: 2 ** 14 };

/**
 * A record in the order of its fields, cut into quads of four words that are each one load. The id follows the
 * position, since a search needs both of every candidate.
 */
export function quadsOf({ axes, columns }: ViewPlan, precision: Precision): (number | 'id')[][] {
  const [fields, length] = [
    [...columns.slice(0, axes.length), 'id' as const, ...columns.slice(axes.length)],
    QUAD_BYTES / realBytesOf(precision),
  ];
  return Array.from({ length: Math.ceil(fields.length / length) }, (_, quad) =>
    fields.slice(quad * length, (quad + 1) * length),
  );
}

/** Parents are sorted too, into a bucket for so many rows. */
const ROWS_FOR_A_PARENT_BUCKET = 16;

/** Places in the index. `length` is the word that says how many rows were sorted. */
export interface SortLayout {
  readonly header: number;
  readonly starts: number;
  readonly tiles: number;
  readonly buckets: number;
  readonly length: number;
}

export interface ViewLayout {
  readonly header: Uint32Array<ArrayBuffer>;
  readonly views: readonly SortLayout[];
  /** By population. */
  readonly parents: readonly SortLayout[];
  /** By population: the rows in the order of its first view. */
  readonly orders: readonly number[];
  /** For the view that is being sorted. */
  readonly scratch: Readonly<Record<'keys' | 'turns' | 'ids' | 'otherIds' | 'totals' | 'crowded', number>>;
  readonly indexWords: number;
  readonly recordQuads: number;
}

export function layOutViews(
  { populations, precision }: AgentPlan,
  capacities: readonly number[],
  tables: readonly Table[],
): ViewLayout {
  const header = new Uint32Array(headerOf(tables.length + populations.length));
  let [indexWords, recordQuads] = [header.length, 0];
  const take = (words: number): number => (indexWords += words) - words;
  const layOut = (slot: number, table: Table, places: number): SortLayout => {
    const buckets = bucketCountOf(table);
    const tiles = Math.ceil((buckets + 1) / SCAN.tileBuckets);
    const starts = take(tiles * SCAN.tileBuckets);
    header.set(
      [starts, recordQuads, places, buckets, table.base, table.shift, ...table.sizes],
      headerOf(slot),
    );
    return { header: headerOf(slot), starts, tiles, buckets, length: starts + buckets };
  };
  const views = viewsIn(populations).map((view, slot) => {
    const places = view.isSensed ? capacities[view.population] + 1 : 0;
    const layout = layOut(slot, tables[slot], places);
    recordQuads += places * quadsOf(view, precision).length;
    return layout;
  });
  const parents = populations.map(({ roaming }, population) => {
    const size = roaming?.life?.divides ? capacities[population] / ROWS_FOR_A_PARENT_BUCKET : 0;
    return layOut(views.length + population, { sizes: [size], base: 0, shift: 0 }, 0);
  });
  const [keys, turns, ids, otherIds] = [0, 1, 2, 3].map(() => take(Math.max(...capacities)));
  return {
    header,
    views,
    parents,
    orders: capacities.map(take),
    scratch: { keys, turns, ids, otherIds, totals: take(SCAN.mostStretches), crowded: take(1) },
    indexWords,
    recordQuads: recordQuads + CANDIDATES_IN_TURN,
  };
}
