// A file beside a run's checkpoints that only grows, so that each checkpoint just says how far it went.
import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, existsSync, fsyncSync, ftruncateSync, renameSync, statSync } from 'node:fs';
import { withFile } from '../../src/base/files/with-file.js';
import { writing } from '../../src/base/files/write.js';
import { bytesOf, chunksOf, hasHash } from './bytes.js';
import type { Manifest } from './manifest.js';

export type JournalMark = Manifest['records'];

export const EMPTY_JOURNAL: JournalMark = { bytes: 0, sha256: createHash('sha256').digest('hex') };

const MOST_UNWRITTEN_BYTES = 2 ** 16;

export const journalReaches = (path: string, mark: JournalMark): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= mark.bytes && hasHash(path, 0, mark);

export class Journal {
  #hash: Hash = createHash('sha256');
  #bytes = 0;
  #unwritten: Uint8Array[] = [];
  #unwrittenBytes = 0;

  /** `confirmLock` throws if the folder is no longer this run's. */
  constructor(
    readonly path: string,
    private readonly confirmLock: () => void,
  ) {}

  append(data: ArrayBufferView): void {
    this.#unwritten.push(bytesOf(data));
    if ((this.#unwrittenBytes += data.byteLength) > MOST_UNWRITTEN_BYTES) this.#flush();
  }

  #flush(): void {
    this.confirmLock();
    const bytes = Buffer.concat(this.#unwritten.splice(0));
    this.#unwrittenBytes = 0;
    writing(this.path, () => appendFileSync(this.path, bytes));
    this.#hash.update(bytes);
    this.#bytes += bytes.length;
  }

  /** All so far is on the disk when this returns. */
  mark(): JournalMark {
    if (this.#bytes + this.#unwrittenBytes === 0) return EMPTY_JOURNAL;
    this.#flush();
    writing(this.path, () => withFile(this.path, 'r+', fsyncSync));
    return { bytes: this.#bytes, sha256: this.#hash.copy().digest('hex') };
  }

  /** What no checkpoint vouches for may still be someone's only copy. Gives where it is now. */
  setAside(): string | undefined {
    const { path } = this;
    if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
    this.confirmLock();
    let number = 1;
    while (existsSync(`${path}.${number}`)) number++;
    writing(path, () => renameSync(path, `${path}.${number}`));
    return `${path}.${number}`;
  }

  /** Forgets what lies after the mark. */
  rewind({ bytes }: JournalMark): void {
    const { path } = this;
    this.confirmLock();
    [this.#hash, this.#bytes, this.#unwritten, this.#unwrittenBytes] = [createHash('sha256'), bytes, [], 0];
    if (statSync(path, { throwIfNoEntry: false }))
      writing(path, () => withFile(path, 'r+', (descriptor) => ftruncateSync(descriptor, bytes)));
    for (const chunk of chunksOf(path, 0, bytes)) this.#hash.update(chunk);
  }
}
