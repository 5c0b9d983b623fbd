// The skin's children, as the agents hold them: each has a run of them, in the order of the agents.
import type { Claims, Span, StepReport, Turn } from '../../src/active/engines/engine.js';
import { CLAIM, HASH_MEMBRANES, LOAD_MEMBRANES, STEP_MEMBRANES } from '../../src/active/messages.js';
import { addHash, type Hash } from '../../src/active/model/hashes.js';
import { countsOf, multisetOf, type Counts } from '../../src/active/model/multisets.js';
import { packRules } from '../../src/active/model/packed-rules.js';
import type { Sizes } from '../../src/active/model/pieces.js';
import type { Key } from '../../src/active/model/random-choice.js';
import type { ActiveSystem, Multiset } from '../../src/active/model/system.js';
import { sum } from '../../src/base/sum.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { placeOfAgent, type Placement } from '../placement.js';

export const sizesOf = ({ labels, objects }: ActiveSystem): Sizes => ({
  labelCount: labels.length,
  objectCount: objects.length,
});

export class Children {
  /** By agent. */
  counts: number[];

  private constructor(
    readonly communicator: Communicator,
    readonly sizes: Sizes,
    /** For each agent. */
    readonly devices: readonly string[],
  ) {
    this.counts = devices.map(() => 0);
  }

  /** The agents have none yet. */
  static async load(
    communicator: Communicator,
    system: ActiveSystem,
    placement: Placement,
    isRandom: boolean,
  ): Promise<Children> {
    const [rules, sizes] = [packRules(system.rules), sizesOf(system)];
    const replies = await communicator.scatter(LOAD_MEMBRANES, (agent) => ({
      ...placeOfAgent(communicator, placement, agent),
      ...{ ...sizes, rules, isRandom },
    }));
    return new Children(
      communicator,
      sizes,
      replies.map(({ device }) => device),
    );
  }

  get total(): number {
    return sum(this.counts);
  }

  /** Of each agent's first. */
  get positions(): number[] {
    let end = 0;
    return this.counts.map((count) => (end += count) - count);
  }

  /** By agent. */
  turns(key?: Key): Turn[] {
    const { total } = this;
    return this.positions.map((position) => ({ position, total, key }));
  }

  #multiset(agent: number, counts: Counts, end = this.sizes.objectCount): Multiset {
    if (counts.keys.some((key) => key >= end))
      throw this.communicator.distrust(agent, 'its answer names what is not there');
    return multisetOf(counts);
  }

  async claim(agent: number, turn: Turn, span: Span, supply: Multiset): Promise<Claims> {
    const reply = await this.communicator.ask(agent, CLAIM, { turn, span, supply: countsOf(supply) });
    const taken = this.#multiset(agent, reply.taken);
    if ([...taken].some(([object, count]) => count > (supply.get(object) ?? 0)))
      throw this.communicator.distrust(agent, 'it claims more than it was offered');
    return { taken, ends: this.#multiset(agent, reply.ends) };
  }

  /** By agent. */
  async step(cutoffs: ReadonlyMap<number, number>, key?: Key): Promise<StepReport[]> {
    const [turns, offered] = [this.turns(key), countsOf(cutoffs)];
    const replies = await this.communicator.scatter(STEP_MEMBRANES, (agent) => ({
      turn: turns[agent],
      cutoffs: offered,
    }));
    return replies.map((reply, agent) => {
      const census = this.#multiset(agent, reply.census, 3 * this.sizes.labelCount);
      this.counts[agent] += sum(census.values());
      return {
        ...reply,
        taken: this.#multiset(agent, reply.taken),
        given: this.#multiset(agent, reply.given),
        census,
      };
    });
  }

  async hash(): Promise<Hash> {
    const { positions } = this;
    const all: Hash = [0, 0];
    const replies = await this.communicator.scatter(HASH_MEMBRANES, (agent) => ({
      position: positions[agent],
    }));
    for (const { hash } of replies) addHash(all, hash);
    return all;
  }
}
