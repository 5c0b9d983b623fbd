// The messages of a run with active membranes. Each stands for a method of src/active/engines/engine.ts.
import * as v from 'valibot';
import { bytes, doubles, range as span, seating, text, upTo, whole, words } from '../wire/schema.js';
import { ACTIVE_LIMITS } from './model/system.js';

const counts = v.pipe(
  v.object({ keys: words, counts: doubles }),
  v.check(({ keys, counts }) => keys.length === counts.length && counts.every(Number.isInteger)),
);

const piece = v.object({ shapes: words, objects: words, counts: v.union([bytes, words, doubles]) });

const pair: v.GenericSchema<readonly [number, number]> = v.tuple([whole, whole]);

const turn = v.object({ position: whole, total: whole, key: v.optional(pair) });

const integer = v.pipe(v.number(), v.safeInteger());

export const ACTIVE_REQUESTS = [
  v.object({
    kind: v.literal('loadMembranes'),
    ...seating,
    rules: words,
    labelCount: upTo(ACTIVE_LIMITS.labels),
    objectCount: upTo(ACTIVE_LIMITS.objects),
    isRandom: v.boolean(),
  }),
  v.object({ kind: v.literal('claim'), turn, span, supply: counts }),
  v.object({ kind: v.literal('step'), turn, cutoffs: counts }),
  v.object({ kind: v.literal('readMembranes'), span, size: whole }),
  v.object({ kind: v.literal('insertMembranes'), at: whole, piece }),
  v.object({ kind: v.literal('keepMembranes'), span }),
  v.object({ kind: v.literal('hashMembranes'), position: whole }),
] as const;

export const ACTIVE_REPLIES = [
  v.object({ kind: v.literal('loadMembranes'), device: text }),
  v.object({ kind: v.literal('claim'), taken: counts, ends: counts }),
  v.object({
    kind: v.literal('step'),
    taken: counts,
    given: counts,
    census: counts,
    growth: integer,
    isLive: v.boolean(),
    bytes: integer,
  }),
  v.object({ kind: v.literal('readMembranes'), piece }),
  v.object({ kind: v.literal('insertMembranes'), isLive: v.boolean() }),
  v.object({ kind: v.literal('keepMembranes') }),
  v.object({ kind: v.literal('hashMembranes'), hash: pair }),
  /** In place of any other. */
  v.object({ kind: v.literal('overflow'), object: whole, limit: integer }),
] as const;
