// An aggregate may read what is known only once all agents have ended the step: the count of a mortal population, or the
// mean in a standard deviation. A round then ends with that step, and further ones observe it.
import type { RequestOf } from '../wire/calls.js';
import type { BatchPlan } from './batch/messages.js';
import { partOfCount } from './compiler/exchange.js';
import type { SkinPlan } from './compiler/plan.js';
import type { ROUND } from './messages.js';
import type { RoundResult } from './round-result.js';

export type RoundValues = Pick<RoundResult, 'up' | 'observed' | 'traced'>;

/** All the replicas of a swarm, wherever they are. */
export interface Replicas {
  round(request: RequestOf<typeof ROUND>): Promise<RoundValues>;
  countOf(population: number): number;
}

type Exchanging = Pick<BatchPlan, 'exchange'> & { readonly skin: Pick<SkinPlan, 'lateSlots'> };

async function observeLate(
  replicas: Replicas,
  { exchange: { down } }: Exchanging,
  step: number,
): Promise<RoundValues> {
  const look = (totals: readonly number[] = []): Promise<RoundValues> => {
    const given = Float64Array.from(down, (item) =>
      item.kind === 'living'
        ? partOfCount(replicas.countOf(item.population), item.part)
        : item.kind === 'total'
          ? (totals[item.slot] ?? 0)
          : 0,
    );
    return replicas.round({ firstStep: step + 1, steps: 0, given, observeAfter: [step] });
  };
  const first = await look();
  return down.some(({ kind }) => kind === 'total') ? look(first.observed(0)) : first;
}

/** With late aggregates, only its last step may be observed. */
export async function wholeRound(
  replicas: Replicas,
  plan: Exchanging,
  request: RequestOf<typeof ROUND>,
): Promise<RoundValues> {
  const [{ lateSlots }, { firstStep, steps, observeAfter }] = [plan.skin, request];
  if (!lateSlots) return replicas.round(request);
  if (steps === 0) return observeLate(replicas, plan, firstStep - 1);
  const stepped = await replicas.round({ ...request, observeAfter: [] });
  if (lateSlots.length + observeAfter.length === 0) return stepped;
  const ups = Array.from({ length: steps }, (_, rank) => stepped.up(rank));
  const late = await observeLate(replicas, plan, firstStep + steps - 1);
  const observed = late.observed(0);
  for (const slots of lateSlots) ups[0][slots.up] = observed[slots.observed];
  return { up: (rank) => ups[rank], observed: () => observed, traced: () => late.traced(0) };
}
