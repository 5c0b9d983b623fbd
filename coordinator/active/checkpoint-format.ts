// Format 2, of active membranes. docs/checkpoints.md describes it, and later releases must read it.
import * as v from 'valibot';
import { list } from '../../src/wire/schema.js';
import { extent, size } from '../checkpoints/manifest.js';

const piece = v.object({ shapes: extent, objects: extent, counts: extent });

export const STORED_MEMBRANES = v.object({
  format: v.literal(2),
  peakMembranes: size,
  maxMembranes: v.optional(size),
  /** JSON: what the numbers of objects and labels stand for. */
  names: extent,
  /** Two membranes without children: the environment, and the skin. */
  outside: piece,
  children: list(piece),
});

export type StoredPiece = v.InferOutput<typeof piece>;

export type StoredMembranes = v.InferOutput<typeof STORED_MEMBRANES>;
