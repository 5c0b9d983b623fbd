// What every engine for active membranes does: it holds some consecutive children of the skin, and steps them.
import type { HostShare } from '../../base/host/host.js';
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { DeviceOptions } from '../../devices/gpu/device.js';
import type { Hash } from '../model/hashes.js';
import type { Piece, Sizes } from '../model/pieces.js';
import type { Key } from '../model/random-choice.js';
import type { Multiset, Rule } from '../model/system.js';

/** Stands for "none" and "no end" in a word. So the skin has fewer children than this. */
export const NONE = 2 ** 32 - 1;

export interface ActiveSetup extends Sizes, HostShare, DeviceOptions {
  readonly rules: readonly Rule[];
  /** Choices are random, and every turn has a key. */
  readonly isRandom: boolean;
}

/** Where the partition stands among the skin's children, in one step. */
export interface Turn {
  /** The index of the partition's first membrane. */
  readonly position: number;
  /** How many children the skin has. */
  readonly total: number;
  /** The skin's key, if choices are random. */
  readonly key?: Key;
}

/** Some of a partition's own membranes. */
export interface Span {
  readonly first: number;
  readonly end: number;
}

/** What a span would take of the skin's objects, with each membrane served in its order. */
export interface Claims {
  readonly taken: Multiset;
  /** For each object that ran out: an index from which on no membrane got it, and before which none lacked it. */
  readonly ends: Map<number, number>;
}

export interface StepReport {
  /** What send-ins took from the skin. */
  readonly taken: Multiset;
  /** What send-outs and dissolutions gave to the skin. */
  readonly given: Multiset;
  /** By kind: the change in the number of the skin's children. */
  readonly census: Multiset;
  /** The change in the number of membranes, at any depth. */
  readonly growth: number;
  /** Whether a rule applies in the next step even if the skin offers nothing. */
  readonly isLive: boolean;
  /** What a fast engine read and wrote of its membranes. */
  readonly bytes: number;
}

export interface ActivePartition {
  readonly device: string;
  /** How many of the skin's children it holds. */
  readonly count: number;
  /** The size of the memory that its threads share. */
  readonly sharedBytes?: number;
  /** Works out what the span would take of the supply, and changes nothing. */
  claim(turn: Turn, span: Span, supply: Multiset): Promise<Claims>;
  /** `cutoffs` are by object: it is there for the children whose rank in the order of service is lower. */
  step(turn: Turn, cutoffs: ReadonlyMap<number, number>): Promise<StepReport>;
  /** Gives a piece of about this size from the start of the span, with at least one membrane. */
  read(span: Span, size: number): Promise<Piece>;
  /** Inserts at the start, at the end, or after the last insertion. Gives whether any new membrane is live. */
  insert(at: number, piece: Piece): Promise<boolean>;
  /** Drops all membranes outside the span. It must follow a series of insertions before the next step. */
  keep(span: Span): Promise<void>;
  hash(position: number): Promise<Hash>;
  close(): void;
}

export type OpenActivePartition = (setup: ActiveSetup, timer: PhaseTimer) => Promise<ActivePartition>;

/** The place of the child with this index in the order of service. */
export const rankOf = (index: number, firstServed: number, total: number): number =>
  index >= firstServed ? index - firstServed : index + (total - firstServed);
