// Keeps two runs out of one folder, on any hosts that share it. A lock that is no longer refreshed is taken over.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError, RunError } from '../errors.js';
import { programPath } from '../package.js';
import { describeFileError } from './errors.js';
import type { LockNews, LockPaths } from './lock-thread.js';

/** A look at the owner's mark is trusted this long, since on a network each costs a round trip. */
const TRUST_MS = 50;

/**
 * A suspended run may wake to find its lock taken. So the holder also leaves a mark of its own, which the next
 * holder removes when it first writes, and looks for that before each write. A command that is refused writes
 * nothing, and so costs the suspended run nothing.
 */
export class FolderLock {
  #hasEvicted = false;
  #seenMs = -Infinity;
  #isReleased = false;

  private constructor(
    private readonly folder: string,
    private readonly name: string,
    private readonly mark: string,
    private readonly thread: Worker,
  ) {
    closeSync(openSync(join(folder, mark), 'wx'));
    thread.unref();
    process.on('exit', this.release);
  }

  /** Gives nothing if a live run has the folder. One folder can serve both uses. */
  static async take(folder: string, use: 'checkpoints' | 'out'): Promise<FolderLock | undefined> {
    const name = `.${use}.lock`;
    const mark = `${name}.${randomUUID()}`;
    const workerData: LockPaths = { path: join(folder, name), markPath: join(folder, mark) };
    const thread = new Worker(programPath('lock-thread'), { workerData, execArgv: [] });
    try {
      const [news] = (await once(thread, 'message')) as [LockNews];
      if (news.state === 'failed') throw new Error(news.why);
      if (news.state === 'held') return new FolderLock(folder, name, mark, thread);
    } catch (error) {
      void thread.terminate();
      throw new InputError(`cannot lock ${folder}: ${describeFileError(error)}`);
    }
    return void thread.terminate();
  }

  #evictOthers(): void {
    const { folder, name, mark } = this;
    const others = readdirSync(folder).filter((each) => each.startsWith(`${name}.`) && each !== mark);
    for (const other of others) rmSync(join(folder, other), { force: true });
    // An earlier holder that is awake may still trust its last look.
    if (others.length > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * TRUST_MS);
    this.#hasEvicted = true;
  }

  #hasMark(): boolean {
    try {
      // Unlike stat, open asks an NFS server afresh.
      closeSync(openSync(join(this.folder, this.mark), 'r'));
      return true;
    } catch {
      return false;
    }
  }

  /** Throws unless the folder is still ours. */
  readonly confirm = (): void => {
    // Unlike the clock of `performance`, this one goes on while a laptop sleeps.
    const nowMs = Date.now();
    if (Math.abs(nowMs - this.#seenMs) < TRUST_MS) return;
    if (!this.#hasMark()) {
      throw new RunError(
        `this run has lost its lock on ${this.folder}, and writes no more there`,
        'Another run took the folder while this one was suspended or cut off, or the folder was moved or emptied.',
      );
    }
    if (!this.#hasEvicted) this.#evictOthers();
    this.#seenMs = nowMs;
  };

  readonly release = (): void => {
    if (this.#isReleased) return;
    this.#isReleased = true;
    process.off('exit', this.release);
    void this.thread.terminate();
    try {
      if (!this.#hasMark()) return;
      for (const name of [this.mark, this.name]) rmSync(join(this.folder, name), { recursive: true });
    } catch {
      // What is left goes stale.
    }
  };
}
