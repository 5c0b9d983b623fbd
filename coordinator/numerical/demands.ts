// What a swarm asks of its agents.
import type { Plan } from '../../src/numerical/compiler/plan.js';
import type { Swarm } from '../../src/numerical/model/swarm.js';
import { sensingBackendOf } from '../../src/numerical/neighbours/backend.js';
import type { Demands } from '../auto.js';
import { chooseBackend, HINT_SECONDS } from './choose-backend.js';
import { estimateSeconds } from './estimates.js';
import { noticesOf } from './notices.js';

export function demandsOf(
  swarm: Swarm,
  plan: Plan,
  steps: number,
  seconds = estimateSeconds(plan, steps, swarm.record?.every),
): Demands {
  return {
    isExact: false,
    isForOneThread: seconds.isForOneThread,
    choose: (findGpus) => chooseBackend(seconds, plan.agents.precision, findGpus),
    // A short run may be resumed as a long one.
    resumeOn: (backend) =>
      backend !== 'reference' || seconds.reference - seconds.cpu < HINT_SECONDS
        ? { backend }
        : {
            backend: 'cpu',
            notice: 'the run began on reference, and continues on cpu, which is faster and has the same bits',
          },
    review: (backend) => noticesOf(swarm, plan, backend, steps),
    insteadOf: (backend) =>
      plan.agents.populations.every(({ sensing }) => sensing)
        ? sensingBackendOf(plan.agents, backend).backend
        : backend,
  };
}
