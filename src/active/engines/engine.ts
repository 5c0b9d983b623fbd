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
  /** With a key in every turn. */
  readonly isRandom: boolean;
}

/** Where the partition stands among the skin's children, in one step. */
export interface Turn {
  /** The index of its first. */
  readonly position: number;
  /** Of all the skin's children. */
  readonly total: number;
  /** The skin's, if choices are random. */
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
  /** By send-ins. */
  readonly taken: Multiset;
  /** By send-outs and dissolutions. */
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
  /** Of the skin's children. */
  readonly count: number;
  /** Of the memory that its threads share. */
  readonly sharedBytes?: number;
  /** Changes nothing. */
  claim(turn: Turn, span: Span, supply: Multiset): Promise<Claims>;
  /** `cutoffs` are by object: it is there for the children whose rank in the order of service is lower. */
  step(turn: Turn, cutoffs: ReadonlyMap<number, number>): Promise<StepReport>;
  /** At least the span's first, and about so large. */
  read(span: Span, size: number): Promise<Piece>;
  /** At the start, at the end, or after the last insertion. Gives whether any of them is live. */
  insert(at: number, piece: Piece): Promise<boolean>;
  /** Drops the others. It ends a series of insertions, and no step comes before it. */
  keep(span: Span): Promise<void>;
  hash(position: number): Promise<Hash>;
  close(): void;
}

export type OpenActivePartition = (setup: ActiveSetup, timer: PhaseTimer) => Promise<ActivePartition>;

/** Of the child with this index, in the order of service. */
export const rankOf = (index: number, firstServed: number, total: number): number =>
  index >= firstServed ? index - firstServed : index + (total - firstServed);
