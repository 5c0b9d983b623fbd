// Threads that work through a job's items together. The calling thread leads, and does its share.
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads';
import { messageOf, RunError } from '../../base/errors.js';
import { Breather } from '../../base/timing/clock.js';
import { JobMemory, type JobBuffers } from './job-memory.js';
import { WorkQueue } from './work-queue.js';

/** One thread's part. Given an order, which must survive JSON, it gives what is to be done for an item. */
export type Work<Order> = (order: Order, memory: JobMemory) => (item: number) => void;

/** What a helper is started with. */
export interface HelperData<Setup> {
  readonly setup: Setup;
  readonly thread: number;
  readonly queue: SharedArrayBuffer;
  readonly memory: JobBuffers;
  /** New buffers arrive here when the job's memory grows. */
  readonly port: MessagePort;
}

/** How often a waiting leader looks whether a helper has died. */
const CHECK_INTERVAL_MS = 20;

export class Team<Order> {
  readonly #work: Work<Order>;
  readonly #queue: WorkQueue;
  readonly #helpers: { readonly worker: Worker; readonly port: MessagePort }[] = [];
  readonly #breather = new Breather();
  #memory = JobMemory.create();
  #failure: RunError | undefined;

  private constructor(work: Work<Order>, threads: number) {
    this.#work = work;
    this.#queue = WorkQueue.create(threads);
  }

  /** `program` calls `helpTeam`, and makes a work like the leader's own from the setup. */
  static async start<Order>(
    work: Work<Order>,
    threads: number,
    program: string,
    setup: unknown,
  ): Promise<Team<Order>> {
    const team = new Team(work, threads);
    try {
      await Promise.all(
        Array.from({ length: threads - 1 }, (_, rank) => team.#startHelper(program, setup, rank + 1)),
      );
    } catch (error) {
      team.close();
      throw new RunError(`its ${threads} threads could not be started: ${messageOf(error)}`);
    }
    return team;
  }

  #startHelper(program: string, setup: unknown, thread: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const { port1, port2: port } = new MessageChannel();
      const workerData: HelperData<unknown> = {
        setup,
        thread,
        queue: this.#queue.buffer,
        memory: this.#memory.buffers,
        port,
      };
      const worker = new Worker(program, { workerData, transferList: [port], execArgv: [] });
      this.#helpers.push({ worker, port: port1 });
      const fail = (why: string): void =>
        reject((this.#failure ??= new RunError(`thread ${thread + 1} ${why}`)));
      worker.once('message', () => resolve());
      worker.on('error', (error) => fail(`failed: ${messageOf(error)}`));
      worker.on('exit', () => fail('ended'));
    });
  }

  /** Makes room for the jobs that follow. The results last until the next call. */
  prepare(given: ArrayLike<number>, resultCount: number): Float64Array {
    this.#makeRoom('', given.length, resultCount);
    this.#memory.given.set(given);
    return this.#memory.results.subarray(0, resultCount);
  }

  #makeRoom(order: string, givenCount: number, resultCount: number): void {
    this.#changeMemory(this.#memory.withRoomFor(order, givenCount, resultCount));
  }

  /** Gives the helpers further memory. The list may only grow. */
  share(shared: readonly SharedArrayBuffer[]): void {
    const { buffers } = this.#memory;
    if (shared.length > buffers.shared.length) this.#changeMemory(new JobMemory({ ...buffers, shared }));
  }

  #changeMemory(memory: JobMemory): void {
    if (memory !== this.#memory) for (const { port } of this.#helpers) port.postMessage(memory.buffers);
    this.#memory = memory;
  }

  async run(order: Order, itemCount: number): Promise<void> {
    const doItem = this.#work(order, this.#memory);
    const breather = this.#breather;
    if (itemCount === 1 || this.#helpers.length === 0) {
      for (let item = 0; item < itemCount; item++) {
        doItem(item);
        if (breather.isDue) await breather.breathe();
      }
      return;
    }

    const text = JSON.stringify(order);
    this.#makeRoom(text, 0, 0);
    this.#memory.order = text;
    this.#queue.open(itemCount);
    for (let item; (item = this.#queue.claim(0)) !== undefined;) {
      doItem(item);
      if (breather.isDue) await breather.breathe();
    }
    while (!this.#queue.close(CHECK_INTERVAL_MS)) {
      await breather.breathe();
      if (this.#failure) throw this.#failure;
    }
  }

  close(): void {
    for (const { worker, port } of this.#helpers) {
      port.close();
      void worker.terminate();
    }
  }
}
