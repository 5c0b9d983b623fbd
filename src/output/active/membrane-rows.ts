// A configuration as rows: one for each membrane and object, or one without an object for a membrane that has none.
import { inNaturalOrder } from '../../active/model/object-names.js';
import { SHAPE_WORDS, type Piece } from '../../active/model/pieces.js';
import type { ActiveSystem } from '../../active/model/system.js';
import type { Write } from '../outcome.js';

export const MEMBRANE_COLUMNS = ['membrane', 'parent', 'label', 'charge', 'object', 'count'];

/** By charge. A spreadsheet would take a bare sign for a formula. */
export const CHARGE_NUMBERS = [0, 1, -1];

/** The skin is membrane 0, and its parent is -1. `objects` has the number of objects for "none". */
export interface MembraneRows {
  readonly membranes: number[];
  readonly parents: number[];
  readonly kinds: number[];
  readonly objects: number[];
  readonly counts: number[];
}

export type WriteMembranes = (
  write: Write,
  system: ActiveSystem,
  batches: AsyncIterable<MembraneRows>,
) => Promise<void>;

/** The first piece is the skin alone. Membranes are numbered as they come, parents first. */
export async function* membraneRows(
  pieces: AsyncIterable<Piece>,
  system: ActiveSystem,
  shown: Iterable<number>,
): AsyncGenerator<MembraneRows> {
  const ranks = new Int32Array(system.objects.length).fill(-1);
  inNaturalOrder(shown, system).forEach((object, rank) => (ranks[object] = rank));
  let membrane = 0;
  for await (const { shapes, objects, counts } of pieces) {
    const rows: MembraneRows = { membranes: [], parents: [], kinds: [], objects: [], counts: [] };
    /** The parent of each membrane that is still to come, below the skin's children. The next is last. */
    const parents: number[] = [];
    for (let at = 0, first = 0; at < shapes.length; at += SHAPE_WORDS, membrane++) {
      const parent = parents.pop() ?? (membrane === 0 ? -1 : 0);
      for (let child = 0; child < shapes[at + 1]; child++) parents.push(membrane);
      const entries = Array.from({ length: shapes[at + 2] }, () => first++)
        .filter((entry) => ranks[objects[entry]] >= 0)
        .sort((a, b) => ranks[objects[a]] - ranks[objects[b]]);
      for (const entry of entries.length > 0 ? entries : [undefined]) {
        rows.membranes.push(membrane);
        rows.parents.push(parent);
        rows.kinds.push(shapes[at]);
        rows.objects.push(entry === undefined ? ranks.length : objects[entry]);
        rows.counts.push(entry === undefined ? 0 : counts[entry]);
      }
    }
    yield rows;
  }
}
