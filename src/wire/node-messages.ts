// What passes between the coordinator and a node, which starts and ends the agents on its host.
import * as v from 'valibot';
import { InputError } from '../base/errors.js';
import { MAX_LOCAL_AGENTS } from '../base/limits.js';
import { readSecret } from '../base/processes/secret.js';
import { GPU_APIS } from '../devices/device-info.js';
import { checked } from './calls.js';
import { bytesIn, decode, encode, type Frames } from './codecs.js';
import { agentKeySchema } from './keys.js';
import type { Link } from './link.js';
import { text, upTo, whole } from './schema.js';

const MOST_BYTES = 2 ** 16;

const rank = upTo(MAX_LOCAL_AGENTS - 1);
const some = <Item extends v.GenericSchema>(item: Item): v.GenericSchema<v.InferOutput<Item>[]> =>
  v.pipe(v.array(item), v.maxLength(MAX_LOCAL_AGENTS));

/** A launcher hands this to `vesicle agent` on standard input, where other users cannot see it. */
const ticketSchema = v.object({
  address: v.object({ host: v.string(), port: whole }),
  key: v.optional(agentKeySchema),
  /** Tells the coordinator which launch this is. */
  token: v.string(),
});

// The ticket, `join` and `refuse` must keep their shape, so that any two releases can tell that they differ.
const report = v.variant('kind', [
  /** `names` are those by which a cluster file may know the host, the best first. */
  v.object({ kind: v.literal('join'), release: text, names: some(text), token: v.nullish(text) }),
  v.object({ kind: v.literal('gpus'), adapters: some(text) }),
  v.object({ kind: v.literal('ended'), rank, why: text }),
  /** The node got SIGTERM, and waits to hear whether the whole run is ending. */
  v.object({ kind: v.literal('ending') }),
  v.object({ kind: v.literal('left') }),
]);

const order = v.variant('kind', [
  v.object({ kind: v.literal('refuse'), why: text }),
  v.object({ kind: v.literal('gpus'), gpuApi: v.nullish(v.picklist(GPU_APIS)) }),
  v.object({
    kind: v.literal('start'),
    agents: some(v.object({ identity: text, adapter: v.nullish(text) })),
    silenceMs: whole,
  }),
  v.object({ kind: v.literal('kill'), rank }),
  v.object({ kind: v.literal('leave') }),
]);

export type Ticket = v.InferOutput<typeof ticketSchema>;
export type Report = v.InferOutput<typeof report>;
export type Order = v.InferOutput<typeof order>;
export type Join = Extract<Report, { kind: 'join' }>;

function read<Message>(schema: v.GenericSchema<unknown, Message>, frames: Frames): Message {
  if (bytesIn(frames) > MOST_BYTES) throw new Error('a message is too long');
  return checked(schema, decode(frames).message);
}

export const readReport = (frames: Frames): Report => read(report, frames);

export const readOrder = (frames: Frames): Order => read(order, frames);

export async function readTicket(input: NodeJS.ReadStream): Promise<Ticket> {
  const json = await readSecret(input);
  input.destroy();
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), ticketSchema), json);
  if (result.success) return result.output;
  throw new InputError('the launcher did not pass the ticket on, which comes on standard input');
}

export const tell = (link: Link, message: Report | Order): Promise<void> =>
  link.send(encode(message, 'typed'));
