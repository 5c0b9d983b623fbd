// A node agent: serves one partition over one link, a request at a time.
import { availableParallelism, hostname } from 'node:os';
import { CapacityError, messageOf, NoDeviceError, OverflowError } from '../src/base/errors.js';
import { buildName } from '../src/base/package.js';
import { systemClock, type Clock } from '../src/base/timing/clock.js';
import { PHASES, PhaseTimer, type Phase } from '../src/base/timing/phases.js';
import { formatBytes } from '../src/base/words.js';
import { backends as allBackends, type Backends } from '../src/numerical/engines/open.js';
import {
  bytesIn,
  decode,
  encode,
  MAX_MESSAGE_BYTES,
  type CodecName,
  type Frames,
} from '../src/wire/codecs.js';
import { LinkError, type Link } from '../src/wire/link.js';
import { checkRequest, epochOf, type Reply, type Request } from '../src/wire/messages.js';
import { Holding } from './numerical/host.js';
import { startPulse } from './pulse.js';

function failureOf(error: unknown): Reply {
  if (error instanceof OverflowError) return { kind: 'overflow', object: error.object, limit: error.limit };
  const cause =
    error instanceof CapacityError ? 'capacity' : error instanceof NoDeviceError ? 'noDevice' : 'other';
  return { kind: 'failure', cause, message: messageOf(error) };
}

/** Where it is not `compute`. */
const PHASE_OF: Partial<Record<Request['kind'], Phase>> = {
  read: 'transfer',
  write: 'transfer',
  readMembranes: 'transfer',
  insertMembranes: 'transfer',
  lap: 'wait',
};

const framesOf = (reply: Reply, epoch?: number, codec: CodecName = 'typed'): Frames =>
  encode({ ...reply, epoch }, codec);

export class Agent {
  readonly #clock: Clock;
  readonly #backends: Backends;
  readonly #timer: PhaseTimer;
  readonly #holding: Holding;
  #lastEpoch = 0;
  #isAtWork = false;

  constructor(clock: Clock = systemClock, backends: Backends = allBackends) {
    this.#clock = clock;
    this.#backends = backends;
    this.#timer = new PhaseTimer(clock);
    this.#holding = new Holding(backends, this.#timer);
  }

  /** Returns when the coordinator is gone. */
  async serve(link: Link): Promise<void> {
    const endPulse = startPulse(
      this.#clock,
      () => (this.#isAtWork ? this.#lastEpoch : undefined),
      () => void link.send(framesOf({ kind: 'pulse' }, this.#lastEpoch)),
    );
    try {
      await link.send(
        framesOf({ kind: 'hello', release: buildName(), host: hostname(), cores: availableParallelism() }, 0),
      );
      for (;;) {
        const request = await link.receive();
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

  /** Gives the device back. */
  close(): void {
    this.#holding.close();
  }

  /** A stale request gets none. */
  async #answer(frames: Frames): Promise<Frames | undefined> {
    let epoch: number | undefined;
    try {
      this.#timer.enter('deserialize');
      const earlierMs = this.#timer.totalMs('deserialize');
      const { message, codec } = decode(frames);
      epoch = epochOf(message);
      if (epoch === undefined) throw new Error('a message has no epoch');
      if (epoch <= this.#lastEpoch) return undefined;
      this.#lastEpoch = epoch;
      const request = checkRequest(message);
      this.#timer.enter(PHASE_OF[request.kind] ?? 'compute');
      // The messages that begin and end a lap are no part of the work that it times.
      const isLap = request.kind === 'lap';
      if (isLap) this.#timer.shift(this.#timer.totalMs('deserialize') - earlierMs, 'deserialize', 'wait');
      const reply = await this.#handle(request);
      if (!isLap) this.#timer.enter('serialize');
      const answer = framesOf(reply, epoch, codec);
      if (bytesIn(answer) <= MAX_MESSAGE_BYTES) return answer;
      throw new Error(`its answer is past the limit of ${formatBytes(MAX_MESSAGE_BYTES)} for a message`);
    } catch (error) {
      return framesOf(failureOf(error), epoch);
    }
  }

  async #handle(request: Request): Promise<Reply> {
    const holding = this.#holding;
    switch (request.kind) {
      case 'round':
        return holding.current.round(request);
      case 'probe':
        return { kind: 'probe', ...(await this.#backends.findGpu()) };
      case 'load':
        return holding.load(request);
      case 'loadMembranes':
        return holding.loadMembranes(request);
      case 'unload':
        return holding.unload();
      case 'read':
        return holding.current.read(request);
      case 'write':
        return holding.written.write(request);
      case 'stage':
        return holding.stage(request);
      case 'settle':
        return holding.settle(request);
      case 'lap': {
        const { seconds, spans } = this.#timer.lap(request.mostSpans);
        return { kind: 'lap', seconds: Float64Array.from(PHASES, (phase) => seconds[phase]), spans };
      }
      case 'time':
        return { kind: 'time', nowMs: this.#clock.nowMs() };
      case 'summarize':
        return holding.current.summarize(request);
      case 'echo':
        return request;
      default:
        return holding.membranes.handle(request);
    }
  }
}
