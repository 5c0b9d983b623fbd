// The coordinator's end of one agent: a request at a time, and a watch on whether the agent is at work on it.
import { messageOf } from '../base/errors.js';
import { quote } from '../base/text.js';
import type { PhaseTimer } from '../base/timing/phases.js';
import type { BackendName } from '../devices/backends.js';
import type { GpuApi } from '../devices/device-info.js';
import { checked, type Call, type ReplyOf } from './calls.js';
import { bytesIn, decode, type Frames } from './codecs.js';
import { LinkError, type Link } from './link.js';
import { FAILURE, headerOf, type Failure, type HELLO } from './messages.js';

/** What a cluster file asks of an agent. */
export interface AgentRequests {
  readonly backend?: BackendName;
  readonly gpuApi?: GpuApi;
  readonly threads?: number;
  /** Its share of the replicas, against the others'. The default is 1. */
  readonly weight?: number;
}

export interface AgentLink extends AgentRequests {
  readonly name: string;
  /** Where its node has several. */
  readonly adapter?: string;
  readonly link: Link;
}

/** What all channels share. The coordinator is in `wait` while any answer is to come, and otherwise in `skin`. */
export class Traffic {
  bytesUp = 0;
  bytesDown = 0;
  awaited = 0;

  constructor(readonly timer: PhaseTimer) {}

  resume(): void {
    this.timer.enter(this.awaited > 0 ? 'wait' : 'skin');
  }
}

export class Channel {
  /** Once it is set, the agent is out of the run. It completes "agent 2 ... at step 5: ...". */
  loss: { readonly verb: 'was lost' | 'failed'; readonly why: string } | undefined;
  /** Of the coordinator's wait, the part in which an answer of this agent was to come. */
  awaitedMs = 0;
  /** An agent says it only once. */
  greeting: Promise<ReplyOf<typeof HELLO>> | undefined;
  /** For how long an answer has been awaited, with no sign of work. */
  #quietMs: number | undefined;

  constructor(
    readonly agent: AgentLink,
    private readonly traffic: Traffic,
  ) {}

  /** Gives nothing if the agent is lost. Without `request`, it waits for a message that comes unasked. */
  async exchange<Reply>(
    { kind: asked, reply }: Call<unknown, Reply>,
    epoch: number,
    request?: Frames,
  ): Promise<{ reply: Reply } | { failure: Failure } | undefined> {
    const [{ link }, { traffic }] = [this.agent, this];
    const { timer } = traffic;
    traffic.awaited++;
    traffic.resume();
    const waitedMs = timer.totalMs('wait');
    try {
      this.#quietMs = 0;
      if (request) {
        traffic.bytesDown += bytesIn(request);
        await link.send(request);
      }
      for (; !this.loss; traffic.resume()) {
        const frames = await link.receive();
        timer.enter('deserialize');
        const { message } = decode(frames);
        // The answer to a request that could not be read has no epoch.
        const { kind, epoch: its = epoch } = headerOf(message);
        if (its < epoch) continue;
        this.#quietMs = 0;
        if (kind === 'pulse') continue;
        traffic.bytesUp += bytesIn(frames);
        if (kind === 'failure') return { failure: checked(FAILURE, message) };
        if (kind === asked) return { reply: checked(reply, message) };
        throw new Error(`it answered "${asked}" with ${quote(kind)}`);
      }
    } catch (error) {
      this.drop(messageOf(error), error instanceof LinkError ? 'was lost' : 'failed');
    } finally {
      this.#quietMs = undefined;
      this.awaitedMs += timer.totalMs('wait') - waitedMs;
      traffic.awaited--;
      traffic.resume();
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
