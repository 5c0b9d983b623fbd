// Threads that work through a job's items together. The calling thread leads, and does its share.
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads';
import { messageOf, RunError } from '../../base/errors.js';
import { Breather } from '../../base/timing/clock.js';
import { Board } from './board.js';
import { Desk, type DeskBuffers } from './desk.js';

/** One thread's part. Given an order, which must survive JSON, it gives what is to be done for an item. */
export type Work<Order> = (order: Order, desk: Desk) => (item: number) => void;

/** What a helper is started with. */
export interface Briefing<Setup> {
  readonly setup: Setup;
  readonly thread: number;
  readonly board: SharedArrayBuffer;
  readonly desk: DeskBuffers;
  /** Larger desks arrive here. */
  readonly port: MessagePort;
}

/** How often a waiting leader looks whether a helper has died. */
const CHECK_INTERVAL_MS = 20;

export class Team<Order> {
  readonly #work: Work<Order>;
  readonly #board: Board;
  readonly #helpers: { readonly worker: Worker; readonly port: MessagePort }[] = [];
  readonly #breather = new Breather();
  #desk = Desk.create();
  #failure: RunError | undefined;

  private constructor(work: Work<Order>, threads: number) {
    this.#work = work;
    this.#board = Board.create(threads);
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
        Array.from({ length: threads - 1 }, (_, rank) => team.#hire(program, setup, rank + 1)),
      );
    } catch (error) {
      team.close();
      throw new RunError(`its ${threads} threads could not be started: ${messageOf(error)}`);
    }
    return team;
  }

  #hire(program: string, setup: unknown, thread: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const { port1, port2: port } = new MessageChannel();
      const workerData: Briefing<unknown> = {
        setup,
        thread,
        board: this.#board.buffer,
        desk: this.#desk.buffers,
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
    this.#desk.given.set(given);
    return this.#desk.results.subarray(0, resultCount);
  }

  #makeRoom(order: string, givenCount: number, resultCount: number): void {
    this.#changeDesk(this.#desk.withRoomFor(order, givenCount, resultCount));
  }

  /** The list only grows. */
  share(shared: readonly SharedArrayBuffer[]): void {
    const { buffers } = this.#desk;
    if (shared.length > buffers.shared.length) this.#changeDesk(new Desk({ ...buffers, shared }));
  }

  #changeDesk(desk: Desk): void {
    if (desk !== this.#desk) for (const { port } of this.#helpers) port.postMessage(desk.buffers);
    this.#desk = desk;
  }

  async run(order: Order, itemCount: number): Promise<void> {
    const doItem = this.#work(order, this.#desk);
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
    this.#desk.order = text;
    this.#board.open(itemCount);
    for (let item; (item = this.#board.claim(0)) !== undefined;) {
      doItem(item);
      if (breather.isDue) await breather.breathe();
    }
    while (!this.#board.close(CHECK_INTERVAL_MS)) {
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
