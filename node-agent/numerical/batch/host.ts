// An agent that takes whole runs of one plan, and breeds the candidates of a genetic search.
import type { PhaseTimer } from '../../../src/base/timing/phases.js';
import { checkChunk, checkSkin } from '../../../src/numerical/batch/check-plan.js';
import { ADVANCE, BREED, CANDIDATES, LOAD_BATCH } from '../../../src/numerical/batch/messages.js';
import type { Runner } from '../../../src/numerical/batch/runner.js';
import type { GeneticBreeder } from '../../../src/search/genetics.js';
import { checked, handler } from '../../../src/wire/calls.js';
import type { OpenHost } from '../../host.js';
import { checkSetup } from '../partition.js';
import { RunsInTurn } from './runs-in-turn.js';
import { partitionSetupOf, type BatchSetup } from './whole-swarm.js';

async function openRunner(setup: BatchSetup, timer: PhaseTimer): Promise<Runner> {
  const partition = partitionSetupOf(setup);
  checkSetup(partition);
  checkSkin(setup.plan);
  const onGpu =
    setup.backend === 'gpu'
      ? await (
          await import('../../../src/numerical/engines/gpu/batch/side-by-side.js')
        ).openSideBySide(setup.plan, partition, timer)
      : undefined;
  return onGpu ?? RunsInTurn.open(setup, timer);
}

export const batchHost: OpenHost = (message) => {
  const setup = checked(LOAD_BATCH.request, message);
  return async (timer) => {
    const runner = await openRunner(setup, timer);
    let [breeder, size]: [GeneticBreeder | undefined, number] = [undefined, 0];
    const handlers = [
      handler(ADVANCE, async ({ chunk }) => {
        if (chunk) await (checkChunk(setup.plan, chunk, size), runner.take(chunk));
        return runner.advance();
      }),
      handler(BREED, async ({ genetics, scores }) => {
        if (genetics?.genes.length === setup.plan.valueCount)
          [breeder, size] = [await runner.openBreeder(genetics), genetics.size];
        if (
          !breeder ||
          (scores &&
            (scores.costs.length !== size ||
              (scores.failures?.length ?? size) !== size ||
              scores.best >= size))
        )
          throw new Error('the scores are not those of its candidates');
        await breeder.breed(scores);
        return {};
      }),
      handler(CANDIDATES, async ({ first, count }) => {
        if (!breeder || first + count > size) throw new Error('it has no such candidates');
        return { words: await breeder.wordsOf(first, count) };
      }),
    ];
    return {
      device: runner.device,
      width: runner.width,
      handlers,
      sharedBytes: 0,
      close: () => runner.close(),
    };
  };
};
