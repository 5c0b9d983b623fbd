// A P system with active membranes, as the coordinator runs it.
import { createHash } from 'node:crypto';
import { byName } from '../../src/active/model/object-names.js';
import { RuleBook } from '../../src/active/model/rule-book.js';
import type { ActiveJob } from '../../src/formats/active/load.js';
import type { Dynamics } from '../dynamics.js';
import { Children } from './children.js';
import { demandsOf } from './demands.js';
import type { FinalMembranes } from './result.js';
import { ActiveState, type ActiveRun } from './state.js';
import { activeWorkload } from './workload.js';

async function finalOf(state: ActiveState, withDigest: boolean): Promise<FinalMembranes> {
  const { run, skin, membranes, peakMembranes } = state;
  const [environment, own] = [skin.environment, skin.membrane.objects].map((objects) =>
    byName(objects, run.system),
  );
  const hashed =
    withDigest &&
    JSON.stringify([[...environment], skin.membrane.charge, [...own], await state.children.hash()]);
  const digest = hashed ? createHash('sha256').update(hashed).digest('hex').slice(0, 32) : undefined;
  return { environment, skin: own, membranes, peakMembranes, digest };
}

export const runOf = ({ system, choice, seed = 0 }: ActiveJob, maxMembranes?: number): ActiveRun => ({
  ...{ system, choice, seed, maxMembranes },
  book: new RuleBook(system.rules),
});

export const activeDynamics = (run: ActiveRun): Dynamics<ActiveState, FinalMembranes> => ({
  programCount: run.system.rules.length,
  ending: 'halted',
  demands: (steps) => demandsOf(run, steps),
  async load(communicator, placement) {
    const children = await Children.load(communicator, run.system, placement, run.choice === 'random');
    return () => ActiveState.initial(run, children);
  },
  restart: ({ children }) => ActiveState.initial(run, children),
  workload: activeWorkload,
  snapshot: async () => (await import('./snapshot.js')).ACTIVE_SNAPSHOT,
  finalOf,
});
