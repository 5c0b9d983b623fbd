// How large a piece of bulk data may be. Heartbeats wait behind it, so on a slow link it must be small.
import { PIECE_VALUES } from '../src/base/limits.js';
import type { Clock } from '../src/base/timing/clock.js';

const FIRST_VALUES = 2 ** 13;
const MOST_GROWTH = 4;
const PIECE_MS = 250;

export class PiecePace {
  /** By agent. */
  readonly #values: number[] = [];

  constructor(private readonly clock: Clock) {}

  /** Of the agent's next piece, in values. */
  sizeFor(agent: number): number {
    return Math.ceil(this.#values[agent] ?? FIRST_VALUES);
  }

  async time<T>(agent: number, valuesOf: (result: T) => number, move: () => Promise<T>): Promise<T> {
    const startMs = this.clock.nowMs();
    const result = await move();
    const valueCount = valuesOf(result);
    const [before, tookMs] = [this.#values[agent] ?? FIRST_VALUES, this.clock.nowMs() - startMs];
    // The short piece at the end of a range says little, unless it was slow.
    if (valueCount >= before || tookMs > PIECE_MS)
      this.#values[agent] = Math.max(
        1,
        Math.min(PIECE_VALUES, valueCount * Math.min(MOST_GROWTH, PIECE_MS / tookMs)),
      );
    return result;
  }
}
