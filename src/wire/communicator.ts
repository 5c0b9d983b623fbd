// The coordinator's collectives. Every request is answered, so each is a scatter or a broadcast, then a gather.
import { CapacityError, LostAgentError, NoDeviceError, OverflowError, RunError } from '../base/errors.js';
import { systemClock, type Clock } from '../base/timing/clock.js';
import { PhaseTimer } from '../base/timing/phases.js';
import { PULSE_INTERVAL_MS, TIMEOUTS } from '../base/timing/timeouts.js';
import { formatBytes } from '../base/words.js';
import type { Call, ReplyOf } from './calls.js';
import { Channel, Traffic, type AgentLink } from './channel.js';
import { bytesIn, encode, MAX_MESSAGE_BYTES, type CodecName, type Frames } from './codecs.js';
import { HELLO } from './messages.js';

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
    return this.#exchange(this.#channels[agent], HELLO, 0);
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
  expectLength(agent: number, { length }: ArrayLike<number>, expected: number): void {
    if (length !== expected) throw this.distrust(agent, 'its answer has the wrong length');
  }

  distrust(agent: number, why: string): LostAgentError {
    this.#channels[agent].drop(why);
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
      const { cause, message, overflow } = answer.failure;
      if (overflow) throw new OverflowError(overflow.index, overflow.limit);
      if (cause !== 'other' && call.mayBeRefused)
        throw new REFUSALS[cause](`${channel.agent.name} failed ${this.when}: ${message}`);
      channel.drop(message);
    }
    throw this.#lossOf(channel);
  }
}
