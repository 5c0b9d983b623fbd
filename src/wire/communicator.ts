// The coordinator's collectives. Every request is answered, so each is a scatter or a broadcast, then a gather.
import { CapacityError, LostAgentError, NoDeviceError, OverflowError, RunError } from '../base/errors.js';
import { systemClock, type Clock } from '../base/timing/clock.js';
import { PhaseTimer } from '../base/timing/phases.js';
import { PULSE_INTERVAL_MS, TIMEOUTS } from '../base/timing/timeouts.js';
import { formatBytes } from '../base/words.js';
import type { Call, ReplyOf } from './calls.js';
import { Channel, Traffic, type AgentLink } from './channel.js';
import { bytesIn, encode, MAX_MESSAGE_BYTES, type CodecName, type Frames } from './codecs.js';
import { HELLO, TIME } from './messages.js';
import { RELEASE, type Listening } from './peer-messages.js';

/** Agents that were started together. */
export interface AgentGroup {
  readonly agents: readonly AgentLink[];
  readonly hangMs?: number;
  /** How they are to listen for each other, if that is needed. */
  readonly listening?: Listening;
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

/** An agent has given up its request, since it cannot have what it needs of another. */
class PeerFailure extends Error {
  constructor(
    message: string,
    readonly agent: number,
    readonly peer?: number,
  ) {
    super(message);
  }
}

const REFUSALS = { capacity: CapacityError, noDevice: NoDeviceError };

export class Communicator {
  /** Completes "agent 2 was lost ...". */
  when = 'while starting';
  readonly timer: PhaseTimer;
  readonly traffic: Traffic;
  readonly hangMs: number;
  readonly clock: Clock;
  readonly listening: Listening;
  /** Whether agents have been connected to each other. */
  hasPeers = false;
  /** How many links have broken, at each of their two ends. */
  readonly #brokenLinks = new Map<Channel, number>();
  readonly #everyone: readonly Channel[];
  #channels: readonly Channel[];
  #codec: CodecName;
  #epoch = 0;
  /** Ends the watch for agents that hang. */
  readonly close: () => void;

  constructor(
    { agents, hangMs, listening }: Omit<AgentGroup, 'close'>,
    codec: CodecName,
    clock: Clock = systemClock,
  ) {
    this.clock = clock;
    this.timer = new PhaseTimer(clock);
    this.traffic = new Traffic(this.timer);
    this.#channels = this.#everyone = agents.map((agent) => new Channel(agent, this.traffic));
    this.#codec = codec;
    this.hangMs = hangMs ?? TIMEOUTS.hangMs;
    this.listening = listening ?? { silenceMs: TIMEOUTS.silenceMs };
    this.close = clock.every(PULSE_INTERVAL_MS, () => {
      for (const channel of this.#channels) channel.tick(PULSE_INTERVAL_MS, this.hangMs);
    });
  }

  /** By rank. */
  get agents(): AgentLink[] {
    return this.#channels.map(({ agent }) => agent);
  }

  /** By rank. */
  get weights(): number[] {
    return this.agents.map(({ weight }) => weight ?? 1);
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
  greet(agent: number): Promise<ReplyOf<typeof HELLO>> {
    const channel = this.#channels[agent];
    return (channel.greeting ??= this.#exchange(channel, HELLO, 0));
  }

  broadcast<Request, Reply>(call: Call<Request, Reply>, request: NoInfer<Request>): Promise<Reply[]> {
    const frames = this.#encode(call, request);
    return allDone(this.#channels.map((channel) => this.#exchange(channel, call, this.#epoch, frames)));
  }

  scatter<Request, Reply>(
    call: Call<Request, Reply>,
    requestFor: (agent: number) => NoInfer<Request>,
  ): Promise<Reply[]> {
    return allDone(this.#channels.map((_, agent) => this.ask(agent, call, requestFor(agent))));
  }

  /** A scatter in which agents wait for each other. When one fails, the others are released. Those without a request sit out. */
  async together<Request, Reply>(
    call: Call<Request, Reply>,
    requestFor: (agent: number) => NoInfer<Request> | undefined,
  ): Promise<(Reply | undefined)[]> {
    const errors: Error[] = [];
    const release = (error: Error): never => {
      if (errors.push(error) === 1)
        for (const { agent, loss } of this.#channels) if (!loss) void agent.link.send(RELEASE);
      throw error;
    };
    try {
      const requests = this.#channels.map((_, agent) => requestFor(agent));
      return await allDone(
        requests.map(async (request, agent) =>
          request ? this.ask(agent, call, request).catch(release) : undefined,
        ),
      );
    } catch {
      throw (
        errors.find((error) => !(error instanceof PeerFailure)) ??
        (await this.#brokenLink(errors[0] as PeerFailure))
      );
    }
  }

  /** Once the run is safely past them, they were chance. */
  forgetBrokenLinks(): void {
    this.#brokenLinks.clear();
  }

  /** A link may break once by chance, and is then made anew. An agent is dropped at its second broken link. */
  async #brokenLink({ message, agent, peer = agent }: PeerFailure): Promise<LostAgentError> {
    // The peer may have died after its answer.
    await this.broadcast(TIME, {});
    const [own, other] = [this.#channels[agent], this.#channels.at(peer) ?? this.#channels[agent]];
    const breaksAt = (end: Channel): number => this.#brokenLinks.get(end) ?? 0;
    for (const end of new Set([own, other])) this.#brokenLinks.set(end, breaksAt(end) + 1);
    const [worse, better] = breaksAt(own) > breaksAt(other) ? [own, other] : [other, own];
    if (breaksAt(worse) > 1)
      return this.distrust(
        this.#channels.indexOf(worse),
        `its link to ${better.agent.name} failed: ${message}`,
        'was lost',
      );
    return new LostAgentError(
      `the link from ${own.agent.name} to ${other.agent.name} failed ${this.when}: ${message}`,
    );
  }

  /** An agent is asked one thing at a time. */
  async ask<Request, Reply>(
    agent: number,
    call: Call<Request, Reply>,
    request: NoInfer<Request>,
  ): Promise<Reply> {
    const frames = this.#encode(call, request);
    return this.#exchange(this.#channels[agent], call, this.#epoch, frames);
  }

  /** An agent whose answer has not the size that was asked for cannot be trusted with more. */
  expectLength(agent: number, { length }: ArrayLike<unknown>, expected: number): void {
    if (length !== expected) throw this.distrust(agent, 'its answer has the wrong length');
  }

  distrust(agent: number, why: string, verb?: 'was lost'): LostAgentError {
    this.#channels[agent].drop(why, verb);
    return this.#lossOf(this.#channels[agent]);
  }

  #encode<Request>({ kind }: Call<Request, unknown>, request: Request): Frames {
    this.timer.enter('serialize');
    const frames = encode({ kind, ...request, epoch: ++this.#epoch }, this.#codec);
    if (bytesIn(frames) <= MAX_MESSAGE_BYTES) return frames;
    const [size, limit] = [bytesIn(frames), MAX_MESSAGE_BYTES].map(formatBytes);
    throw new RunError(`a message to the agents takes ${size}, and the limit is ${limit}`);
  }

  #lossOf({ agent, loss }: Channel): LostAgentError {
    return new LostAgentError(`${agent.name} ${loss?.verb} ${this.when}: ${loss?.why}`);
  }

  async #exchange<Reply>(
    channel: Channel,
    call: Call<unknown, Reply>,
    epoch: number,
    frames?: Frames,
  ): Promise<Reply> {
    const answer = await channel.exchange(call, epoch, frames);
    if (answer && 'reply' in answer) return answer.reply;
    if (answer) {
      const { cause, message, overflow, peer } = answer.failure;
      if (cause === 'peer')
        throw new PeerFailure(message, this.#channels.indexOf(channel), peer ?? undefined);
      if (overflow) throw new OverflowError(overflow.index, overflow.limit);
      if (cause !== 'other' && call.mayBeRefused)
        throw new REFUSALS[cause](`${channel.agent.name} failed ${this.when}: ${message}`);
      channel.drop(message);
    }
    throw this.#lossOf(channel);
  }
}
