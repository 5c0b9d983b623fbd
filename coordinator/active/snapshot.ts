// A configuration as a checkpoint holds it: in order, and with its own names, so it fits any split and a later reader.
import * as v from 'valibot';
import {
  membranesOf,
  outermostKinds,
  pieceOf,
  SHAPE_WORDS,
  type Piece,
} from '../../src/active/model/pieces.js';
import { chargeOfKind, kindOf, labelOfKind, type ActiveSystem } from '../../src/active/model/system.js';
import { foreignState, readExtent, storedState, type Append, type Checkpoint } from '../checkpoints/file.js';
import type { Extent } from '../checkpoints/manifest.js';
import type { Snapshot } from '../dynamics.js';
import { STORED_MEMBRANES, type StoredMembranes, type StoredPiece } from './checkpoint-format.js';
import { sizesOf } from './children.js';
import type { ActiveState } from './state.js';

const NAMES = v.object({ objects: v.array(v.string()), labels: v.array(v.string()) });

const COUNT_ARRAYS = [Uint8Array, Uint32Array, Float64Array];

/** By the checkpoint's numbers: the system's. */
type Numbering = Record<'objects' | 'labels', readonly (number | undefined)[]>;

async function save(
  { run, skin, bulk, peakMembranes }: ActiveState,
  append: Append,
): Promise<StoredMembranes> {
  const store = ({ shapes, objects, counts }: Piece): StoredPiece => ({
    shapes: append(shapes),
    objects: append(objects),
    counts: append(counts),
  });
  const { objects, labels } = run.system;
  const names = append(Buffer.from(JSON.stringify({ objects, labels })));
  const outside = store(pieceOf([{ ...skin.membrane, objects: skin.environment }, skin.membrane]));
  const children: StoredPiece[] = [];
  for await (const piece of bulk.pieces()) children.push(store(piece));
  return { format: 2, peakMembranes, maxMembranes: run.maxMembranes, names, outside, children };
}

function numberingOf(checkpoint: Checkpoint, extent: Extent, system: ActiveSystem): Numbering {
  const names = v.parse(NAMES, JSON.parse(readExtent(checkpoint, extent).toString()));
  const [objects, labels] = (['objects', 'labels'] as const).map((key) => {
    const numbers = new Map(system[key].map((name, number) => [name, number]));
    return names[key].map((name) => numbers.get(name));
  });
  return { objects, labels };
}

function loadPiece(
  checkpoint: Checkpoint,
  stored: StoredPiece,
  numbering: Numbering,
  system: ActiveSystem,
): Piece {
  const type = COUNT_ARRAYS.find(
    ({ BYTES_PER_ELEMENT }) => 4 * stored.counts.bytes === BYTES_PER_ELEMENT * stored.objects.bytes,
  );
  if (!type || stored.shapes.bytes % (4 * SHAPE_WORDS) !== 0 || stored.objects.bytes % 4 !== 0)
    throw foreignState(checkpoint);
  const [shapes, objects] = [stored.shapes, stored.objects].map(
    (extent) => new Uint32Array(readExtent(checkpoint, extent).buffer),
  );
  const sizes = sizesOf(system);
  for (let at = 0; at < shapes.length; at += SHAPE_WORDS) {
    const label = numbering.labels[labelOfKind(shapes[at])] ?? sizes.labelCount;
    shapes[at] = kindOf({ label, charge: chargeOfKind(shapes[at]) });
  }
  for (let at = 0; at < objects.length; at++)
    objects[at] = numbering.objects[objects[at]] ?? sizes.objectCount;
  const piece = { shapes, objects, counts: new type(readExtent(checkpoint, stored.counts).buffer) };
  if (!outermostKinds(piece, sizes)) throw foreignState(checkpoint);
  return piece;
}

async function restore(state: ActiveState, checkpoint: Checkpoint): Promise<void> {
  const [manifest, { system }] = [storedState(checkpoint, STORED_MEMBRANES), state.run];
  const numbering = numberingOf(checkpoint, manifest.names, system);
  const load = (stored: StoredPiece): Piece => loadPiece(checkpoint, stored, numbering, system);
  const outside = membranesOf(load(manifest.outside));
  if (outside.length !== 2) throw foreignState(checkpoint);
  await state.become({
    step: checkpoint.manifest.step,
    peakMembranes: manifest.peakMembranes,
    environment: outside[0].objects,
    skin: outside[1],
    *children() {
      for (const stored of manifest.children) yield load(stored);
    },
  });
}

export const ACTIVE_SNAPSHOT: Snapshot<ActiveState> = {
  fits: ({ manifest }) => v.is(STORED_MEMBRANES, manifest),
  save,
  restore,
};
