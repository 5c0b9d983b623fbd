// The coordinator's collectives. Every request is answered, so each is a scatter or a broadcast, then a gather.
import { CapacityError, messageOf, NoDeviceError, RunError } from '../model/errors.js';
import { decode, encode, type CodecName, type Frames } from './codecs.js';
import { LinkError, type Link } from './link.js';
import { checkReply, type Reply, type ReplyOf, type Request } from './messages.js';

export interface AgentLink {
  readonly name: string;
  readonly link: Link;
}

/** Agents that were started together. */
export interface AgentGroup {
  readonly agents: readonly AgentLink[];
  /** Returns when all have ended. */
  close(): Promise<void>;
}

const FAILURES = { capacity: CapacityError, noDevice: NoDeviceError, other: RunError };

const bytesIn = (frames: Frames): number => frames.reduce((sum, frame) => sum + frame.byteLength, 0);

export class Communicator {
  /** Completes "agent 2 was lost ...". */
  when = 'while starting';
  bytesUp = 0;
  bytesDown = 0;
  readonly #agents: readonly AgentLink[];
  readonly #codec: CodecName;

  constructor(agents: readonly AgentLink[], codec: CodecName) {
    this.#agents = agents;
    this.#codec = codec;
  }

  get names(): string[] {
    return this.#agents.map(({ name }) => name);
  }

  /** The next message of every agent. The first failure ends the wait. */
  gather<Kind extends Reply['kind']>(kind: Kind): Promise<ReplyOf<Kind>[]> {
    return Promise.all(this.#agents.map((agent) => this.#receive(agent, kind)));
  }

  broadcast<R extends Request>(request: R): Promise<ReplyOf<R['kind']>[]> {
    const frames = encode(request, this.#codec);
    return Promise.all(this.#agents.map((agent) => this.#exchange<R['kind']>(agent, frames, request.kind)));
  }

  scatter<R extends Request>(requestFor: (agent: number) => R): Promise<ReplyOf<R['kind']>[]> {
    return Promise.all(this.#agents.map((_, agent) => this.ask(agent, requestFor(agent))));
  }

  ask<R extends Request>(agent: number, request: R): Promise<ReplyOf<R['kind']>> {
    return this.#exchange<R['kind']>(this.#agents[agent], encode(request, this.#codec), request.kind);
  }

  async #exchange<Kind extends Reply['kind']>(
    agent: AgentLink,
    frames: Frames,
    kind: Kind,
  ): Promise<ReplyOf<Kind>> {
    this.bytesDown += bytesIn(frames);
    await agent.link.send(frames);
    return this.#receive(agent, kind);
  }

  async #receive<Kind extends Reply['kind']>({ name, link }: AgentLink, kind: Kind): Promise<ReplyOf<Kind>> {
    let reply: Reply;
    try {
      const frames = await link.receive();
      this.bytesUp += bytesIn(frames);
      reply = checkReply(decode(frames).message);
    } catch (error) {
      throw new RunError(
        `${name} ${error instanceof LinkError ? 'was lost' : 'failed'} ${this.when}: ${messageOf(error)}`,
      );
    }
    if (reply.kind === 'failure')
      throw new FAILURES[reply.cause](`${name} failed ${this.when}: ${reply.message}`);
    if (reply.kind !== kind)
      throw new RunError(`${name} failed ${this.when}: it answered "${kind}" with "${reply.kind}"`);
    return reply as ReplyOf<Kind>;
  }
}
