// What the coordinator and each agent did when, on the coordinator's clock, in bounded memory.
import { PHASES } from './phases.js';

/** The limit for all lanes together. Perfetto opens this many in a few seconds. */
const MOST_SPANS = 400_000;

export const COORDINATOR_LANE = 'coordinator';

export interface Span {
  readonly name: string;
  readonly startMs: number;
  readonly endMs: number;
}

export class Timeline {
  readonly lanes = new Map<string, Span[]>([[COORDINATOR_LANE, []]]);
  /** The time at which a lane first ran out of room. All lanes are cut off there. */
  endMs = Infinity;

  get firstMs(): number {
    return Math.min(...[...this.lanes.values()].map((spans) => spans.at(0)?.startMs ?? Infinity));
  }

  /** How many more spans each lane may have. */
  roomFor(laneCount: number): number {
    if (this.endMs < Infinity) return 0;
    const longest = Math.max(...[...this.lanes.values()].map(({ length }) => length));
    return Math.max(1, Math.floor(MOST_SPANS / laneCount) - longest);
  }

  add(lane: string, span: Span): void {
    if (span.startMs >= this.endMs) return;
    const spans = this.lanes.get(lane) ?? [];
    this.lanes.set(lane, spans);
    spans.push(span);
  }

  /** Adds a lap's spans, of which at most `room` were kept. The lane's clock is `aheadMs` ahead of the coordinator's. */
  addLap(lane: string, spans: Float64Array, room: number, aheadMs = 0): void {
    for (let at = 0; at + 2 < spans.length; at += 3) {
      const name = PHASES.at(spans[at]) ?? 'wait';
      this.add(lane, { name, startMs: spans[at + 1] - aheadMs, endMs: spans[at + 2] - aheadMs });
    }
    if (room > 0 && spans.length >= 3 * room)
      this.endMs = Math.min(this.endMs, spans[3 * room - 1] - aheadMs);
  }
}
