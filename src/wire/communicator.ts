// The coordinator's collectives. Every request is answered, so each is a scatter or a broadcast, then a gather.
import { CapacityError, LostAgentError, NoDeviceError, OverflowError, RunError } from '../base/errors.js';
import { systemClock, type Clock } from '../base/timing/clock.js';
import { PhaseTimer } from '../base/timing/phases.js';
import { PULSE_INTERVAL_MS, TIMEOUTS } from '../base/timing/timeouts.js';
import { formatBytes } from '../base/words.js';
import { Channel, Traffic, type AgentLink } from './channel.js';
import { bytesIn, encode, MAX_MESSAGE_BYTES, type CodecName, type Frames } from './codecs.js';
import type { Reply, ReplyOf, Request } from './messages.js';

/** Agents that were started together. */
export interface AgentGroup {
  readonly agents: readonly AgentLink[];
  readonly hangMs?: number;
  /** Returns when all have ended. */
  close(): Promise<void>;
}

/** Like Promise.all, but nothing is still on its way when it fails. */
export function allDone<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  return Promise.all(promises).catch(async (error: unknown) => {
    await Promise.allSettled(promises);
    throw error;
  });
}

const REFUSALS = { capacity: CapacityError, noDevice: NoDeviceError };

/** Only a partition that is opened, or that grows, can be too big. At other times, it is the device that has a fault. */
const MAY_BE_REFUSED = new Set<Reply['kind']>([
  'load',
  'stage',
  'loadMembranes',
  'claim',
  'step',
  'insertMembranes',
  'keepMembranes',
]);

export class Communicator {
  /** Completes "agent 2 was lost ...". */
  when = 'while starting';
  readonly timer: PhaseTimer;
  readonly traffic: Traffic;
  readonly hangMs: number;
  readonly clock: Clock;
  readonly #everyone: readonly Channel[];
  #channels: readonly Channel[];
  #codec: CodecName;
  #epoch = 0;
  /** Ends the watch for agents that hang. */
  readonly close: () => void;

  constructor({ agents, hangMs }: Omit<AgentGroup, 'close'>, codec: CodecName, clock: Clock = systemClock) {
    this.clock = clock;
    this.timer = new PhaseTimer(clock);
    this.traffic = new Traffic(this.timer);
    this.#channels = this.#everyone = agents.map((agent) => new Channel(agent, this.traffic));
    this.#codec = codec;
    this.hangMs = hangMs ?? TIMEOUTS.hangMs;
    this.close = clock.every(PULSE_INTERVAL_MS, () => {
      for (const channel of this.#channels) channel.tick(PULSE_INTERVAL_MS, this.hangMs);
    });
  }

  /** By rank. */
  get agents(): AgentLink[] {
    return this.#channels.map(({ agent }) => agent);
  }

  /** By rank. */
  get awaitedMs(): number[] {
    return this.#channels.map(({ awaitedMs }) => awaitedMs);
  }

  /** For a profile, which tries the first few agents at a time, with each codec. */
  use(agentCount: number, codec: CodecName): void {
    this.#channels = this.#everyone.slice(0, agentCount);
    this.#codec = codec;
  }

  /** Closes the ranks, and gives those that are out with what became of them. */
  regroup(): { name: string; message: string }[] {
    const lost = this.#channels.filter(({ loss }) => loss);
    this.#channels = this.#channels.filter(({ loss }) => !loss);
    return lost.map((channel) => ({ name: channel.agent.name, message: this.#lossOf(channel).message }));
  }

  /** Every agent speaks first. */
  greet(agent: number): Promise<ReplyOf<'hello'>> {
    return this.#exchange(this.#channels[agent], 'hello', 0);
  }

  broadcast<R extends Request>(request: R): Promise<ReplyOf<R['kind']>[]> {
    const frames = this.#encode(request);
    return allDone(
      this.#channels.map((channel) => this.#exchange<R['kind']>(channel, request.kind, this.#epoch, frames)),
    );
  }

  scatter<R extends Request>(requestFor: (agent: number) => R): Promise<ReplyOf<R['kind']>[]> {
    return allDone(this.#channels.map((_, agent) => this.ask(agent, requestFor(agent))));
  }

  /** An agent is asked one thing at a time. */
  async ask<R extends Request>(agent: number, request: R): Promise<ReplyOf<R['kind']>> {
    const frames = this.#encode(request);
    return this.#exchange<R['kind']>(this.#channels[agent], request.kind, this.#epoch, frames);
  }

  /** An agent whose answer has not the size that was asked for cannot be trusted with more. */
  expectLength(agent: number, { length }: ArrayLike<number>, expected: number): void {
    if (length !== expected) throw this.distrust(agent, 'its answer has the wrong length');
  }

  distrust(agent: number, why: string): LostAgentError {
    this.#channels[agent].drop(why);
    return this.#lossOf(this.#channels[agent]);
  }

  #encode(request: Request): Frames {
    this.timer.enter('serialize');
    const frames = encode({ ...request, epoch: ++this.#epoch }, this.#codec);
    if (bytesIn(frames) <= MAX_MESSAGE_BYTES) return frames;
    const [size, limit] = [bytesIn(frames), MAX_MESSAGE_BYTES].map(formatBytes);
    throw new RunError(`a message to the agents takes ${size}, and the limit is ${limit}`);
  }

  #lossOf({ agent, loss }: Channel): LostAgentError {
    return new LostAgentError(`${agent.name} ${loss?.verb} ${this.when}: ${loss?.why}`);
  }

  async #exchange<Kind extends Reply['kind']>(
    channel: Channel,
    kind: Kind,
    epoch: number,
    frames?: Frames,
  ): Promise<ReplyOf<Kind>> {
    const reply = await channel.exchange(epoch, frames);
    if (reply?.kind === kind) return reply as ReplyOf<Kind>;
    if (reply?.kind === 'overflow') throw new OverflowError(reply.object, reply.limit);
    if (reply?.kind === 'failure') {
      const { cause, message } = reply;
      if (cause !== 'other' && MAY_BE_REFUSED.has(kind))
        throw new REFUSALS[cause](`${channel.agent.name} failed ${this.when}: ${message}`);
      channel.drop(message);
    } else if (reply) channel.drop(`it answered "${kind}" with "${reply.kind}"`);
    throw this.#lossOf(channel);
  }
}
