// What one thread counts in a job. The leader reads it afterwards, so no thread waits for another.

export class Tally {
  readonly #sums: Float64Array;
  /** Its length, and then the indices that are not 0. */
  readonly #touched: Int32Array;

  constructor(readonly buffer: SharedArrayBuffer) {
    const size = (buffer.byteLength - 4) / 12;
    this.#sums = new Float64Array(buffer, 0, size);
    this.#touched = new Int32Array(buffer, 8 * size);
  }

  static bufferFor(size: number): SharedArrayBuffer {
    return new SharedArrayBuffer(12 * size + 4);
  }

  add(index: number, count: number): void {
    if (this.#sums[index] === 0) this.#touched[++this.#touched[0]] = index;
    this.#sums[index] += count;
  }

  drainInto(all: Map<number, number>): void {
    for (const index of this.#touched.subarray(1, this.#touched[0] + 1)) {
      all.set(index, (all.get(index) ?? 0) + this.#sums[index]);
      this.#sums[index] = 0;
    }
    this.#touched[0] = 0;
  }
}
