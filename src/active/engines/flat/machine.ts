// What the CPU and the GPU each give to a flat partition: memory, and a few kernels with a thread for each membrane.
import type { Span } from '../engine.js';

/**
 * The words before a membrane's entries. An entry is an object and a count, and an object may have several.
 * The first `inert` entries have no rule under this charge, and a step does not read them.
 * `best` is its own rule other than evolution for the next step, and `need` the entries that that step may take.
 * Once it has more than `limit` entries, those of one object are merged.
 */
export const HEADER = { kind: 0, size: 1, inert: 2, best: 3, need: 4, limit: 5, words: 6 };

/** In place of a kind, until the membranes are laid out anew. A dividing one has its rule in `best`. */
export const FATE = { dividing: 2 ** 31 - 2, dissolved: 2 ** 31 - 1 };

export const limitAfter = (size: number): number => 2 * size + 8;

/** Needs are capped here, so that they cannot overflow. No chunk has room for so many entries. */
export const MOST_NEED = 2 ** 30;

/** A narrow count has at most so many bits, and so many such entries cannot pass the limit together. */
export const MOST_COUNT_BITS = 16;
export const MOST_NARROW_ENTRIES = 2 ** 16;

/** The most copies of one object in one membrane. */
export const MAX_ENTRY_COUNT = 2 ** 32 - 1;

/** Consecutive membranes that all have the same room. */
export interface Shape {
  readonly count: number;
  /** How many entries each has room for. */
  readonly capacity: number;
  /** An entry takes two words, and not one. */
  readonly isWide: boolean;
}

export interface Chunk<Memory> extends Shape {
  readonly memory: Memory;
}

export const strideOf = ({ capacity, isWide }: Omit<Shape, 'count'>): number =>
  HEADER.words + capacity * (isWide ? 2 : 1);

/** The words of so many neighbours, its `lanes`, are interleaved. */
export const wordsOf = (shape: Shape, lanes: number): number =>
  Math.ceil(shape.count / lanes) * lanes * strideOf(shape);

/**
 * - `step` runs a step, and `select` only works out the headers for one. Both give a status.
 * - `measure` gives for each tile its membranes after division and dissolution, and their largest need.
 * - `move` copies those into another chunk, each tile to the index that `given` has for it. It gives a status.
 * - `demand` tallies the send-ins that would be chosen, by segment; `choices` gives each membrane's kind and best.
 * - `hash` gives a status, whose last two words are the hash.
 */
export const KERNELS = ['step', 'select', 'measure', 'move', 'demand', 'choices', 'hash'] as const;

export type Kernel = (typeof KERNELS)[number];

/** `traffic` is the words of membranes that a GPU has read or written. The CPU does not count them. */
export const STATUS = { flags: 0, traffic: 1, object: 2, words: 3 };

/** `isUnfit` asks for a new layout. `isPastLimit` comes with an object. */
export const FLAG = { isLive: 1, isUnfit: 2, wantsWide: 4, isPastLimit: 8, isCutShort: 16 };

/** The first words of `given`. The send-ins follow, or the indices of a move. */
export const GIVEN = { key: 0, total: 2, firstServed: 3, sendIns: 4, origin: 5, segment: 6, words: 7 };

/** A send-in whose object the skin has. They are sorted by kind, then by rule. */
export const SEND_IN = { kind: 0, rule: 1, cutoff: 2, words: 3 };

export interface Launch<Memory> extends Span {
  readonly chunk: Chunk<Memory>;
  /** The index of the chunk's first membrane among the skin's children. */
  readonly position: number;
  /** Where its results go. */
  readonly result: number;
  /** For a move: the other chunk, and where in `given` the indices are. Tiles count from `first`. */
  readonly target?: Chunk<Memory>;
  readonly indices?: number;
}

export interface Job<Memory> {
  readonly kernel: Kernel;
  readonly launches: readonly Launch<Memory>[];
  readonly given: Uint32Array;
  /** How many words of results there are. They begin as 0. */
  readonly resultWords: number;
  /** The end of the indices that it may tally. */
  readonly tallySize?: number;
}

export interface JobResult {
  readonly results: Uint32Array;
  readonly tally: ReadonlyMap<number, number>;
}

export interface Tuning {
  /** A chunk is larger only if one tile needs it. */
  readonly chunkWords: number;
  /** How many words of new chunks are filled before the old ones are freed. */
  readonly batchWords: number;
  /** A contest among so few membranes is settled one by one. */
  readonly fewMembranes: number;
}

export interface Machine<Memory> {
  readonly tuning: Tuning;
  readonly description: string;
  readonly sharedBytes?: number;
  readonly lanes: number;
  /** The membranes of a tile. */
  readonly tile: number;
  readonly mostInChunk: number;
  /** Throws if so many more words are sure not to fit. */
  expect(words: number): void;
  allocate(words: number): Promise<Memory>;
  free(memory: Memory): void;
  write(memory: Memory, words: Uint32Array<ArrayBuffer>): Promise<void>;
  /** The words last until the next call. */
  read(memory: Memory, first: number, end: number): Promise<Uint32Array>;
  run(job: Job<Memory>): Promise<JobResult>;
  close(): void;
}
