// How large a piece of bulk data may be. Heartbeats wait behind it, so on a slow link it must be small.
import type { Clock } from '../src/base/timing/clock.js';
import { BLOCK_SIZE, PIECE_VALUES, type BlockRange } from '../src/numerical/engines/blocks.js';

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

  /** The first piece of a range. */
  firstOf(agent: number, { first, end }: BlockRange, columnCount: number): BlockRange {
    const blocks = Math.ceil(this.sizeFor(agent) / (BLOCK_SIZE * Math.max(1, columnCount)));
    return { first, end: Math.min(end, first + blocks) };
  }

  /** Each is cut only when it is asked for, and so after the last was timed. */
  *piecesOf(agent: number, { first, end }: BlockRange, columnCount: number): Generator<BlockRange> {
    for (let piece = { first, end: first }; piece.end < end;)
      yield (piece = this.firstOf(agent, { first: piece.end, end }, columnCount));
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
