// A search with all its outputs. It serves the library and the command alike.
import { search } from '../../../coordinator/experiments/search.js';
import { sampleSharesOf } from '../../../coordinator/experiments/trials.js';
import {
  checkSize,
  EXPERIMENT_LIMITS,
  readSearch,
  readVaried,
  type ExperimentFlags,
} from '../../formats/experiment.js';
import { SEARCH_FILE_NAMES, SearchFiles } from '../../output/experiments/search-files.js';
import type { Evolved } from '../../output/experiments/search-rows.js';
import { usualSizeFor } from '../../search/cma-es.js';
import { conduct, type ExperimentRequest } from './conduct.js';
import type { Source } from './subject.js';

const USUAL_GENETIC_POPULATION = 100;

/** Room for the seeds of the finalists. */
const FINAL_SEEDS = 64;

/** `onEvolved` comes before the files, so that a full disk does not take the result along. */
export function evolve(
  source: Source,
  flags: ExperimentFlags,
  request: ExperimentRequest,
  onEvolved?: (evolved: Evolved) => void,
): Promise<Evolved> {
  const varied = readVaried(flags, source.overrides);
  const [asked, { seeds }, fewer] = [
    readSearch(flags, varied),
    flags,
    'Take a smaller --population, or fewer --seeds.',
  ];
  const {
    method,
    generations,
    objective,
    population = method === 'cma-es' ? usualSizeFor(varied.length) : USUAL_GENETIC_POPULATION,
  } = asked;
  checkSize(population * seeds, EXPERIMENT_LIMITS.runs, 'the runs of a generation', fewer);
  checkSize(population * varied.length, EXPERIMENT_LIMITS.values, 'the genes of a generation', fewer);
  const columns = varied.map(({ isRange, values }, axis) =>
    sampleSharesOf(axis).map((share) =>
      isRange ? values[0] + share * (values[1] - values[0]) : values[Math.round(share * (values.length - 1))],
    ),
  );
  const sample = columns[0].map((_, rank) => Float64Array.from(columns, (column) => column[rank]));
  const [names, runCount] = [varied.map(({ name }) => name), population * seeds * generations];
  const design = {
    ...{
      names,
      sample,
      objective,
      runCount,
      seedSpan: (generations + 2) * seeds + FINAL_SEEDS,
      fileNames: SEARCH_FILE_NAMES,
    },
    flags: { ...flags, method, population, generations },
  };
  return conduct(
    source,
    design,
    request,
    async ({ variant: { hasDraws }, conditions, evaluator, folder, evaluate, effort }) => {
      const files = folder && new SearchFiles(folder, conditions);
      const [endsMs, now] = [new Array<number>(), { best: undefined as number | undefined }];
      const found = await search({
        ...{ ...asked, population, varied, hasDraws, firstSeed: conditions.firstSeed, seedCount: seeds },
        geneticBreeder: (genetics) => evaluator.geneticBreeder(genetics),
        evaluate: (stage, trial, breeder) =>
          evaluate(
            stage,
            trial,
            ({ finishedCount }) =>
              request.onProgress?.({
                runs: Math.min(runCount, stage * population * seeds + finishedCount),
                total: runCount,
                best: now.best,
              }),
            breeder,
          ),
        onGeneration(generation, { best }) {
          now.best = best;
          endsMs.push(performance.now());
          files?.append(generation);
        },
      });
      // The first generation also pays for compiling.
      const generationSeconds = (endsMs[endsMs.length - 1] - endsMs[0]) / 1000 / (endsMs.length - 1);
      const evolved = { conditions, found, varied, generationSeconds, effort: effort() };
      onEvolved?.(evolved);
      await files?.write(evolved);
      return evolved;
    },
  );
}
