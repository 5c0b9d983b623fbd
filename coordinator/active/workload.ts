// The work of active membranes, for the balancer: the skin's children, which divide and dissolve.
import { imbalanceOf, LEAST_SAVING } from '../balancer.js';
import type { Workload } from '../dynamics.js';
import { apportion, movedBetween } from './bulk.js';
import type { ActiveState } from './state.js';

/** The split is looked at whenever the number of children has changed by this factor. */
const CHANGE = 1.25;
/** Up to so many values, a move is made without asking whether it pays. */
const CHEAP_VALUES = 2 ** 20;
/** A growing system is moved whatever it costs, at this imbalance and with so many values on one agent: soon it would not fit. */
const CROWDED = { imbalance: 1.25, values: 2 ** 28 };
const RELAY_VALUES_PER_SECOND = 10e6;

export function activeWorkload(state: ActiveState): Workload {
  const { children, bulk } = state;
  const valuesToMove = (shares: readonly number[]): number =>
    bulk.meanSize * movedBetween(children.counts, apportion(children.total, shares));
  let [lookedAt, movedAt] = [children.total, children.total];
  return {
    noun: 'membranes',
    isSteady: false,
    done: () => state.stepped,
    perStep: (shares) => (shares ? apportion(children.total, shares) : children.counts),
    moveSeconds: (shares) => Math.max(CHEAP_VALUES, valuesToMove(shares)) / RELAY_VALUES_PER_SECOND,
    isUrgent(shares) {
      const { counts, total } = children;
      if (total <= CHANGE * lookedAt && CHANGE * total >= lookedAt) return false;
      lookedAt = total;
      const imbalance = imbalanceOf(this, shares);
      const isCrowded = imbalance > CROWDED.imbalance && Math.max(...counts) * bulk.meanSize > CROWDED.values;
      return (
        (imbalance > 1 + LEAST_SAVING && valuesToMove(shares) <= CHEAP_VALUES) ||
        (isCrowded && total >= 2 * movedAt)
      );
    },
    move: (shares) => state.explaining(() => bulk.moveTo(apportion((movedAt = children.total), shares))),
  };
}
