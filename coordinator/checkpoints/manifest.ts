// What a checkpoint says of itself. docs/checkpoints.md describes it, and later releases must read it.
import * as v from 'valibot';
import { BACKEND_NAMES } from '../../src/backends/partition.js';
import { list, upTo, whole } from '../../src/wire/schema.js';

export const FORMAT = 1;

const size = upTo(Number.MAX_SAFE_INTEGER);

const checked = { bytes: size, sha256: v.string() };

const extent = v.object({ offset: size, ...checked });

export const manifestSchema = v.object({
  format: v.literal(FORMAT),
  release: v.string(),
  step: whole,
  stopped: v.boolean(),
  every: v.optional(v.pipe(whole, v.minValue(1))),
  precision: v.picklist(['f64', 'f32']),
  backend: v.optional(v.picklist(BACKEND_NAMES)),
  kinds: list(v.string()),
  flags: v.object({
    steps: v.optional(whole),
    seed: v.optional(size),
    replicas: v.optional(list(v.string())),
    randomize: v.optional(v.boolean()),
    fold: v.optional(v.boolean()),
    set: v.optional(list(v.string())),
  }),
  files: v.pipe(v.array(v.object({ path: v.string(), text: list(extent) })), v.minLength(1)),
  csvFiles: v.optional(
    list(
      v.object({
        owner: v.string(),
        use: v.picklist(['table', 'series']),
        path: v.string(),
        sha256: v.string(),
        text: v.optional(extent),
        columns: v.pipe(v.array(v.string()), v.minLength(1)),
        rowCount: whole,
        rows: list(extent),
      }),
    ),
  ),
  values: extent,
  aggregates: extent,
  populations: list(
    v.object({
      name: v.string(),
      count: whole,
      variables: list(v.string()),
      pieces: list(v.object({ first: whole, end: whole, ...extent.entries })),
    }),
  ),
  records: v.object(checked),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;

/** Some bytes of the file. */
export type Extent = v.InferOutput<typeof extent>;

export type StoredState = Pick<Manifest, 'step' | 'stopped' | 'values' | 'aggregates' | 'populations'>;

export const extentsOf = ({ files, csvFiles = [], values, aggregates, populations }: Manifest): Extent[] => [
  ...files.flatMap(({ text }) => text),
  ...csvFiles.flatMap(({ text, rows }) => (text ? [text, ...rows] : rows)),
  values,
  aggregates,
  ...populations.flatMap(({ pieces }) => pieces),
];
