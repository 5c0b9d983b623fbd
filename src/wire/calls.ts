// A call is one kind of request and its reply. Both ends check what they receive against it.
import * as v from 'valibot';
import type { Phase } from '../base/timing/phases.js';

interface Traits {
  /** What the agent's time on it counts as. The default is `compute`. */
  readonly phase?: Phase;
  /** It may be refused for want of memory or of a device. In other calls, that is a fault of the agent. */
  readonly mayBeRefused?: boolean;
}

export interface Call<Request, Reply> extends Traits {
  readonly kind: string;
  readonly request: v.GenericSchema<unknown, Request>;
  readonly reply: v.GenericSchema<unknown, Reply>;
}

type Fields<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

export const call = <Request extends v.ObjectEntries, Reply extends v.ObjectEntries>(
  kind: string,
  request: Request,
  reply: Reply,
  traits: Traits = {},
): Call<Fields<Request>, Fields<Reply>> => ({
  kind,
  request: v.object(request),
  reply: v.object(reply),
  ...traits,
});

export type RequestOf<Of extends Call<unknown, unknown>> = v.InferOutput<Of['request']>;

export type ReplyOf<Of extends Call<unknown, unknown>> = v.InferOutput<Of['reply']>;

const FIRST_ISSUE = { abortEarly: true };

export function checked<Message>(schema: v.GenericSchema<unknown, Message>, message: unknown): Message {
  const result = v.safeParse(schema, message, FIRST_ISSUE);
  if (result.success) return result.output;
  throw new Error(`a message is malformed at ${v.getDotPath(result.issues[0]) ?? 'its root'}`);
}

/** An agent's end of a call. */
export interface Handler extends Traits {
  readonly kind: string;
  /** Checks the request, and gives the function that answers it. */
  readonly accept: (message: unknown) => () => object | Promise<object>;
}

export const handler = <Request, Reply extends object>(
  { kind, phase, request }: Call<Request, Reply>,
  answer: (request: Request) => Reply | Promise<Reply>,
): Handler => ({
  kind,
  phase,
  accept(message) {
    const own = checked(request, message);
    return () => answer(own);
  },
});
