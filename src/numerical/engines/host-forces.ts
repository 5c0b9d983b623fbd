// Opens forces on the host. Their code is loaded only when a swarm has any.
import type { ForceEngine, Holders, Summer } from '../forces/engine.js';
import type { Walker } from '../forces/host-engine.js';
import type { Method } from '../forces/method.js';
import type { Force } from '../forces/plan.js';
import type { SensingEngine } from '../neighbours/engine.js';
import type { PartitionSetup } from './engine.js';

export function hostForces(
  backend: 'reference' | 'cpu',
  setup: PartitionSetup,
): Pick<SensingEngine, 'openForce' | 'openSummer'> {
  const openWalker = async (method: Method, pairs: number): Promise<Walker> =>
    backend === 'cpu'
      ? (await import('./cpu/cpu-walker.js')).openCpuWalker(method, setup, pairs)
      : new (await import('./reference-walker.js')).ReferenceWalker(method, setup);
  return {
    async openForce({ of, on, firstColumn }: Force, method: Method, holders: Holders): Promise<ForceEngine> {
      const [sources, targets] = [of, on].map((each) => {
        const { count, roaming } = setup.plan.populations[each];
        return roaming?.idCount ?? count;
      });
      const walker = await openWalker(method, (sources + (method.ewald?.waveCount ?? 0)) * targets);
      return new (await import('../forces/host-engine.js')).HostEngine(method, walker, holders, firstColumn);
    },
    openSummer: async (method: Method, pairs: number): Promise<Summer> =>
      new (await import('../forces/host-engine.js')).HostSummer(method, await openWalker(method, pairs)),
  };
}
