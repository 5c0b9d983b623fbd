// The records of a run, beside its checkpoints. They only grow, so each checkpoint just says how far they went.
import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, existsSync, fsyncSync, ftruncateSync, renameSync, statSync } from 'node:fs';
import type { RecordRow } from '../../src/model/result.js';
import { writing } from '../../src/output/files.js';
import { bytesOf, chunksOf, hasHash, readBytes, withFile } from './bytes.js';
import type { Manifest } from './manifest.js';

export type JournalMark = Manifest['records'];

export const EMPTY_JOURNAL: JournalMark = { bytes: 0, sha256: createHash('sha256').digest('hex') };

const VALUE_BYTES = Float64Array.BYTES_PER_ELEMENT;
const MOST_UNWRITTEN_VALUES = 2 ** 13;

export const journalReaches = (path: string, mark: JournalMark): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= mark.bytes && hasHash(path, 0, mark);

export const journalHasStepZero = (path: string, { bytes }: JournalMark): boolean =>
  bytes > 0 && readBytes(path, 0, VALUE_BYTES).readDoubleLE() === 0;

export class Journal {
  readonly #path: string;
  /** Of a row's parts: the step, the values, and each population's traces. */
  readonly #widths: readonly number[];
  #hash: Hash = createHash('sha256');
  #bytes = 0;
  #unwritten: number[] = [];

  constructor(path: string, widths: readonly number[]) {
    this.#path = path;
    this.#widths = [1, ...widths];
  }

  append(rows: readonly RecordRow[]): void {
    for (const { step, values, traces } of rows)
      for (const part of [[step], values, ...traces]) for (const value of part) this.#unwritten.push(value);
    if (this.#unwritten.length > MOST_UNWRITTEN_VALUES) this.#flush();
  }

  #flush(): void {
    const bytes = bytesOf(Float64Array.from(this.#unwritten.splice(0)));
    writing(this.#path, () => appendFileSync(this.#path, bytes));
    this.#hash.update(bytes);
    this.#bytes += bytes.length;
  }

  /** All rows so far are on the disk when this returns. */
  mark(): JournalMark {
    if (this.#bytes + this.#unwritten.length === 0) return EMPTY_JOURNAL;
    this.#flush();
    writing(this.#path, () => withFile(this.#path, 'r+', fsyncSync));
    return { bytes: this.#bytes, sha256: this.#hash.copy().digest('hex') };
  }

  /** Rows that no checkpoint vouches for may still be someone's only copy. Gives where they are now. */
  setAside(): string | undefined {
    const path = this.#path;
    if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
    let number = 1;
    while (existsSync(`${path}.${number}`)) number++;
    writing(path, () => renameSync(path, `${path}.${number}`));
    return `${path}.${number}`;
  }

  /** Forgets the rows after the mark, and gives those up to it. */
  *rewind({ bytes }: JournalMark): Generator<RecordRow[]> {
    const path = this.#path;
    [this.#hash, this.#bytes, this.#unwritten] = [createHash('sha256'), bytes, []];
    if (statSync(path, { throwIfNoEntry: false }))
      writing(path, () => withFile(path, 'r+', (descriptor) => ftruncateSync(descriptor, bytes)));
    const width = this.#widths.reduce((a, b) => a + b);
    for (const chunk of chunksOf(path, 0, bytes, width * VALUE_BYTES)) {
      this.#hash.update(chunk);
      const numbers = new Float64Array(chunk.buffer);
      let at = 0;
      yield Array.from({ length: numbers.length / width }, () => {
        const [[step], values, ...traces] = this.#widths.map((part) => [
          ...numbers.subarray(at, (at += part)),
        ]);
        return { step, values, traces };
      });
    }
  }
}
