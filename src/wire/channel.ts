// The coordinator's end of one agent: a request at a time, and a watch on whether the agent is at work on it.
import type { BackendName } from '../backends/partition.js';
import { messageOf } from '../model/errors.js';
import { bytesIn, decode, type Frames } from './codecs.js';
import { LinkError, type Link } from './link.js';
import { checkReply, epochOf, type Reply } from './messages.js';

/** What a cluster file asks of an agent. */
export interface AgentWishes {
  readonly backend?: BackendName;
  readonly threads?: number;
  /** Its share of the replicas, against the others'. The default is 1. */
  readonly weight?: number;
}

export interface AgentLink extends AgentWishes {
  readonly name: string;
  readonly link: Link;
}

export class Channel {
  /** Once it is set, the agent is out of the run. It completes "agent 2 ... at step 5: ...". */
  loss: { readonly verb: 'was lost' | 'failed'; readonly why: string } | undefined;
  /** Of replies. */
  bytesUp = 0;
  /** For how long an answer has been awaited, with no sign of work. */
  #quietMs: number | undefined;

  constructor(readonly agent: AgentLink) {}

  /** Gives nothing if the agent is lost. Without `request`, it waits for a message that comes unasked. */
  async exchange(epoch: number, request?: Frames): Promise<Reply | undefined> {
    const { link } = this.agent;
    try {
      this.#quietMs = 0;
      if (request) await link.send(request);
      while (!this.loss) {
        const frames = await link.receive();
        const { message } = decode(frames);
        // The answer to a request that could not be read has no epoch.
        if ((epochOf(message) ?? epoch) < epoch) continue;
        const reply = checkReply(message);
        this.#quietMs = 0;
        if (reply.kind === 'pulse') continue;
        this.bytesUp += bytesIn(frames);
        return reply;
      }
    } catch (error) {
      this.drop(messageOf(error), error instanceof LinkError ? 'was lost' : 'failed');
    } finally {
      this.#quietMs = undefined;
    }
    return undefined;
  }

  /** Time is counted in ticks, so that no agent is blamed for a coordinator that was busy or suspended. */
  tick(intervalMs: number, hangMs: number): void {
    if (this.#quietMs !== undefined && (this.#quietMs += intervalMs) > hangMs)
      this.drop(`it hangs: it has shown no sign of work for ${hangMs / 1000} s`, 'was lost');
  }

  drop(why: string, verb: 'was lost' | 'failed' = 'failed'): void {
    if (this.loss) return;
    this.loss = { verb, why };
    this.agent.link.cut(why);
  }
}
