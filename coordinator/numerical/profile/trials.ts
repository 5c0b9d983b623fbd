// Single timed pieces of a swarm's work.
import { BLOCK_SIZE, blockCountOf, firstColumns, sizeOf } from '../../../src/numerical/engines/blocks.js';
import type { Driver } from '../../driver.js';
import { BULK_VALUES, timeMoving, timeSteps, type Trials } from '../../profile/subject.js';
import { Bulk, type Blocks } from '../bulk.js';
import type { SwarmState } from '../state.js';

/** Moves some of each agent's part of the largest population, which is written back as a table is. */
function bulkTrial({ plan, partitions: { communicator, split } }: SwarmState): Trials['bulk'] {
  const sizes = plan.agents.populations.map(({ count, variableCount }) => count * variableCount);
  const population = sizes.indexOf(Math.max(...sizes));
  if (!(sizes[population] > 0)) return () => Promise.resolve(undefined);
  const { count, variableCount } = plan.agents.populations[population];
  const fraction = Math.min(1, BULK_VALUES / (blockCountOf(count) * BLOCK_SIZE * variableCount));
  const starts = split.map((ranges) =>
    ranges.map((range) => ({ first: range.first, end: range.first + Math.ceil(sizeOf(range) * fraction) })),
  );
  // It serves all trials, since its pieces start small and grow.
  const bulk = new Bulk(communicator, plan.agents, starts);

  return async () => {
    const pieces: Blocks[] = [];
    let values = 0;
    const gather = await timeMoving(communicator, async () => {
      await bulk.gather(population, (range, data) => {
        pieces.push({ ...range, load: () => data });
        values += data.length;
      });
      return values;
    });
    const scatter = await timeMoving(communicator, () =>
      bulk.scatter(population, firstColumns(variableCount), pieces).then(() => values),
    );
    return { gather, scatter };
  };
}

/** A resized swarm has no stop condition that means anything. */
export const swarmTrials = (driver: Driver<SwarmState>, isResized = false): Trials => ({
  devices: driver.state.devices,
  step: (steps, mostMs) =>
    timeSteps(driver, steps, mostMs, (state) => {
      if (isResized && !state.plan.skin.hasLookahead) state.hasStopped = false;
      state.failure = undefined;
    }),
  bulk: bulkTrial(driver.state),
});
