// Gathers dispatches until a result is needed, so that many steps cost one trip to the device.
import { concatenated } from '../../../base/collections.js';
import type { PhaseTimer } from '../../../base/timing/phases.js';
import type { Device, Dispatch } from '../../../devices/gpu/device.js';
import { WORD_BYTES } from './view-layout.js';

/** Bounds what the device is handed at once. */
const MOST = { dispatches: 2048, words: 2 ** 20 };

/** An idle device is soon given a little work, and each later batch is gathered while it runs the one before. */
const FIRST_DISPATCHES = 16;

export class CrowdQueue {
  #dispatches: Dispatch[] = [];
  #given: Uint32Array[] = [];
  #givenWords = 0;
  #readers: ((results: Uint32Array) => void)[] = [];
  #resultWords = 0;
  #running = Promise.resolve();
  #enough = FIRST_DISPATCHES;

  constructor(
    private readonly gpu: Device,
    private readonly timer: PhaseTimer,
  ) {}

  get isFull(): boolean {
    return this.#dispatches.length >= MOST.dispatches || this.#givenWords + this.#resultWords >= MOST.words;
  }

  /** Sets the device to work on what has gathered, if that is enough. Nothing else may use it before `flush`. */
  async sendAhead(): Promise<void> {
    if (this.#dispatches.length < this.#enough && !this.isFull) return;
    await this.#running;
    this.#enough = Math.min(MOST.dispatches, 2 * this.#enough);
    this.#running = this.#run(true);
    // The next wait hears of a failure.
    this.#running.catch(() => undefined);
  }

  add(dispatch: Dispatch): void {
    this.#dispatches.push(dispatch);
  }

  /** With a thread for each of so many items. The launch's first word is to be that of the first item. */
  addOver(
    count: number,
    threads: number,
    { kernel, buffers, launch }: Omit<Dispatch, 'workgroups'>,
    from = 0,
  ): void {
    const most = this.gpu.maxWorkgroupsInRow * threads;
    for (let first = from; first < count; first += most)
      this.add({
        kernel,
        buffers,
        launch: [first].concat(launch),
        workgroups: Math.ceil(Math.min(most, count - first) / threads),
      });
  }

  /** Gives the word of `given` at which the data will begin. It is even, so that an f64 can lie there. */
  give({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const words = new Uint32Array(buffer, byteOffset, byteLength / WORD_BYTES);
    const padding = new Uint32Array(words.length % 2);
    this.#given.push(words, padding);
    return (this.#givenWords += words.length + padding.length) - words.length - padding.length;
  }

  /** Likewise for so many words of `results`, which begin as 0. What the reader is given lasts only for its call. */
  take(length: number, read: (words: Uint32Array) => void): number {
    const first = this.#resultWords;
    this.#resultWords += length + (length % 2);
    this.#readers.push((results) => read(results.subarray(first, first + length)));
    return first;
  }

  async flush(): Promise<void> {
    const running = this.#running;
    [this.#running, this.#enough] = [Promise.resolve(), FIRST_DISPATCHES];
    await running;
    await this.#run(false);
  }

  async #run(isAhead: boolean): Promise<void> {
    const [dispatches, given, readers, resultWords] = [
      this.#dispatches,
      concatenated(Uint32Array, this.#given),
      this.#readers,
      this.#resultWords,
    ];
    [this.#dispatches, this.#given, this.#givenWords, this.#readers, this.#resultWords] = [[], [], 0, [], 0];
    if (dispatches.length === 0) return;
    const resultBytes = resultWords * WORD_BYTES;
    const results = new Uint32Array(
      await this.gpu.run({ dispatches, given, resultBytes, zeroedBytes: resultBytes, isAhead }, this.timer),
      0,
      resultWords,
    );
    for (const read of readers) read(results);
  }
}
