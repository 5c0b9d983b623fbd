// The coordinator's end of a batch of swarms.
import { highestOf } from '../../src/base/collections.js';
import type { SwarmJob } from '../../src/formats/numerical/load.js';
import {
  ADVANCE,
  BREED,
  CANDIDATES,
  LOAD_BATCH,
  RUN_ENDINGS,
  type BatchPlan,
  type Ended,
} from '../../src/numerical/batch/messages.js';
import type { Variation } from '../../src/numerical/compiler/variation.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { FAILED, type Finished } from '../experiments/outcomes.js';
import type { Batch } from '../experiments/subject.js';
import { placeOfAgent, type Placement } from '../placement.js';
import { AstrayError, endlessAt } from './failures.js';

export function swarmBatch(
  communicator: Communicator,
  placement: Placement,
  { swarm }: SwarmJob,
  plan: BatchPlan,
  variation: Variation,
): Batch {
  const names = swarm.record?.values.map(({ name }) => name) ?? [];
  function finishedOf({ runs, steps, endings, values }: Ended): Finished {
    const causes: string[] = [];
    if (highestOf(endings) < FAILED) return { runs, steps, endings, names, values, causes };
    for (const [rank, ending] of endings.entries()) {
      if (ending < FAILED) continue;
      const astray = swarm.populations[ending - RUN_ENDINGS.astray] as { name: string } | undefined;
      causes.push(
        (astray
          ? new AstrayError(astray.name, values[rank * names.length], plan.agents.precision, steps[rank])
          : endlessAt(steps[rank])
        ).message,
      );
    }
    return { runs, steps, endings: endings.map((ending) => Math.min(ending, FAILED)), names, values, causes };
  }
  return {
    load: (agent, runCount) =>
      communicator.ask(agent, LOAD_BATCH, {
        ...placeOfAgent(communicator, placement, agent),
        plan,
        runCount,
      }),
    async *run(agent, { settings, settingCount, firstSeed, seedCount, runs }) {
      const keys = new Float64Array(seedCount * plan.keyCount);
      for (let seed = 0; seed < seedCount; seed++)
        keys.set(variation.keysFor(firstSeed + seed), seed * plan.keyCount);
      const own =
        typeof settings === 'number' ? { firstCandidate: settings } : { settings, firstCandidate: 0 };
      const count = runs?.length ?? settingCount * seedCount;
      for (let [done, isFirst] = [0, true]; done < count; isFirst = false) {
        const ended = await communicator.ask(
          agent,
          ADVANCE,
          isFirst ? { chunk: { ...own, settingCount, keys, seedCount, runs } } : {},
        );
        for (const each of [ended.steps, ended.endings])
          communicator.expectLength(agent, each, ended.runs.length);
        communicator.expectLength(agent, ended.values, ended.runs.length * names.length);
        if (highestOf(ended.runs) >= settingCount * seedCount)
          throw communicator.distrust(agent, 'it tells of runs that it was not given');
        done += ended.runs.length;
        yield finishedOf(ended);
      }
    },
    breed: async (from) => void (await communicator.broadcast(BREED, from)),
    async wordsOf(first, count) {
      const { words } = await communicator.ask(0, CANDIDATES, { first, count });
      communicator.expectLength(0, words, count * plan.valueCount);
      return words;
    },
  };
}
