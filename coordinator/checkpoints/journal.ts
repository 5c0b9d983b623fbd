// The records of a run, beside its checkpoints. They only grow, so each checkpoint just says how far they went.
import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, existsSync, fsyncSync, ftruncateSync, renameSync, statSync } from 'node:fs';
import { withFile } from '../../src/base/files/with-file.js';
import { writing } from '../../src/base/files/write.js';
import { recordWidthsOf, type Recorded, type RecordRow } from '../../src/formats/job.js';
import { bytesOf, chunksOf, hasHash } from './bytes.js';
import type { Manifest } from './manifest.js';

export type JournalMark = Manifest['records'];

export const EMPTY_JOURNAL: JournalMark = { bytes: 0, sha256: createHash('sha256').digest('hex') };

const VALUE_BYTES = Float64Array.BYTES_PER_ELEMENT;
const MOST_UNWRITTEN_VALUES = 2 ** 13;

export const journalReaches = (path: string, mark: JournalMark): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= mark.bytes && hasHash(path, 0, mark);

/** Gives the rows up to the mark. */
export function* readJournal(
  path: string,
  { bytes }: JournalMark,
  recorded: Recorded,
  hash?: Hash,
): Generator<RecordRow[]> {
  const widths = [1, ...recordWidthsOf(recorded)];
  const width = widths.reduce((a, b) => a + b);
  for (const chunk of chunksOf(path, 0, bytes, width * VALUE_BYTES)) {
    hash?.update(chunk);
    const numbers = new Float64Array(chunk.buffer);
    let at = 0;
    yield Array.from({ length: numbers.length / width }, () => {
      const [[step], values, ...traces] = widths.map((part) => [...numbers.subarray(at, (at += part))]);
      return { step, values, traces };
    });
  }
}

export class Journal {
  #hash: Hash = createHash('sha256');
  #bytes = 0;
  #unwritten: number[] = [];

  /** `confirmLock` throws if the folder is no longer this run's. */
  constructor(
    private readonly path: string,
    private readonly recorded: Recorded,
    private readonly confirmLock: () => void,
  ) {}

  append(rows: readonly RecordRow[]): void {
    for (const { step, values, traces } of rows)
      for (const part of [[step], values, ...traces]) for (const value of part) this.#unwritten.push(value);
    if (this.#unwritten.length > MOST_UNWRITTEN_VALUES) this.#flush();
  }

  #flush(): void {
    this.confirmLock();
    const bytes = bytesOf(Float64Array.from(this.#unwritten.splice(0)));
    writing(this.path, () => appendFileSync(this.path, bytes));
    this.#hash.update(bytes);
    this.#bytes += bytes.length;
  }

  /** All rows so far are on the disk when this returns. */
  mark(): JournalMark {
    if (this.#bytes + this.#unwritten.length === 0) return EMPTY_JOURNAL;
    this.#flush();
    writing(this.path, () => withFile(this.path, 'r+', fsyncSync));
    return { bytes: this.#bytes, sha256: this.#hash.copy().digest('hex') };
  }

  /** Rows that no checkpoint vouches for may still be someone's only copy. Gives where they are now. */
  setAside(): string | undefined {
    const { path } = this;
    if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
    this.confirmLock();
    let number = 1;
    while (existsSync(`${path}.${number}`)) number++;
    writing(path, () => renameSync(path, `${path}.${number}`));
    return `${path}.${number}`;
  }

  /** Forgets the rows after the mark, and gives those up to it. */
  *rewind(mark: JournalMark): Generator<RecordRow[]> {
    const [path, { bytes }] = [this.path, mark];
    this.confirmLock();
    [this.#hash, this.#bytes, this.#unwritten] = [createHash('sha256'), bytes, []];
    if (statSync(path, { throwIfNoEntry: false }))
      writing(path, () => withFile(path, 'r+', (descriptor) => ftruncateSync(descriptor, bytes)));
    yield* readJournal(path, mark, this.recorded, this.#hash);
  }
}
