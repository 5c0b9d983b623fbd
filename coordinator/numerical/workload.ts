// A swarm's work, for the balancer: operations, in blocks of replicas.
import { CapacityError } from '../../src/base/errors.js';
import { sum } from '../../src/base/sum.js';
import { realBytesOf } from '../../src/kernel/precision.js';
import { replicasIn } from '../../src/numerical/engines/blocks.js';
import type { Workload } from '../dynamics.js';
import { workOf } from './estimates.js';
import { movesBetween, rangesOf, splitByWeight, type Split } from './split.js';
import type { SwarmState } from './state.js';

/** Guesses: through the coordinator, and within an agent. */
const RELAY_BYTES_PER_SECOND = 100e6;
const COPY_BYTES_PER_SECOND = 500e6;

export function swarmWorkload(state: SwarmState): Workload {
  const { agents: plan } = state.plan;
  const splitBy = (shares: readonly number[]): Split => splitByWeight(plan.populations, shares);
  const workUnder = (split: Split): number[] =>
    state.devices.map((_, agent) => workOf(plan, rangesOf(split, agent)));
  let atLastMove = { step: state.done, done: state.devices.map(() => 0) };
  const done = (): number[] =>
    workUnder(state.partitions.split).map(
      (work, agent) => atLastMove.done[agent] + work * (state.done - atLastMove.step),
    );
  return {
    noun: 'blocks',
    isSteady: true,
    done,
    perStep: (shares) => workUnder(shares ? splitBy(shares) : state.partitions.split),
    moveSeconds(shares, loadSeconds) {
      const relayed = movesBetween(state.partitions.split, splitBy(shares)).map(({ population, range }) => {
        const { count, columnCount } = plan.populations[population];
        return replicasIn(range, count) * columnCount;
      });
      const copied =
        sum(plan.populations.map(({ count, columnCount }) => count * columnCount)) / shares.length;
      const perByte = sum(relayed) / RELAY_BYTES_PER_SECOND + copied / COPY_BYTES_PER_SECOND;
      return loadSeconds + perByte * realBytesOf(plan.precision);
    },
    async move(shares) {
      atLastMove = { step: state.done, done: done() };
      try {
        return void (state.partitions = await state.partitions.movedTo(splitBy(shares)));
      } catch (error) {
        if (error instanceof CapacityError) return error;
        throw error;
      }
    },
  };
}
