// Makes sure that what was written is on the disk.
import { fsync, fsyncSync } from 'node:fs';
import { withFile } from './with-file.js';

const FLUSH_BYTES = 2 ** 26;

/** Keeps the disk at work while a long file is still being made. */
export class Flusher {
  idle: Promise<void> = Promise.resolve();
  #unflushedBytes = 0;
  #isFlushing = false;
  /** The system reports a failed write only once. */
  #failure: Error | undefined;

  constructor(private readonly descriptor: number) {}

  wrote(bytes: number): void {
    if ((this.#unflushedBytes += bytes) < FLUSH_BYTES || this.#isFlushing) return;
    [this.#unflushedBytes, this.#isFlushing] = [0, true];
    this.idle = new Promise((resolve) =>
      fsync(this.descriptor, (error) => {
        this.#failure ??= error ?? undefined;
        this.#isFlushing = false;
        resolve();
      }),
    );
  }

  /** For when it is idle. */
  finish(): void {
    if (this.#failure) throw this.#failure;
    fsyncSync(this.descriptor);
  }
}

/** So that a rename outlasts a power cut. Some systems cannot do it, and do not need to. */
export function syncFolder(path: string): void {
  try {
    withFile(path, 'r', fsyncSync);
  } catch {
    // The file itself is safe.
  }
}
