// A node agent: serves one partition over one link, a request at a time.
import { backends as allBackends, type Backends } from '../src/backends/open.js';
import { CapacityError, messageOf, NoDeviceError } from '../src/model/errors.js';
import { RELEASE } from '../src/package.js';
import { systemClock, type Clock } from '../src/timing/clock.js';
import { PHASES, PhaseTimer } from '../src/timing/phases.js';
import { decode, encode, type CodecName, type Frames } from '../src/wire/codecs.js';
import { LinkError, type Link } from '../src/wire/link.js';
import { checkRequest, type Reply, type Request } from '../src/wire/messages.js';
import { checkSetup, LoadedPartition } from './loaded-partition.js';

function failureOf(error: unknown): Reply {
  const cause =
    error instanceof CapacityError ? 'capacity' : error instanceof NoDeviceError ? 'noDevice' : 'other';
  return { kind: 'failure', cause, message: messageOf(error) };
}

export class Agent {
  readonly #backends: Backends;
  readonly #timer: PhaseTimer;
  #loaded: LoadedPartition | undefined;

  constructor(clock: Clock = systemClock, backends: Backends = allBackends) {
    this.#backends = backends;
    this.#timer = new PhaseTimer(clock);
  }

  /** Returns when the coordinator is gone. */
  async serve(link: Link): Promise<void> {
    try {
      await link.send(encode({ kind: 'hello', release: RELEASE } satisfies Reply, 'typed'));
      for (;;) {
        const answer = await this.#answer(await link.receive());
        this.#timer.enter('wait');
        await link.send(answer);
      }
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
    } finally {
      this.close();
    }
  }

  /** Gives the device back. */
  close(): void {
    this.#loaded?.close();
    this.#loaded = undefined;
  }

  async #answer(frames: Frames): Promise<Frames> {
    let codec: CodecName = 'typed';
    let reply: Reply;
    try {
      this.#timer.enter('deserialize');
      const decoded = decode(frames);
      codec = decoded.codec;
      const request = checkRequest(decoded.message);
      this.#timer.enter('compute');
      reply = await this.#handle(request);
    } catch (error) {
      reply = failureOf(error);
    }
    this.#timer.enter('serialize');
    return encode(reply, codec);
  }

  get #partition(): LoadedPartition {
    if (!this.#loaded) throw new Error('no partition is loaded');
    return this.#loaded;
  }

  async #handle(request: Request): Promise<Reply> {
    switch (request.kind) {
      case 'round':
        return this.#partition.round(request);
      case 'probe':
        return { kind: 'probe', hasHardwareGpu: await this.#backends.hasHardwareGpu() };
      case 'load': {
        checkSetup(request);
        this.close();
        const partition = await this.#backends.open[request.backend](request, this.#timer);
        this.#loaded = new LoadedPartition(partition, request);
        return { kind: 'load', device: partition.device };
      }
      case 'preset':
        return this.#partition.preset(request);
      case 'lap': {
        const seconds = this.#timer.lap();
        return { kind: 'lap', seconds: Float64Array.from(PHASES, (phase) => seconds[phase]) };
      }
      case 'summarize':
        return this.#partition.summarize(request);
      case 'read':
        return this.#partition.read(request);
    }
  }
}
