// Who gets the skin's objects, where there may not be enough for all. The children are served in their order.
import { NONE, rankOf, type Span } from '../../src/active/engines/engine.js';
import { addAll } from '../../src/active/model/multisets.js';
import { firstServed, type Key } from '../../src/active/model/random-choice.js';
import type { Multiset } from '../../src/active/model/system.js';
import { allDone } from '../../src/wire/communicator.js';
import type { Children } from './children.js';

interface Queued extends Span {
  readonly agent: number;
}

/** The agents' children in the order of service, which may begin in the middle of one agent's. */
function queueOf({ counts, positions }: Children, served: number): Queued[] {
  const cuts = counts.map((count, agent) => Math.min(count, Math.max(0, served - positions[agent])));
  return [
    ...counts.map((end, agent) => ({ agent, first: cuts[agent], end })),
    ...cuts.map((end, agent) => ({ agent, first: 0, end })),
  ].filter(({ first, end }) => first < end);
}

export const ampleCutoffs = (supply: Multiset): Map<number, number> =>
  new Map([...supply.keys()].map((object) => [object, NONE]));

/**
 * Every agent claims at once, as if it came first. A claim holds if what the earlier ones left still covers it.
 * From the first that does not, they claim again. `exchange` runs each such round.
 */
export async function contestedCutoffs(
  children: Children,
  supply: Multiset,
  key: Key | undefined,
  exchange: <T>(round: () => Promise<T>) => Promise<T>,
): Promise<Map<number, number>> {
  const [{ total }, turns] = [children, children.turns(key)];
  const served = firstServed(key, total);
  const [left, cutoffs] = [new Map(supply), ampleCutoffs(supply)];
  for (const queue = queueOf(children, served); queue.length > 0 && left.size > 0;) {
    // An agent is asked one thing at a time, and only the first can come twice.
    const asked = queue.filter(({ agent }, rank) => rank === 0 || agent !== queue[0].agent);
    const claims = await exchange(() =>
      allDone(
        asked.map(({ agent, first, end }) => children.claim(agent, turns[agent], { first, end }, left)),
      ),
    );
    for (const { taken, ends } of claims) {
      if ([...taken].some(([object, count]) => count > (left.get(object) ?? 0))) break;
      const [{ agent, end }] = queue.splice(0, 1);
      addAll(left, taken, -1);
      for (const object of taken.keys())
        if (!left.has(object))
          cutoffs.set(
            object,
            rankOf(turns[agent].position + (ends.get(object) ?? end) - 1, served, total) + 1,
          );
    }
  }
  return cutoffs;
}
