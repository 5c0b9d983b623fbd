// The runs of an experiment that have ended, in a file that only grows. Each entry checks itself, so a crash costs at most
// the one that was being written. docs/checkpoints.md describes it, and later releases must read it.
import { appendFileSync, fsyncSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import type { Warn } from '../../src/base/errors.js';
import { withFile } from '../../src/base/files/with-file.js';
import { writing } from '../../src/base/files/write.js';
import { bytesOf, readBytes, sha256 } from '../checkpoints/bytes.js';
import type { CheckpointFolder } from '../checkpoints/folder.js';
import { Journal } from '../checkpoints/journal.js';
import { JOURNAL_NAMES } from '../checkpoints/names.js';
import type { Finished } from './outcomes.js';

const LENGTHS_BYTES = 8;
const HASH_BYTES = 32;

/** A power cut may cost the runs of so long. */
const SYNC_MS = 1000;

interface Header extends Pick<Finished, 'names' | 'causes'> {
  /** The rank of its trial in the experiment. */
  readonly stage: number;
  readonly count: number;
}

export class OutcomeJournal {
  readonly #path: string;
  /** Up to where it was read. Nothing, once it is being written. */
  #readBytes: number | undefined = 0;
  #isDamaged = false;
  #syncedMs = -Infinity;

  constructor(
    private readonly folder: CheckpointFolder,
    private readonly warn: Warn,
  ) {
    this.#path = join(folder.path, JOURNAL_NAMES.outcomes);
  }

  /** For a new experiment: what an earlier one has left is not its own. */
  setAside(): void {
    const aside = new Journal(this.#path, this.folder.confirmLock).setAside();
    if (aside) this.warn({ message: `${this.#path} belongs to no checkpoint, and is now ${aside}` });
  }

  #entryAt(offset: number, size: number): { header: Header; data: Buffer; bytes: number } | undefined {
    if (offset + LENGTHS_BYTES > size) return undefined;
    const lengths = readBytes(this.#path, offset, LENGTHS_BYTES);
    const [bytes, headerEnd] = [lengths.readUInt32LE(0), LENGTHS_BYTES + lengths.readUInt32LE(4)];
    if (bytes < headerEnd + HASH_BYTES || offset + bytes > size) return undefined;
    const entry = readBytes(this.#path, offset, bytes);
    if (!sha256(entry.subarray(0, -HASH_BYTES)).equals(entry.subarray(-HASH_BYTES))) return undefined;
    return {
      header: JSON.parse(entry.toString('utf8', LENGTHS_BYTES, headerEnd)) as Header,
      data: entry.subarray(headerEnd),
      bytes,
    };
  }

  /** Those that it holds of a trial. Trials must be asked for in their order. */
  *finishedIn(stage: number): Generator<Finished> {
    const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    while (!this.#isDamaged && this.#readBytes !== undefined && this.#readBytes < size) {
      const entry = this.#entryAt(this.#readBytes, size);
      if (!entry) {
        this.#isDamaged = true;
        return this.warn({
          message: `${this.#path} is cut short or damaged at byte ${this.#readBytes}, so the runs from there on are made again`,
        });
      }
      const { header, data, bytes } = entry;
      if (header.stage > stage) return;
      this.#readBytes += bytes;
      let at = 0;
      const take = (length: number): ArrayBuffer => new Uint8Array(data.subarray(at, (at += length))).buffer;
      const [runs, steps, endings] = [0, 1, 2].map(
        () => new Uint32Array(take(Uint32Array.BYTES_PER_ELEMENT * header.count)),
      );
      yield {
        ...header,
        runs,
        steps,
        endings,
        values: new Float64Array(take(data.length - at - HASH_BYTES)),
      };
    }
  }

  /** The first new entry replaces whatever was not read. */
  append(stage: number, { runs, steps, endings, names, values, causes }: Finished): void {
    const header = Buffer.from(JSON.stringify({ stage, count: runs.length, names, causes } satisfies Header));
    const body = Buffer.concat([
      Buffer.alloc(LENGTHS_BYTES),
      header,
      ...[runs, steps, endings, values].map(bytesOf),
    ]);
    body.writeUInt32LE(body.length + HASH_BYTES, 0);
    body.writeUInt32LE(header.length, 4);
    this.folder.confirmLock();
    writing(this.#path, () => {
      if (this.#readBytes !== undefined) {
        appendFileSync(this.#path, '');
        truncateSync(this.#path, this.#readBytes);
      }
      this.#readBytes = undefined;
      appendFileSync(this.#path, Buffer.concat([body, sha256(body)]));
    });
    if (performance.now() - this.#syncedMs > SYNC_MS) this.sync();
  }

  sync(): void {
    if (this.#readBytes === undefined) writing(this.#path, () => withFile(this.#path, 'r+', fsyncSync));
    this.#syncedMs = performance.now();
  }
}
