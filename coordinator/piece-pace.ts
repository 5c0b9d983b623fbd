// How large a piece of bulk data may be. Heartbeats wait behind it, so on a slow link it must be small.
import { PIECE_VALUES } from '../src/base/limits.js';
import type { Call } from '../src/wire/calls.js';
import type { Communicator } from '../src/wire/communicator.js';

const FIRST_VALUES = 2 ** 13;
const MOST_GROWTH = 4;
const PIECE_MS = 250;

export class PiecePace {
  /** By agent. */
  readonly #values: number[] = [];

  constructor(private readonly communicator: Communicator) {}

  /** Of the agent's next piece, in values. */
  sizeFor(agent: number): number {
    return Math.ceil(this.#values[agent] ?? FIRST_VALUES);
  }

  /** Moves a piece, and learns from its time. */
  async ask<Request, Reply>(
    agent: number,
    call: Call<Request, Reply>,
    request: NoInfer<Request>,
    valuesOf: (reply: Reply) => number,
  ): Promise<Reply> {
    const { clock } = this.communicator;
    const startMs = clock.nowMs();
    const result = await this.communicator.ask(agent, call, request);
    const valueCount = valuesOf(result);
    const [before, tookMs] = [this.#values[agent] ?? FIRST_VALUES, clock.nowMs() - startMs];
    // The short piece at the end of a range says little, unless it was slow.
    if (valueCount >= before || tookMs > PIECE_MS)
      this.#values[agent] = Math.max(
        1,
        Math.min(PIECE_VALUES, valueCount * Math.min(MOST_GROWTH, PIECE_MS / tookMs)),
      );
    return result;
  }
}
