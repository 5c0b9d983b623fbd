// What the coordinator asks and an agent answers. The protocol is private to one release.
import * as v from 'valibot';
import { BACKEND_NAMES, MAX_LAUNCH_STEPS } from '../backends/partition.js';
import { MAX_COUNT, MAX_THREADS } from '../model/limits.js';

const upTo = (most: number): v.GenericSchema<number> =>
  v.custom<number>((value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most);
const whole = upTo(MAX_COUNT);
const list = <Item extends v.GenericSchema>(item: Item): v.GenericSchema<readonly v.InferOutput<Item>[]> =>
  v.array(item);
const bytes: v.GenericSchema<Uint8Array> = v.instance(Uint8Array);
const words: v.GenericSchema<Uint32Array> = v.instance(Uint32Array);
const doubles: v.GenericSchema<Float64Array> = v.instance(Float64Array);
const floats: v.GenericSchema<Float32Array | Float64Array> = v.union([v.instance(Float32Array), doubles]);

const range = v.pipe(
  v.object({ first: whole, end: whole }),
  v.check(({ first, end }) => first <= end),
);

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
      presetColumns: list(whole),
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
    backend: v.picklist(BACKEND_NAMES),
    plan,
    ranges: list(range),
    agentsOnHost: whole,
    threads: v.optional(upTo(MAX_THREADS)),
  }),
  /** [preset column][replica] */
  v.object({ kind: v.literal('preset'), population: whole, range, values: doubles }),
  v.object({ kind: v.literal('lap') }),
  v.object({ kind: v.literal('summarize'), population: whole, withHash: v.boolean() }),
  v.object({ kind: v.literal('read'), population: whole, range }),
]);

const reply = v.variant('kind', [
  /** As round-layout.ts says. */
  v.object({ kind: v.literal('round'), values: doubles }),
  v.object({ kind: v.literal('hello'), release: v.string() }),
  v.object({ kind: v.literal('probe'), hasHardwareGpu: v.boolean() }),
  v.object({ kind: v.literal('load'), device: v.string() }),
  v.object({ kind: v.literal('preset') }),
  /** Seconds in each phase since the last lap. */
  v.object({ kind: v.literal('lap'), seconds: doubles }),
  /** [variable][summary field][subtree] */
  v.object({ kind: v.literal('summarize'), rows: doubles }),
  /** [variable][replica] */
  v.object({ kind: v.literal('read'), values: floats }),
  v.object({
    kind: v.literal('failure'),
    cause: v.picklist(['capacity', 'noDevice', 'other']),
    message: v.string(),
  }),
]);

export type Request = v.InferOutput<typeof request>;
export type Reply = v.InferOutput<typeof reply>;
export type RequestOf<Kind extends Request['kind']> = Extract<Request, { kind: Kind }>;
export type ReplyOf<Kind extends Reply['kind']> = Extract<Reply, { kind: Kind }>;

type KindSchema<Message> = v.GenericSchema<unknown, Message> & { entries: { kind: { literal: string } } };

const FIRST_ISSUE = { abortEarly: true };

/** Goes straight to the schema of a message's kind: a coupled swarm waits for two checks in every step. */
function checker<Message>(
  variant: v.GenericSchema<unknown, Message> & { options: readonly KindSchema<Message>[] },
): (message: unknown) => Message {
  const byKind = new Map<unknown, v.GenericSchema<unknown, Message>>(
    variant.options.map((option) => [option.entries.kind.literal, option]),
  );
  return (message) => {
    const schema = byKind.get((message as { kind?: unknown } | null)?.kind) ?? variant;
    const result = v.safeParse(schema, message, FIRST_ISSUE);
    if (result.success) return result.output;
    throw new Error(`a message is malformed at ${v.getDotPath(result.issues[0]) ?? 'its root'}`);
  };
}

export const checkRequest = checker<Request>(request);

export const checkReply = checker<Reply>(reply);
