// A swarm of numerical P systems, as the coordinator runs it.
import type { Precision } from '../../src/kernel/precision.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import { watchingForFirst } from '../../src/numerical/compiler/nan-watch.js';
import { programCountOf, type Swarm } from '../../src/numerical/model/swarm.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { Family } from '../family.js';
import type { FinalValues } from '../result.js';
import { Balancer } from './balancer.js';
import { demandsOf } from './demands.js';
import { finalValues } from './final-state.js';
import { Partitions } from './split-swarm.js';
import { SwarmState } from './state.js';

export function swarmFamily(
  communicator: Communicator,
  swarm: Swarm,
  precision: Precision,
  stopsOnNan = false,
): Family<SwarmState, FinalValues> {
  const plan = compile(swarm, precision, stopsOnNan ? watchingForFirst(swarm) : 'passing');
  return {
    precision,
    programCount: programCountOf(swarm),
    ending: 'stop',
    demands: (steps) => demandsOf(swarm, plan, steps),
    async load(placement) {
      const partitions = await Partitions.load(communicator, plan, placement);
      return () => SwarmState.initial(partitions, swarm, plan);
    },
    balancer: ({ done }, options) =>
      options.balance === 'weight' ? undefined : new Balancer(plan.agents, done, options),
    snapshot: async () => (await import('./snapshot.js')).swarmSnapshot(swarm, plan),
    finalOf: (state, withDigest) => finalValues(state, swarm, withDigest),
  };
}
