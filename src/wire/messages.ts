// What the coordinator asks and an agent answers. The protocol is private to one release.
import * as v from 'valibot';
import { ACTIVE_REPLIES, ACTIVE_REQUESTS } from '../active/messages.js';
import { MAX_COUNT } from '../base/limits.js';
import { MAX_LAUNCH_STEPS } from '../numerical/engines/engine.js';
import { bytes, checker, doubles, list, range, seating, text, upTo, whole, words } from './schema.js';

const floats: v.GenericSchema<Float32Array | Float64Array> = v.union([v.instance(Float32Array), doubles]);

const kernel = v.object({
  codes: bytes,
  operands: words,
  constants: doubles,
  storedColumns: words,
  storedValues: words,
  outputs: list(v.object({ value: whole, reduction: v.picklist(['sum', 'min', 'max']) })),
});

const plan = v.object({
  precision: v.picklist(['f64', 'f32']),
  givenCount: whole,
  populations: list(
    v.object({
      count: whole,
      variableCount: whole,
      columnCount: whole,
      initialize: kernel,
      step: kernel,
      observe: kernel,
      trace: v.object({ replicas: list(whole), columns: list(whole) }),
    }),
  ),
});

const request = v.variant('kind', [
  // Steps from `firstStep` on. Step 0 gives the replicas their initial values, and has a round to itself.
  v.object({
    kind: v.literal('round'),
    firstStep: upTo(MAX_COUNT + 1),
    steps: upTo(MAX_LAUNCH_STEPS),
    /** [step][slot] */
    given: doubles,
    /** Ascending steps of this round, or the step before it. */
    observeAfter: list(whole),
  }),
  v.object({ kind: v.literal('probe') }),
  v.object({
    kind: v.literal('load'),
    ...seating,
    plan,
    ranges: list(range),
  }),
  v.object({ kind: v.literal('read'), population: whole, range, columns: words }),
  /** [column][replica] */
  v.object({ kind: v.literal('write'), population: whole, range, columns: words, values: floats }),
  /** Opens a second partition, with the blocks that the two share. Writes go there until `settle` picks one. */
  v.object({ kind: v.literal('stage'), ranges: list(range) }),
  v.object({ kind: v.literal('settle'), onStaged: v.boolean() }),
  v.object({ kind: v.literal('unload') }),
  v.object({ kind: v.literal('lap'), mostSpans: whole }),
  v.object({ kind: v.literal('time') }),
  v.object({
    kind: v.literal('summarize'),
    population: whole,
    firstColumn: whole,
    columnCount: whole,
    withHash: v.boolean(),
  }),
  v.object({ kind: v.literal('echo'), values: doubles }),
  ...ACTIVE_REQUESTS,
]);

const reply = v.variant('kind', [
  /** As round-layout.ts says. */
  v.object({ kind: v.literal('round'), values: doubles }),
  v.object({ kind: v.literal('hello'), release: text, host: text, cores: whole }),
  /** No answer yet, but the agent is at work on it. */
  v.object({ kind: v.literal('pulse') }),
  v.object({
    kind: v.literal('probe'),
    gpu: v.nullish(v.object({ kind: text, isSoftware: v.boolean(), hasTimestamps: v.boolean() })),
    whyNoGpu: v.nullish(text),
  }),
  v.object({ kind: v.literal('load'), device: text }),
  /** [column][replica] */
  v.object({ kind: v.literal('read'), values: floats }),
  v.object({ kind: v.literal('write') }),
  v.object({ kind: v.literal('stage') }),
  v.object({ kind: v.literal('settle'), device: text }),
  /** As PhaseTimer's. */
  v.object({ kind: v.literal('lap'), seconds: doubles, spans: doubles }),
  v.object({ kind: v.literal('time'), nowMs: v.pipe(v.number(), v.finite()) }),
  v.object({ kind: v.literal('unload') }),
  /** [variable][summary field][subtree] */
  v.object({ kind: v.literal('summarize'), rows: doubles }),
  v.object({ kind: v.literal('echo'), values: doubles }),
  v.object({
    kind: v.literal('failure'),
    cause: v.picklist(['capacity', 'noDevice', 'other']),
    message: text,
  }),
  ...ACTIVE_REPLIES,
]);

export type Request = v.InferOutput<typeof request>;
export type Reply = v.InferOutput<typeof reply>;
export type RequestOf<Kind extends Request['kind']> = Extract<Request, { kind: Kind }>;
export type ReplyOf<Kind extends Reply['kind']> = Extract<Reply, { kind: Kind }>;

export const checkRequest = checker<Request>(request);

export const checkReply = checker<Reply>(reply);

/** Every request has a later epoch than the last, and its reply has the same. An agent's hello has 0. */
export function epochOf(message: unknown): number | undefined {
  const epoch = (message as { epoch?: unknown } | null)?.epoch;
  return Number.isSafeInteger(epoch) ? (epoch as number) : undefined;
}
