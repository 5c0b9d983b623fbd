// What `explain` says of a population's forces.
import { counted, formatCount, formatNumber } from '../../base/words.js';
import type { Plan } from '../../numerical/compiler/plan.js';
import { Method, MOST_DIRECT } from '../../numerical/forces/method.js';
import { formatExpression } from '../../numerical/model/spelling.js';
import type { Swarm } from '../../numerical/model/swarm.js';

export function forceLines(swarm: Swarm, { agents }: Plan, on: number): string[] {
  const own = swarm.populations[on];
  return (own.forces ?? []).flatMap(({ name, of, mass, softening, error, firstColumn }) => {
    const [sources, plan] = [
      swarm.populations[of],
      agents.populations[on].forces?.find((each) => each.firstColumn === firstColumn),
    ];
    if (!plan) return `  ${own.name} does not read its force ${name}, so that is not summed.`;
    const { expansion, ewald } = new Method({ ...plan, on }, agents.precision);
    return [
      `  ${own.name} feels as ${name} all of ${sources.name}, with a mass of ${formatExpression(mass, swarm, sources)} and a softening of ${formatNumber(softening)}, to an error of ${formatNumber(error)}.`,
      `  ${name} is summed directly for up to ${formatCount(MOST_DIRECT)} sources, and beyond that by a tree of order ${expansion.order}${ewald ? `. Ewald's sum adds ${counted(ewald.waveCount, 'wave')}` : ''}.`,
    ];
  });
}
