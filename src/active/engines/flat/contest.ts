// Finds where the skin's objects run out. The device counts demand by segment, and only a few membranes go one by one.
import { add, addAll } from '../../model/multisets.js';
import { childKey } from '../../model/random-choice.js';
import type { RuleBook } from '../../model/rule-book.js';
import type { Multiset } from '../../model/system.js';
import { NONE, type Claims, type Span, type Turn } from '../engine.js';
import { launchesOver, type HeldChunk } from './chunks.js';
import { GIVEN, SEND_IN, type Machine } from './machine.js';
import { chosenSendIn, givenFor, sendInAt } from './send-ins.js';

const MOST_SEGMENTS = 256;

/** The size of the tally that holds the demands of all segments. */
export const demandSizeFor = (ruleCount: number): number => Math.max(2 ** 16, 2 * ruleCount);

export class Contest<Memory> {
  readonly claims: Claims = { taken: new Map(), ends: new Map() };
  readonly #left: Multiset;
  readonly #given: Uint32Array;
  /** The object that each send-in takes. */
  readonly #objects: readonly number[];

  constructor(
    private readonly machine: Machine<Memory>,
    private readonly chunks: readonly HeldChunk<Memory>[],
    private readonly book: RuleBook,
    private readonly turn: Turn,
    supply: Multiset,
  ) {
    this.#left = new Map(supply);
    const given = (this.#given = givenFor(
      turn,
      new Map([...supply.keys()].map((object) => [object, NONE])),
      book,
    ));
    this.#objects = Array.from(
      { length: given[GIVEN.sendIns] },
      (_, sendIn) => book.rules[given[sendInAt(sendIn) + SEND_IN.rule]].object,
    );
  }

  /** Records what the membranes before `end` have taken. */
  #take(object: number, count: number, end: number): void {
    add(this.claims.taken, object, count);
    add(this.#left, object, -count);
    if (this.#left.has(object)) return;
    this.claims.ends.set(object, end);
    this.#objects.forEach((wanted, sendIn) => {
      if (wanted === object) this.#given[sendInAt(sendIn) + SEND_IN.cutoff] = 0;
    });
  }

  async #oneByOne(span: Span): Promise<void> {
    const { position, key } = this.turn;
    const over = launchesOver(this.chunks, position, (membranes) => 2 * membranes, span);
    const { results } = await this.machine.run({ kernel: 'choices', given: this.#given, ...over });
    for (let index = span.first, at = 0; index < span.end; index++, at += 2) {
      const sendIn = chosenSendIn(
        this.#given,
        results[at],
        results[at + 1],
        0,
        key && childKey(key, position + index),
      );
      if (sendIn >= 0) this.#take(this.#objects[sendIn], 1, index + 1);
    }
  }

  /** What each segment would take, if no further object ran out. */
  async #demands(span: Span, segment: number): Promise<Multiset[]> {
    const [{ position }, sendIns] = [this.turn, this.#objects.length];
    const demands = Array.from(
      { length: Math.ceil((span.end - span.first) / segment) },
      (): Multiset => new Map(),
    );
    this.#given.set([position + span.first, segment], GIVEN.origin);
    const { tally } = await this.machine.run({
      kernel: 'demand',
      given: this.#given,
      tallySize: demands.length * sendIns,
      ...launchesOver(this.chunks, position, () => 0, span),
    });
    for (const [index, count] of tally)
      addAll(demands[Math.floor(index / sendIns)], [[this.#objects[index % sendIns], count]]);
    return demands;
  }

  async settle({ first, end }: Span): Promise<void> {
    const { fewMembranes } = this.machine.tuning;
    const segments = Math.min(
      MOST_SEGMENTS,
      Math.floor(demandSizeFor(this.book.rules.length) / this.#objects.length),
    );
    while (first < end && this.#objects.some((object) => this.#left.has(object))) {
      if (end - first <= fewMembranes) return this.#oneByOne({ first, end });
      const segment = Math.max(fewMembranes, Math.ceil((end - first) / segments));
      for (const demand of await this.#demands({ first, end }, segment)) {
        const span = { first, end: (first = Math.min(end, first + segment)) };
        if ([...demand].every(([object, count]) => count <= (this.#left.get(object) ?? 0))) {
          for (const [object, count] of demand) this.#take(object, count, span.end);
          continue;
        }
        // Those who find an object gone ask for another, so the later segments are counted again.
        await this.settle(span);
        break;
      }
    }
  }
}
