// Moves the skin's children to, from and between their agents, in bounded pieces.
import type { Span } from '../../src/active/engines/engine.js';
import { INSERT_MEMBRANES, KEEP_MEMBRANES, READ_MEMBRANES } from '../../src/active/messages.js';
import { outermostKinds, PieceCutter, sizeOfPiece, type Piece } from '../../src/active/model/pieces.js';
import { CapacityError } from '../../src/base/errors.js';
import { sum } from '../../src/base/sum.js';
import { PiecePace } from '../piece-pace.js';
import type { Children } from './children.js';

export interface CountedPiece {
  readonly piece: Piece;
  /** Of its outermost membranes. */
  readonly count: number;
}

/** The numbers of membranes that are nearest to the shares. */
export function apportion(total: number, shares: readonly number[]): number[] {
  const whole = sum(shares);
  let [before, end] = [0, 0];
  return shares.map((share, rank) => {
    const first = end;
    end =
      rank === shares.length - 1 ? total : Math.min(total, Math.round((total * (before += share)) / whole));
    return end - first;
  });
}

const spansOf = (counts: readonly number[]): Span[] => {
  let end = 0;
  return counts.map((count) => ({ first: end, end: (end += count) }));
};

const overlap = (a: Span, b: Span): Span => ({
  first: Math.max(a.first, b.first),
  end: Math.min(a.end, b.end),
});

const lengthOf = ({ first, end }: Span): number => Math.max(0, end - first);

export function movedBetween(from: readonly number[], to: readonly number[]): number {
  const next = spansOf(to);
  return sum(from) - sum(spansOf(from).map((own, agent) => lengthOf(overlap(own, next[agent]))));
}

export class Bulk {
  /** In values, of the membranes that were last seen. */
  meanSize = 1;
  readonly #pace: PiecePace;

  constructor(private readonly children: Children) {
    this.#pace = new PiecePace(children.communicator);
  }

  async #read(agent: number, span: Span): Promise<CountedPiece> {
    const { communicator, sizes } = this.children;
    const size = this.#pace.sizeFor(agent);
    const { piece } = await this.#pace.ask(agent, READ_MEMBRANES, { span, size }, (reply) =>
      sizeOfPiece(reply.piece),
    );
    const count = outermostKinds(piece, sizes)?.length ?? 0;
    if (count === 0 || count > lengthOf(span))
      throw communicator.distrust(agent, 'the membranes that it sent are malformed');
    return { piece, count };
  }

  /** Of those from this one on. */
  pieceFrom(index: number): Promise<CountedPiece> {
    const spans = spansOf(this.children.counts);
    const agent = spans.findIndex(({ end }) => index < end);
    return this.#read(agent, { first: index - spans[agent].first, end: lengthOf(spans[agent]) });
  }

  async *pieces(): AsyncGenerator<Piece> {
    for (let index = 0; index < this.children.total;) {
      const { piece, count } = await this.pieceFrom(index);
      yield piece;
      index += count;
    }
  }

  /** At most so many of the cutter's next. */
  async #insert(
    agent: number,
    at: number,
    cutter: PieceCutter,
    most: number,
  ): Promise<{ count: number; isLive: boolean }> {
    const { piece, count } = cutter.next(most, this.#pace.sizeFor(agent));
    const { isLive } = await this.#pace.ask(agent, INSERT_MEMBRANES, { at, piece }, () => sizeOfPiece(piece));
    this.meanSize = sizeOfPiece(piece) / count;
    return { count, isLive };
  }

  async #keep(spans: readonly Span[]): Promise<void> {
    await this.children.communicator.scatter(KEEP_MEMBRANES, (agent) => ({
      span: spans[agent],
    }));
    this.children.counts = spans.map(lengthOf);
  }

  /** In place of those that the agents have. Gives whether any is live. */
  async scatter(pieces: Iterable<Piece>, counts: readonly number[]): Promise<boolean> {
    if (this.children.total > 0) await this.#keep(counts.map(() => ({ first: 0, end: 0 })));
    let [agent, at, isAnyLive] = [0, 0, false];
    for (const piece of pieces) {
      for (const cutter = new PieceCutter(piece); !cutter.isDone;) {
        while (at === counts[agent]) [agent, at] = [agent + 1, 0];
        const { count, isLive } = await this.#insert(agent, at, cutter, counts[agent] - at);
        at += count;
        isAnyLive ||= isLive;
      }
    }
    await this.#keep(counts.map((end) => ({ first: 0, end })));
    return isAnyLive;
  }

  /** The same children under another split. Gives why not, if an agent has no room: then all stay as they were. */
  async moveTo(counts: readonly number[]): Promise<CapacityError | undefined> {
    const [from, to] = [spansOf(this.children.counts), spansOf(counts)];
    /** By agent: those that it has got in front of its own, and behind. */
    const got = counts.map(() => ({ before: 0, behind: 0 }));
    const relay = async (giver: number, taker: number, { first, end }: Span): Promise<void> => {
      const side = giver < taker ? 'before' : 'behind';
      for (const shift = got[giver].before - from[giver].first; first < end;) {
        const { piece, count } = await this.#read(giver, { first: first + shift, end: end + shift });
        for (const cutter = new PieceCutter(piece); !cutter.isDone;) {
          const { before, behind } = got[taker];
          const at = side === 'before' ? before : before + lengthOf(from[taker]) + behind;
          got[taker][side] += (await this.#insert(taker, at, cutter, count)).count;
        }
        first += count;
      }
    };

    try {
      for (const [taker, wanted] of to.entries())
        for (const [giver, own] of from.entries())
          if (giver !== taker) await relay(giver, taker, overlap(own, wanted));
    } catch (error) {
      if (!(error instanceof CapacityError)) throw error;
      await this.#keep(
        got.map(({ before }, agent) => ({ first: before, end: before + lengthOf(from[agent]) })),
      );
      return error;
    }
    await this.#keep(
      to.map((wanted, agent) => {
        const first = Math.min(lengthOf(from[agent]), Math.max(0, wanted.first - from[agent].first));
        return { first, end: first + lengthOf(wanted) };
      }),
    );
    return undefined;
  }
}
