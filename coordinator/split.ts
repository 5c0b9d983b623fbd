// Which blocks each agent holds.
import { blockCountOf, type BlockRange } from '../src/backends/blocks.js';

/** [population][agent]: consecutive ranges that cover the population. */
export type Split = readonly (readonly BlockRange[])[];

export function splitEvenly(counts: readonly number[], agents: number): Split {
  // Blocks that are left over go round the agents in turn, so many small populations spread out too.
  let nextAgent = 0;
  return counts.map((count) => {
    const blocks = blockCountOf(count);
    const leftOver = blocks % agents;
    let end = 0;
    const ranges = Array.from({ length: agents }, (_, agent) => {
      const first = end;
      end += Math.floor(blocks / agents) + Number((agent - nextAgent + agents) % agents < leftOver);
      return { first, end };
    });
    nextAgent = (nextAgent + leftOver) % agents;
    return ranges;
  });
}
