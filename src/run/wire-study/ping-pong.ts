// Times round trips to a child process, over bare ZeroMQ sockets.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { curveKeyPair, Router } from 'zeromq';
import { RunError } from '../../base/errors.js';
import { programPath } from '../../base/package.js';
import { Child } from '../../base/processes/child.js';
import { TIMEOUTS } from '../../base/timing/timeouts.js';
import { LEAVE_MS, newIdentity } from '../../wire/agent-process.js';
import { bytesIn, decode, encode, MAX_MESSAGE_BYTES, type Frames } from '../../wire/codecs.js';
import { RAW_MARK, TIMES, type EchoBriefing } from './echo-protocol.js';
import type { Legs, Series, WireLink } from './wire-study.js';

export interface Trip extends Legs<number> {
  readonly seconds: number;
  readonly wireBytes: number;
}

/** One round trip as this end timed it, in milliseconds. */
interface Lap {
  readonly all: number;
  readonly serialize: number;
  readonly deserialize: number;
  readonly wireBytes: number;
}

export class PingPong {
  readonly #identity = Buffer.from(newIdentity());
  readonly #router: Router;
  #peer: Child | undefined;
  #folder: string | undefined;
  #laps: Lap[] = [];

  private constructor(curveSecretKey?: string) {
    this.#router = new Router({
      linger: 0,
      maxMessageSize: MAX_MESSAGE_BYTES,
      receiveTimeout: TIMEOUTS.hangMs,
      ...(curveSecretKey && { curveServer: true, curveSecretKey }),
    });
  }

  static async open({ transport, curve }: WireLink): Promise<PingPong> {
    const [own, other] = curve ? [curveKeyPair(), curveKeyPair()] : [];
    const pingPong = new PingPong(own?.secretKey);
    const keys = own &&
      other && {
        curveServerKey: own.publicKey,
        curvePublicKey: other.publicKey,
        curveSecretKey: other.secretKey,
      };
    await pingPong.#connect(transport, keys).catch(async (error: unknown) => {
      await pingPong.close();
      throw error;
    });
    return pingPong;
  }

  async #connect(transport: WireLink['transport'], curve: EchoBriefing['curve']): Promise<void> {
    if (transport === 'ipc') this.#folder = mkdtempSync(join(tmpdir(), 'vesicle-'));
    await this.#router.bind(this.#folder ? `ipc://${join(this.#folder, 'echo')}` : 'tcp://127.0.0.1:*');
    const briefing: EchoBriefing = {
      endpoint: this.#router.lastEndpoint ?? '',
      identity: String(this.#identity),
      curve,
    };
    this.#peer = new Child([process.execPath, programPath('echo')], briefing);
    void this.#peer.ended.then(() => this.#router.close());
    await this.#receive();
  }

  async #receive(): Promise<Frames> {
    for (;;) {
      const [sender, ...frames] = await this.#router.receive().catch(async () => {
        const isSilent = !this.#router.closed;
        this.#peer?.kill();
        const why = isSilent ? `gave no answer in ${TIMEOUTS.hangMs / 1000} s` : await this.#peer?.ended;
        throw new RunError(`the far end of the ping-pong ${why}`);
      });
      if (sender.equals(this.#identity)) return frames;
    }
  }

  /** Makes one round trip, and returns its seconds. With `raw`, it overwrites the first byte of the arrays. */
  async bounce(
    arrays: readonly (Uint8Array | Float32Array | Float64Array)[],
    codec: Series['codec'],
  ): Promise<number> {
    const bare =
      codec === 'raw'
        ? arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength))
        : [];
    if (codec === 'raw') bare[0][0] = RAW_MARK;
    const startMs = performance.now();
    const frames = codec === 'raw' ? bare : encode({ arrays }, codec);
    const encodedMs = codec === 'raw' ? startMs : performance.now();
    await this.#router.send([this.#identity, ...frames]);
    const answer = await this.#receive();
    const receivedMs = performance.now();
    if (codec !== 'raw') decode(answer);
    const endMs = codec === 'raw' ? receivedMs : performance.now();
    this.#laps.push({
      all: endMs - startMs,
      serialize: encodedMs - startMs,
      deserialize: endMs - receivedMs,
      wireBytes: bytesIn(frames),
    });
    return (endMs - startMs) / 1000;
  }

  /** The trips since the last call, each as the mean of its two ways. */
  async trips(): Promise<Trip[]> {
    await this.#router.send([this.#identity, ...TIMES]);
    const far = new Float64Array(new Uint8Array((await this.#receive())[0]).buffer);
    return this.#laps.splice(0).map(({ all, wireBytes, ...own }, trip) => {
      const [seconds, deserialize, serialize] = [
        all,
        own.deserialize + far[2 * trip],
        own.serialize + far[2 * trip + 1],
      ].map((ms) => ms / 2000);
      return { seconds, serialize, deserialize, send: seconds - serialize - deserialize, wireBytes };
    });
  }

  async close(): Promise<void> {
    await this.#peer?.stop(LEAVE_MS);
    this.#router.close();
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }
}
