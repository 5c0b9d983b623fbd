// What a backend adds to a partition whose replicas sense each other: the stages of their step.
import { sum } from '../../base/sum.js';
import type { PhaseTimer } from '../../base/timing/phases.js';
import type { FloatArray } from '../../kernel/precision.js';
import type { AgentPlan } from '../compiler/plan.js';
import { sizeOf } from '../engines/blocks.js';
import type { Partition, PartitionSetup } from '../engines/engine.js';
import type { ForceEngine, Holders, OpenSummer } from '../forces/engine.js';
import type { Method } from '../forces/method.js';
import type { Force } from '../forces/plan.js';
import type { CrowdEngine } from '../roaming/engine.js';
import type { Side } from './plan.js';
import type { Section } from './sections.js';
import type { Span } from './spans.js';

export type { Side };

export const otherSide = (side: Side): Side => (side === 0 ? 1 : 0);

/** [copy][index in a side of the planes, index in the halo], for each section. */
export type Copies = readonly Uint32Array<ArrayBuffer>[];

/** Steps of some blocks. Each step reads one side, and leaves the published columns in the other and not in the state. */
export interface Sweep {
  readonly spans: readonly Span[];
  /** The side that its first step reads. */
  readonly side: Side;
  readonly firstStep: number;
  readonly steps: number;
  /** [step][slot] */
  readonly given: Float64Array;
  /** It is unpacked first. */
  readonly halo?: FloatArray;
}

/** Some indices in a section's planes. */
export interface PlaneIndices {
  readonly section: number;
  readonly indices: Uint32Array;
}

/** Its `run` is for every task but `step`, and like all of a partition's methods it sees only the state. */
export interface SensingEngine extends Partition {
  readonly sections: readonly Section[];
  /** Where the setup has bands. Its rows lie beside the planes, so that each can sense the other. */
  readonly crowds?: CrowdEngine;
  openForce(force: Force, method: Method, holders: Holders): Promise<ForceEngine>;
  /** For any precision, so it may sum on the host. */
  readonly openSummer: OpenSummer;
  /** Copies the published columns from the state to a side of the planes, or back. */
  copy(direction: 'publish' | 'withdraw', side: Side): Promise<void>;
  route(outgoing: Copies, incoming: Copies): Promise<void>;
  /** Gives a new array. */
  pack(side: Side, length: number): Promise<FloatArray>;
  /** Gives the values of one part after another. */
  gatherPlanes(side: Side, parts: readonly PlaneIndices[]): Promise<FloatArray>;
  /** Gives [step][span][output][block], which lasts until the next call. */
  sweep(sweep: Sweep): Promise<FloatArray>;
}

export type OpenSensing = (setup: PartitionSetup, timer: PhaseTimer) => Promise<SensingEngine>;

/** Where each span's results begin within a step's, and then how many those are. */
export function resultOffsetsOf({ populations }: AgentPlan, spans: readonly Span[]): number[] {
  const offsets = [0];
  spans.forEach((span, rank) =>
    offsets.push(offsets[rank] + populations[span.population].step.outputs.length * sizeOf(span)),
  );
  return offsets;
}

/** For an engine whose planes are in the host's memory. `sides` has one for each section. */
export function pack(sides: readonly FloatArray[], outgoing: Copies, halo: FloatArray): FloatArray {
  outgoing.forEach((copies, section) => {
    const side = sides[section];
    for (let at = 0; at < copies.length; at += 2) halo[copies[at + 1]] = side[copies[at]];
  });
  return halo;
}

export function unpack(sides: readonly FloatArray[], incoming: Copies, halo: FloatArray): void {
  incoming.forEach((copies, section) => {
    const side = sides[section];
    for (let at = 0; at < copies.length; at += 2) side[copies[at]] = halo[copies[at + 1]];
  });
}

export function gatherPlanes(sides: readonly FloatArray[], parts: readonly PlaneIndices[]): FloatArray {
  const values = new Float64Array(sum(parts.map(({ indices }) => indices.length)));
  let next = 0;
  for (const { section, indices } of parts) {
    const side = sides[section];
    for (let at = 0; at < indices.length; at++) values[next++] = side[indices[at]];
  }
  return values;
}
