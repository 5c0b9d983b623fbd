// What a force costs, roughly, in the ops of estimates.ts.
import { Ewald } from '../../src/numerical/forces/ewald.js';
import { MOST_DIRECT, power } from '../../src/numerical/forces/method.js';
import type { ForcePlan } from '../../src/numerical/forces/plan.js';

/** Of a pair and a wave, and of a whole walk at the usual error. */
const OPS = { pair: 30, wave: 100, walk: 60_000 };

/** A walk's cost grows as this power of the error falls. */
const EXPONENT = 0.4;

const known = new WeakMap<ForcePlan, number>();

/** Of one target in one step. */
export function forceOpsOf(force: ForcePlan): number {
  const { error, box, cycle, sourceCount } = force;
  const direct = sourceCount * OPS.pair;
  const ofTree =
    sourceCount <= MOST_DIRECT ? direct : Math.min(direct, OPS.walk * power(1e-3 / error, EXPONENT));
  const ops =
    known.get(force) ?? (box ? 2 * ofTree + OPS.wave * new Ewald(box, error).waveCount : ofTree) / cycle;
  known.set(force, ops);
  return ops;
}
