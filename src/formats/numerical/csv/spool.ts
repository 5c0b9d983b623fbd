// Keeps the numbers of a table: in memory while they are few, and then in a temporary file.
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RunError } from '../../../base/errors.js';
import { describeFileError } from '../../../base/files/errors.js';
import type { NumberTable } from '../../../base/number-table.js';

const MOST_VALUES_IN_MEMORY = 2 ** 21;

const closer = new FinalizationRegistry<number>((descriptor) => closeSync(descriptor));

export class Spool implements NumberTable {
  #length = 0;
  #memory = new Float64Array(0);
  #descriptor: number | undefined;

  constructor(
    readonly columnCount: number,
    private readonly mostInMemory = MOST_VALUES_IN_MEMORY,
  ) {}

  get rowCount(): number {
    return this.#length / this.columnCount;
  }

  #onDisk(work: (descriptor: number) => void): void {
    try {
      if (this.#descriptor === undefined) {
        const path = join(tmpdir(), `vesicle-${randomUUID()}`);
        closer.register(this, (this.#descriptor = openSync(path, 'wx+', 0o600)));
        // Once the file is unlinked, the system frees it however the process ends.
        unlinkSync(path);
        writeFileSync(this.#descriptor, this.#memory.subarray(0, this.#length));
        this.#memory = new Float64Array(0);
      }
      work(this.#descriptor);
    } catch (error) {
      throw new RunError(
        `cannot keep a large table in ${tmpdir()}: ${describeFileError(error)}`,
        'Name a folder with more room in TMPDIR.',
      );
    }
  }

  /** Takes whole rows. */
  append(values: Float64Array): void {
    const length = this.#length + values.length;
    if (length > this.mostInMemory) {
      this.#onDisk((descriptor) => writeFileSync(descriptor, values));
    } else {
      if (length > this.#memory.length) {
        const larger = new Float64Array(Math.min(this.mostInMemory, 2 * length));
        larger.set(this.#memory);
        this.#memory = larger;
      }
      this.#memory.set(values, this.#length);
    }
    this.#length = length;
  }

  read(firstRow: number, count: number): Float64Array {
    const [start, length] = [firstRow * this.columnCount, count * this.columnCount];
    if (this.#descriptor === undefined) return this.#memory.subarray(start, start + length);
    const values = new Float64Array(length);
    this.#onDisk((descriptor) => {
      const read = readSync(descriptor, values, 0, values.byteLength, start * values.BYTES_PER_ELEMENT);
      if (read < values.byteLength) throw new Error('it was cut short');
    });
    return values;
  }
}
