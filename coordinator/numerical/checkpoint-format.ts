// Format 1, of a numerical system, and format 3, which adds mortal populations. docs/checkpoints.md describes them, and
// later releases must read them.
import * as v from 'valibot';
import { list, whole } from '../../src/wire/schema.js';
import { extent } from '../checkpoints/manifest.js';

/** Format 4 has these too. */
export const STORED_DATA = v.object({
  csvFiles: v.optional(
    list(
      v.object({
        owner: v.string(),
        use: v.picklist(['table', 'series', 'links']),
        path: v.string(),
        sha256: v.string(),
        text: v.optional(extent),
        columns: v.pipe(v.array(v.string()), v.minLength(1)),
        rowCount: whole,
        rows: list(extent),
      }),
    ),
  ),
  images: v.optional(list(v.object({ path: v.string(), bytes: extent }))),
});

export const STORED_SWARM = v.object({
  format: v.picklist([1, 3]),
  ...STORED_DATA.entries,
  stopped: v.boolean(),
  values: extent,
  aggregates: extent,
  passingNans: v.optional(
    list(
      v.object({
        population: v.optional(whole),
        id: whole,
        variable: whole,
        isRecorded: v.optional(v.boolean()),
        hasDied: v.optional(v.boolean()),
      }),
    ),
  ),
  mortalPopulations: v.optional(
    list(
      v.object({
        name: v.string(),
        nextId: whole,
        variables: list(v.string()),
        numberCount: whole,
        pieces: list(v.object({ ids: extent, values: extent })),
      }),
    ),
    [],
  ),
  populations: list(
    v.object({
      name: v.string(),
      count: whole,
      variables: list(v.string()),
      pieces: list(v.object({ first: whole, end: whole, ...extent.entries })),
    }),
  ),
});

export type StoredSwarm = v.InferOutput<typeof STORED_SWARM>;
