// How the arrays of a `typed` message lie in frames. A large one is a frame of its own, and is not copied.
// A frame costs as much as copying some tens of kilobytes, so small ones that follow each other share one.

const LEAST_OWN_BYTES = 2 ** 15;
/** The allocator reuses memory up to this size. For more, it would ask the system for fresh pages. */
const MOST_SHARED_BYTES = 2 ** 17 - 2 ** 10;
const ALIGNMENT = 8;

/** Both sides work this out from the arrays' lengths, so it is not sent. */
class Layout {
  /** Where the current frame ends so far. */
  end = 0;
  #isShared = false;

  /** Gives where the next array starts. 0 begins a new frame. */
  place(bytes: number): number {
    const aligned = Math.ceil(this.end / ALIGNMENT) * ALIGNMENT;
    const isSmall = bytes < LEAST_OWN_BYTES;
    const start = this.#isShared && isSmall && aligned + bytes <= MOST_SHARED_BYTES ? aligned : 0;
    this.end = start + bytes;
    this.#isShared = isSmall;
    return start;
  }
}

/** Packs arrays into frames. No array may be empty. */
export function framesOf(arrays: readonly Uint8Array[]): readonly Uint8Array[] {
  if (arrays.length < 2) return arrays;
  const layout = new Layout();
  const starts = arrays.map(({ length }) => layout.place(length));
  const frames: Uint8Array[] = [];
  for (let first = 0, end = 1; first < arrays.length; first = end++) {
    while (starts[end] > 0) end++;
    if (end === first + 1) {
      frames.push(arrays[first]);
      continue;
    }
    const frame = Buffer.allocUnsafeSlow(starts[end - 1] + arrays[end - 1].length);
    for (let rank = first, filled = 0; rank < end; rank++) {
      // Zero the padding, so that what was in this memory before is not sent.
      for (; filled < starts[rank]; filled++) frame[filled] = 0;
      frame.set(arrays[rank], filled);
      filled += arrays[rank].length;
    }
    frames.push(frame);
  }
  return frames;
}

export const WRONG_LENGTH = 'an array has not the length that its header states';

interface ArrayType<Numbers> {
  new (buffer: ArrayBuffer, offset: number, length: number): Numbers;
  readonly BYTES_PER_ELEMENT: number;
}

export class FrameReader {
  readonly #layout = new Layout();
  #current: Uint8Array | undefined;
  /** The first frame is the header. */
  #count = 1;

  constructor(private readonly frames: readonly Uint8Array[]) {}

  next<Numbers>(type: ArrayType<Numbers>, length: number): Numbers {
    const bytes = length * type.BYTES_PER_ELEMENT;
    const { end } = this.#layout;
    const start = this.#layout.place(bytes);
    if (start === 0) {
      this.#checkEnd(end);
      const frame = this.frames.at(this.#count++);
      this.#current = frame && frame.byteOffset % ALIGNMENT !== 0 ? new Uint8Array(frame) : frame;
    }
    if (!this.#current || !(start + bytes <= this.#current.length)) throw new Error(WRONG_LENGTH);
    return new type(this.#current.buffer as ArrayBuffer, this.#current.byteOffset + start, length);
  }

  #checkEnd(end: number): void {
    if ((this.#current?.length ?? 0) !== end) throw new Error(WRONG_LENGTH);
  }

  finish(): void {
    this.#checkEnd(this.#layout.end);
    if (this.#count !== this.frames.length)
      throw new Error('a message has frames that its header does not name');
  }
}
