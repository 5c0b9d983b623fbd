// Memory for chunks that all threads share. The collector frees shared memory late, so blocks are reused here.
import { addTo } from '../../../base/collections.js';
import { CapacityError } from '../../../base/errors.js';
import { formatBytes } from '../../../base/words.js';

/** Only the pages that are used take memory. */
const SLAB_WORDS = 2 ** 26;
const LEAST_WORDS = 2 ** 8;
/** So that every index is a small integer. */
const MOST_WORDS = 2 ** 30;

export interface Block {
  readonly slab: number;
  readonly start: number;
  /** A power of two. */
  readonly words: number;
}

export class Arena {
  readonly slabs: Int32Array<SharedArrayBuffer>[] = [];
  readonly #free = new Map<number, Block[]>();
  #top = 0;
  #takenWords = 0;
  #freeWords = 0;

  constructor(private readonly mostBytes: number) {}

  get takenBytes(): number {
    return 4 * this.#takenWords;
  }

  #refuseBeyond(words: number): void {
    if (4 * words <= this.mostBytes) return;
    const [needed, most] = [4 * words, this.mostBytes].map(formatBytes);
    throw new CapacityError(`they need ${needed}, and it may use ${most} of the host's memory`);
  }

  expect(words: number): void {
    this.#refuseBeyond(this.#takenWords - this.#freeWords + words);
  }

  allocate(wanted: number): Block {
    if (wanted > MOST_WORDS)
      throw new CapacityError('a few neighbours hold more objects than one array does');
    const words = Math.max(LEAST_WORDS, 1 << (32 - Math.clz32(wanted - 1)));
    const block = this.#free.get(words)?.pop();
    if (block) {
      this.#freeWords -= words;
      return block;
    }
    this.#refuseBeyond(this.#takenWords + words);
    if (this.#top + words > (this.slabs.at(-1)?.length ?? 0)) this.#addSlab(words);
    this.#takenWords += words;
    this.#top += words;
    return { slab: this.slabs.length - 1, start: this.#top - words, words };
  }

  #addSlab(words: number): void {
    try {
      const length = Math.max(words, Math.min(SLAB_WORDS, 4 * (this.#takenWords + words)));
      this.slabs.push(new Int32Array(new SharedArrayBuffer(4 * length)));
    } catch {
      throw new CapacityError('the host gave no more memory');
    }
    this.#top = 0;
  }

  free(block: Block): void {
    addTo(this.#free, block.words, block);
    this.#freeWords += block.words;
  }
}
