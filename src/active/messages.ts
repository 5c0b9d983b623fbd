// The messages of a run with active membranes. Each stands for a method of src/active/engines/engine.ts.
import * as v from 'valibot';
import { call } from '../wire/calls.js';
import { bytes, doubles, integer, placed, range as span, text, upTo, whole, words } from '../wire/schema.js';
import { ACTIVE_LIMITS } from './model/system.js';

const counts = v.pipe(
  v.object({ keys: words, counts: doubles }),
  v.check(({ keys, counts }) => keys.length === counts.length && counts.every(Number.isInteger)),
);

const piece = v.object({ shapes: words, objects: words, counts: v.union([bytes, words, doubles]) });

const pair: v.GenericSchema<readonly [number, number]> = v.tuple([whole, whole]);

const turn = v.object({ position: whole, total: whole, key: v.optional(pair) });

const GROWS = { mayBeRefused: true };

export const LOAD_MEMBRANES = call(
  'loadMembranes',
  {
    ...placed,
    rules: words,
    labelCount: upTo(ACTIVE_LIMITS.labels),
    objectCount: upTo(ACTIVE_LIMITS.objects),
    isRandom: v.boolean(),
  },
  { device: text },
  GROWS,
);

export const CLAIM = call('claim', { turn, span, supply: counts }, { taken: counts, ends: counts }, GROWS);

export const STEP_MEMBRANES = call(
  'step',
  { turn, cutoffs: counts },
  { taken: counts, given: counts, census: counts, growth: integer, isLive: v.boolean(), bytes: integer },
  GROWS,
);

export const READ_MEMBRANES = call('readMembranes', { span, size: whole }, { piece }, { phase: 'transfer' });

export const INSERT_MEMBRANES = call(
  'insertMembranes',
  { at: whole, piece },
  { isLive: v.boolean() },
  { ...GROWS, phase: 'transfer' },
);

export const KEEP_MEMBRANES = call('keepMembranes', { span }, {}, GROWS);

export const HASH_MEMBRANES = call('hashMembranes', { position: whole }, { hash: pair });
