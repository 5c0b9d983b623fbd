// The shared memory in which a team's leader leaves a job, and its threads leave their results.

export interface JobBuffers {
  readonly order: SharedArrayBuffer;
  readonly given: SharedArrayBuffer;
  readonly results: SharedArrayBuffer;
  /** The job's own memory, where that grows after the threads have started. */
  readonly shared: readonly SharedArrayBuffer[];
}

const LENGTH_BYTES = 4;

function atLeast(bytes: number, current?: SharedArrayBuffer): SharedArrayBuffer {
  if (current && current.byteLength >= bytes) return current;
  return new SharedArrayBuffer(Math.ceil(Math.max(bytes, 2 * (current?.byteLength ?? 0)) / 4096) * 4096);
}

export class JobMemory {
  readonly given: Float64Array;
  readonly results: Float64Array;
  readonly #order: Buffer;

  constructor(readonly buffers: JobBuffers) {
    this.given = new Float64Array(buffers.given);
    this.results = new Float64Array(buffers.results);
    this.#order = Buffer.from(buffers.order);
  }

  static create(): JobMemory {
    return new JobMemory({ order: atLeast(1), given: atLeast(1), results: atLeast(1), shared: [] });
  }

  /** This memory, or a larger one. Only the buffers that are too small are replaced, and lose their contents. */
  withRoomFor(order: string, givenCount: number, resultCount: number): JobMemory {
    const { buffers } = this;
    const larger = {
      shared: buffers.shared,
      order: atLeast(LENGTH_BYTES + order.length, buffers.order),
      given: atLeast(givenCount * Float64Array.BYTES_PER_ELEMENT, buffers.given),
      results: atLeast(resultCount * Float64Array.BYTES_PER_ELEMENT, buffers.results),
    };
    const isSame =
      larger.order === buffers.order && larger.given === buffers.given && larger.results === buffers.results;
    return isSame ? this : new JobMemory(larger);
  }

  get order(): string {
    return this.#order.toString('latin1', LENGTH_BYTES, LENGTH_BYTES + this.#order.readUInt32LE());
  }

  set order(text: string) {
    this.#order.writeUInt32LE(this.#order.write(text, LENGTH_BYTES, 'latin1'));
  }
}
