// What a checkpoint says of itself. docs/checkpoints.md describes it, and later releases must read it.
import * as v from 'valibot';
import { CHOICES } from '../../src/active/model/system.js';
import { BACKEND_NAMES } from '../../src/devices/backends.js';
import { list, upTo, whole } from '../../src/wire/schema.js';

/** The latest. A swarm is written in format 1, which earlier releases read too, and active membranes in 2. */
export const FORMAT = 2;

const size = upTo(Number.MAX_SAFE_INTEGER);

const checked = { bytes: size, sha256: v.string() };

const extent = v.object({ offset: size, ...checked });

const run = {
  release: v.string(),
  firstRelease: v.optional(v.string()),
  step: whole,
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
    choice: v.optional(v.picklist(CHOICES)),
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
  records: v.object(checked),
};

const swarm = v.object({
  format: v.literal(1),
  stopped: v.boolean(),
  values: extent,
  aggregates: extent,
  passingNans: v.optional(list(v.object({ population: v.optional(whole), id: whole, variable: whole }))),
  populations: list(
    v.object({
      name: v.string(),
      count: whole,
      variables: list(v.string()),
      pieces: list(v.object({ first: whole, end: whole, ...extent.entries })),
    }),
  ),
});

const piece = v.object({ shapes: extent, objects: extent, counts: extent });

const active = v.object({
  format: v.literal(2),
  peakMembranes: size,
  maxMembranes: v.optional(size),
  /** JSON: what the numbers of objects and labels stand for. */
  names: extent,
  /** Two membranes without children: the environment, and the skin. */
  outside: piece,
  children: list(piece),
});

export const manifestSchema = v.variant('format', [
  v.object({ ...run, ...swarm.entries }),
  v.object({ ...run, ...active.entries }),
]);

export type Manifest = v.InferOutput<typeof manifestSchema>;

/** Some bytes of the file. */
export type Extent = v.InferOutput<typeof extent>;

export type StoredSwarm = v.InferOutput<typeof swarm>;

export type StoredPiece = v.InferOutput<typeof piece>;

export type StoredState = StoredSwarm | v.InferOutput<typeof active>;

const stateExtentsOf = (state: StoredState): Extent[] =>
  state.format === 1
    ? [state.values, state.aggregates, ...state.populations.flatMap(({ pieces }) => pieces)]
    : [state.names, ...[state.outside, ...state.children].flatMap((each) => Object.values(each))];

export const extentsOf = (manifest: Manifest): Extent[] => [
  ...manifest.files.flatMap(({ text }) => text),
  ...(manifest.csvFiles ?? []).flatMap(({ text, rows }) => (text ? [text, ...rows] : rows)),
  ...stateExtentsOf(manifest),
];
