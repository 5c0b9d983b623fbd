// Hands a job's items to a team's threads, through shared words, and tells the leader when the job is over.

/** Words lie two cache lines apart, since a processor fetches lines in pairs and threads would contend for them. */
const STRIDE = 32;
const TICKET = 0;
const IS_OPEN = STRIDE;
const HELPING = 2 * STRIDE;
const FIRST_QUEUE = 3 * STRIDE;

/** Waking from sleep takes longer than a short step, so a thread first watches for a while. */
const SPIN_MS = 0.5;

/** Gives whether the word has changed. */
function awaitChange(words: Int32Array, index: number, from: number, timeoutMs: number): boolean {
  for (const untilMs = performance.now() + SPIN_MS; performance.now() < untilMs;) {
    for (let turn = 0; turn < 64; turn++) if (Atomics.load(words, index) !== from) return true;
  }
  return Atomics.wait(words, index, from, timeoutMs) !== 'timed-out';
}

export class WorkQueue {
  readonly #words: Int32Array;
  readonly #threads: number;

  constructor(readonly buffer: SharedArrayBuffer) {
    this.#words = new Int32Array(buffer);
    this.#threads = (this.#words.length - FIRST_QUEUE) / STRIDE;
  }

  static create(threads: number): WorkQueue {
    return new WorkQueue(
      new SharedArrayBuffer((FIRST_QUEUE + threads * STRIDE) * Int32Array.BYTES_PER_ELEMENT),
    );
  }

  /** A thread's queue has the same items in every job of one size, so they stay in its core's cache. */
  open(itemCount: number): void {
    const words = this.#words;
    for (let thread = 0; thread < this.#threads; thread++) {
      words[FIRST_QUEUE + thread * STRIDE] = Math.ceil((itemCount * thread) / this.#threads);
      words[FIRST_QUEUE + thread * STRIDE + 1] = Math.ceil((itemCount * (thread + 1)) / this.#threads);
    }
    Atomics.store(words, IS_OPEN, 1);
    Atomics.add(words, TICKET, 1);
    Atomics.notify(words, TICKET);
  }

  /** The thread's next item or, when its queue is empty, another's. */
  claim(thread: number): number | undefined {
    const words = this.#words;
    for (let passed = 0; passed < this.#threads; passed++) {
      const queue = FIRST_QUEUE + ((thread + passed) % this.#threads) * STRIDE;
      if (Atomics.load(words, queue) >= words[queue + 1]) continue;
      const item = Atomics.add(words, queue, 1);
      if (item < words[queue + 1]) return item;
    }
    return undefined;
  }

  /** Lets no more helpers in, and gives whether the last has left. One that slept through is not waited for. */
  close(timeoutMs: number): boolean {
    const words = this.#words;
    Atomics.store(words, IS_OPEN, 0);
    for (let helping; (helping = Atomics.load(words, HELPING)) > 0;) {
      if (!awaitChange(words, HELPING, helping, timeoutMs)) return false;
    }
    return true;
  }

  /** A helper's main loop. If `help` throws, the helper never leaves the job, so the job cannot pass for done. */
  serve(help: () => void): never {
    const words = this.#words;
    for (let ticket = 0; ;) {
      awaitChange(words, TICKET, ticket, Infinity);
      ticket = Atomics.load(words, TICKET);
      Atomics.add(words, HELPING, 1);
      if (Atomics.load(words, IS_OPEN)) help();
      if (Atomics.sub(words, HELPING, 1) === 1) Atomics.notify(words, HELPING);
    }
  }
}
