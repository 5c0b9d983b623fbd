// A card's context: waiting for its work without blocking, and its failures as our errors.
import { setImmediate, setTimeout } from 'node:timers/promises';
import { CapacityError, RunError } from '../../../base/errors.js';
import { findCuda, inThread } from './cards.js';
import { DriverError, STATUS, type Driver } from './driver.js';
import type { Card } from './slow-calls.js';

/** All work goes to the default stream, which runs it in order. */
export const STREAM = 0;

/** A short kernel is awaited in place, since a turn of the event loop would add much to it. */
const SPIN_MS = 1;
/** A timer is late by up to a millisecond, which is little only beside a long kernel. */
const POLL_MS = 50;

/** All devices of a process on one card share it. */
interface Retained {
  readonly handle: Promise<bigint>;
  hasHung?: boolean;
}

/** Making one takes some tenths of a second, so it is kept for the life of the process, unless it fails. */
const kept = new Map<Card, Retained>();

function ourError(error: unknown, { name }: Card, what: string): unknown {
  if (!(error instanceof DriverError)) return error;
  return error.status === STATUS.outOfMemory
    ? new CapacityError(`${name} is out of memory`)
    : new RunError(`${what}: ${error.message}`);
}

export class Context {
  /** False once the card was lost, hangs or is closed. */
  isUsable = true;
  #isWaiting = false;

  private constructor(
    private readonly driver: Driver,
    private readonly handle: bigint,
    private readonly retained: Retained,
    private readonly card: Card,
    private readonly hangMs: number,
  ) {}

  static async open(card: Card, hangMs: number): Promise<Context> {
    const { driver } = await findCuda();
    if (!driver) throw new Error('a card was found without a driver');
    const retained = kept.get(card) ?? { handle: inThread('retainContext', card) };
    kept.set(card, retained);
    try {
      return new Context(driver, await retained.handle, retained, card, hangMs);
    } catch (error) {
      kept.delete(card);
      throw ourError(error, card, `${card.name} could not be opened`);
    }
  }

  /** Every call of the driver goes through here. */
  use<T>(work: (driver: Driver) => T): T {
    if (!this.isUsable) throw new RunError('the GPU was lost');
    try {
      this.driver.cuCtxSetCurrent(this.handle);
      return work(this.driver);
    } catch (error) {
      if (error instanceof DriverError && error.status !== STATUS.outOfMemory) this.#giveUp();
      throw ourError(error, this.card, 'the GPU was lost');
    }
  }

  /** A context stays unusable after a fault. Once it is released, a later run gets a new one. */
  #giveUp(): void {
    this.isUsable = false;
    if (kept.get(this.card) !== this.retained) return;
    kept.delete(this.card);
    try {
      this.driver.cuDevicePrimaryCtxRelease(this.card.handle);
    } catch {
      // The card is gone, and its context with it.
    }
  }

  /** `free` is left out while a kernel of ours runs or any hangs, since it would wait. That memory goes with the process. */
  close(free: (driver: Driver) => void): void {
    try {
      if (this.isUsable && !this.#isWaiting && !this.retained.hasHung) this.use(free);
    } catch {
      // The card was lost, and has nothing left to free.
    }
    this.isUsable = false;
  }

  compile(ptx: string, name: string): Promise<{ module: bigint; kernel: bigint }> {
    return inThread('compile', { context: this.handle, ptx, name }).catch((error: unknown) => {
      throw ourError(error, this.card, "NVIDIA's driver could not compile a kernel");
    });
  }

  get #isIdle(): boolean {
    return this.use((driver) => driver.cuStreamQuery(STREAM));
  }

  async idle(maySpin = true): Promise<void> {
    this.#isWaiting = true;
    for (const startMs = performance.now(); !this.#isIdle;) {
      const waitedMs = performance.now() - startMs;
      if (waitedMs > this.hangMs) {
        this.isUsable = false;
        this.retained.hasHung = true;
        throw new RunError(`the GPU gave no answer in ${this.hangMs / 1000} s`);
      }
      if (!maySpin || waitedMs > SPIN_MS) await (waitedMs > POLL_MS ? setTimeout(1) : setImmediate());
    }
    this.#isWaiting = false;
  }
}
