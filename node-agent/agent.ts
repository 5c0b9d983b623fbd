// A node agent: serves one partition over one link, a request at a time.
import { availableParallelism, hostname } from 'node:os';
import { CapacityError, messageOf, NoDeviceError, OverflowError } from '../src/base/errors.js';
import { buildName } from '../src/base/package.js';
import { quote } from '../src/base/text.js';
import { systemClock, type Clock } from '../src/base/timing/clock.js';
import { PEER_FIGURES } from '../src/base/timing/peer-traffic.js';
import { PHASES, PhaseTimer } from '../src/base/timing/phases.js';
import { formatBytes } from '../src/base/words.js';
import { BACKENDS } from '../src/devices/backends.js';
import { handler, type Handler } from '../src/wire/calls.js';
import {
  bytesIn,
  decode,
  encode,
  MAX_MESSAGE_BYTES,
  type CodecName,
  type Frames,
} from '../src/wire/codecs.js';
import { LinkError, type Link } from '../src/wire/link.js';
import { ECHO, headerOf, HELLO, LAP, PROBE, TIME, UNLOAD, type Failure } from '../src/wire/messages.js';
import { isRelease } from '../src/wire/peer-messages.js';
import { IN_PROCESS_NETWORK, type PeerNetwork } from '../src/wire/peer-network.js';
import { PeerError, Peers } from '../src/wire/peers.js';
import { FAMILIES, type Families } from './families.js';
import { collectGarbage, type Host } from './host.js';
import { startPulse } from './pulse.js';

function failureOf(error: unknown): Failure {
  if (error instanceof PeerError) return { cause: 'peer', message: error.message, peer: error.peer };
  return {
    cause:
      error instanceof CapacityError ? 'capacity' : error instanceof NoDeviceError ? 'noDevice' : 'other',
    message: messageOf(error),
    overflow: error instanceof OverflowError ? { index: error.index, limit: error.limit } : undefined,
  };
}

const framesOf = (kind: string, reply: object, epoch?: number, codec: CodecName = 'typed'): Frames =>
  encode({ kind, ...reply, epoch }, codec);

export class Agent {
  readonly #timer: PhaseTimer;
  readonly #peers: Peers;
  readonly #handlers: readonly Handler[];
  #host: Host | undefined;
  #lastEpoch = 0;
  #isAtWork = false;

  constructor(
    private readonly clock: Clock = systemClock,
    private readonly families: Families = FAMILIES,
    network: PeerNetwork = IN_PROCESS_NETWORK,
  ) {
    this.#timer = new PhaseTimer(clock);
    this.#peers = new Peers(network, this.#timer, clock);
    this.#handlers = [
      ...this.#peers.handlers,
      handler(PROBE, ({ backend, gpuApi }) => BACKENDS[backend].findDevice(gpuApi)),
      handler(UNLOAD, () => this.#unload()),
      handler(LAP, ({ mostSpans }) => {
        const { seconds, spans } = this.#timer.lap(mostSpans);
        const traffic = this.#peers.lap();
        return {
          seconds: Float64Array.from(PHASES, (phase) => seconds[phase]),
          spans,
          peerTraffic: Float64Array.from(PEER_FIGURES, (figure) => traffic[figure]),
        };
      }),
      handler(TIME, () => ({ nowMs: clock.nowMs() })),
      handler(ECHO, (request) => request),
    ];
  }

  /** Returns when the coordinator is gone. */
  async serve(link: Link): Promise<void> {
    const endPulse = startPulse(
      this.clock,
      () => (this.#isAtWork ? this.#lastEpoch : undefined),
      () => this.#peers.isWaiting,
      () => void link.send(framesOf('pulse', {}, this.#lastEpoch)),
    );
    try {
      await link.send(
        framesOf(HELLO.kind, { release: buildName(), host: hostname(), cores: availableParallelism() }, 0),
      );
      for (let next: Promise<Frames> | undefined; ;) {
        const request = await (next ?? link.receive());
        next = this.#peers.isInUse ? this.#nextRequest(link) : undefined;
        // An agent without peers has no wait to end.
        if (isRelease(request)) continue;
        this.#isAtWork = true;
        const answer = await this.#answer(request);
        this.#isAtWork = false;
        this.#timer.enter('wait');
        if (answer) await link.send(answer);
      }
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
    } finally {
      endPulse();
      this.close();
    }
  }

  /** It listens while the agent is at work, which may be a wait for a peer that will never answer. */
  #nextRequest(link: Link): Promise<Frames> {
    const next = link.receive().then((frames) => {
      if (!isRelease(frames)) return frames;
      this.#peers.release();
      return this.#nextRequest(link);
    });
    next.catch(() => this.#peers.release());
    return next;
  }

  /** Gives the device back. */
  close(): void {
    this.#peers.close();
    this.#closeHost();
  }

  #closeHost(): void {
    this.#host?.close();
    this.#host = undefined;
  }

  async #unload(): Promise<object> {
    const sharedBytes = this.#host?.sharedBytes ?? 0;
    this.#closeHost();
    await collectGarbage(sharedBytes);
    return {};
  }

  async #loaderOf(kind: string): Promise<Handler> {
    if (!Object.hasOwn(this.families, kind))
      throw new Error(
        `${this.#host ? 'its partition takes no' : 'no partition is loaded for'} ${quote(kind)}`,
      );
    const openHost = await this.families[kind]();
    const accept: Handler['accept'] = (message) => {
      const open = openHost(message);
      return async () => {
        await this.#unload();
        this.#host = await open(this.#timer, this.#peers);
        return { device: this.#host.device, width: this.#host.width };
      };
    };
    return { kind, accept };
  }

  /** A stale request gets none. */
  async #answer(frames: Frames): Promise<Frames | undefined> {
    const timer = this.#timer;
    let epoch: number | undefined;
    try {
      timer.enter('deserialize');
      const earlierMs = timer.totalMs('deserialize');
      const { message, codec } = decode(frames);
      const { kind } = ({ epoch } = headerOf(message));
      if (epoch === undefined) throw new Error('a message has no epoch');
      if (epoch <= this.#lastEpoch) return undefined;
      this.#lastEpoch = epoch;
      this.#peers.codec = codec;
      const isAsked = (each: Handler): boolean => each.kind === kind;
      const { accept, phase = 'compute' } =
        this.#host?.handlers.find(isAsked) ?? this.#handlers.find(isAsked) ?? (await this.#loaderOf(kind));
      const work = accept(message);
      timer.enter(phase);
      // The messages that begin and end a lap are no part of the work that it times.
      if (phase === 'wait') timer.shift(timer.totalMs('deserialize') - earlierMs, 'deserialize', 'wait');
      const reply = await work();
      if (phase !== 'wait') timer.enter('serialize');
      const answer = framesOf(kind, reply, epoch, codec);
      if (bytesIn(answer) <= MAX_MESSAGE_BYTES) return answer;
      throw new Error(`its answer is past the limit of ${formatBytes(MAX_MESSAGE_BYTES)} for a message`);
    } catch (error) {
      return framesOf('failure', failureOf(error), epoch);
    }
  }
}
