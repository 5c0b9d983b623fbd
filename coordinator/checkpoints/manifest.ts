// What a checkpoint says of itself. docs/checkpoints.md describes it, and later releases must read it.
import * as v from 'valibot';
import { BACKEND_NAMES } from '../../src/devices/backends.js';
import { METHODS } from '../../src/formats/experiment.js';
import { CHOICES } from '../../src/formats/overrides.js';
import { PRECISIONS } from '../../src/kernel/precision.js';
import { list, upTo, whole } from '../../src/wire/schema.js';

/** The latest. */
export const FORMAT = 4;

export const size = upTo(Number.MAX_SAFE_INTEGER);

const checked = { bytes: size, sha256: v.string() };

export const extent = v.object({ offset: size, ...checked });

/** Each family adds the fields of its state, under a format of its own. */
export const manifestSchema = v.looseObject({
  format: whole,
  release: v.string(),
  firstRelease: v.optional(v.string()),
  step: whole,
  every: v.optional(v.pipe(whole, v.minValue(1))),
  precision: v.picklist(PRECISIONS),
  backend: v.optional(v.picklist(BACKEND_NAMES)),
  kinds: list(v.string()),
  flags: v.object({
    steps: v.optional(whole),
    seed: v.optional(size),
    replicas: v.optional(list(v.string())),
    randomize: v.optional(v.boolean()),
    fold: v.optional(v.boolean()),
    set: v.optional(list(v.string())),
    choice: v.optional(v.picklist(CHOICES)),
  }),
  files: v.pipe(v.array(v.object({ path: v.string(), text: list(extent) })), v.minLength(1)),
  /** Only in format 4, which holds no state. */
  experiment: v.optional(
    v.object({
      command: v.picklist(['sweep', 'evolve']),
      vary: list(v.string()),
      seeds: whole,
      minimize: v.optional(v.string()),
      maximize: v.optional(v.string()),
      method: v.optional(v.picklist(METHODS)),
      population: v.optional(whole),
      generations: v.optional(whole),
    }),
  ),
  records: v.object(checked),
  frames: v.optional(v.object(checked)),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;

/** Some bytes of the file. */
export type Extent = v.InferOutput<typeof extent>;

/** Wherever they stand, so that no family can leave one unchecked. */
export function extentsIn(value: unknown): Extent[] {
  if (typeof value !== 'object' || value === null) return [];
  return v.is(extent, value) ? [value] : Object.values(value).flatMap(extentsIn);
}
