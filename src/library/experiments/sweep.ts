// A sweep, or any list of settings, with all its outputs. It serves the library and the command alike.
import {
  combinationCountOf,
  combinationsOf,
  sampleSharesOf,
  trialOfList,
} from '../../../coordinator/experiments/trials.js';
import type { Text } from '../../base/text.js';
import {
  checkSize,
  EXPERIMENT_LIMITS,
  readVaried,
  type ExperimentFlags,
  type Varied,
} from '../../formats/experiment.js';
import { SWEEP_FILE_NAMES, SweepFiles } from '../../output/experiments/sweep-files.js';
import type { Swept } from '../../output/experiments/sweep-rows.js';
import { conduct, type ExperimentRequest } from './conduct.js';
import type { Source } from './subject.js';

export interface Settings {
  readonly names: readonly Text[];
  readonly count: number;
  /** [setting][name] */
  readonly values: () => Float64Array;
  /** Where they are all the combinations of these. */
  readonly varied?: readonly Varied[];
}

/** `onSwept` comes before the files, so that a full disk does not take the result along. */
export function runSettings(
  source: Source,
  flags: ExperimentFlags,
  settings: Settings,
  request: ExperimentRequest,
  onSwept?: (swept: Swept) => void,
): Promise<Swept> {
  const [{ names, count, varied }, fewer] = [settings, 'Take fewer settings or fewer seeds.'];
  const runCount = count * flags.seeds;
  checkSize(runCount, EXPERIMENT_LIMITS.runs, 'the runs', fewer);
  checkSize(count * names.length, EXPERIMENT_LIMITS.values, 'the varied values', fewer);
  const values = settings.values();
  const sample = [...new Set(sampleSharesOf().map((share) => Math.round(share * (count - 1))))].map((rank) =>
    values.subarray(rank * names.length, (rank + 1) * names.length),
  );
  const design = { flags, names, sample, runCount, seedSpan: flags.seeds, fileNames: SWEEP_FILE_NAMES };
  return conduct(source, design, request, async ({ variant, conditions, folder, evaluate, effort }) => {
    checkSize(
      runCount * (variant.names?.length ?? 0),
      EXPERIMENT_LIMITS.values,
      'the recorded values of all runs',
      fewer,
    );
    const files = folder && new SweepFiles(folder);
    const outcomes = await evaluate(
      0,
      trialOfList(values, count, conditions.firstSeed, flags.seeds),
      (own, finished) => {
        files?.append({ conditions, values, outcomes: own }, finished?.runs);
        request.onProgress?.({ runs: own.finishedCount, total: own.count });
      },
    );
    const swept = { conditions, values, outcomes, varied, effort: effort() };
    onSwept?.(swept);
    await files?.write(swept);
    return swept;
  });
}

export function sweep(
  source: Source,
  flags: ExperimentFlags,
  request: ExperimentRequest,
  onSwept?: (swept: Swept) => void,
): Promise<Swept> {
  const varied = readVaried(flags, source.overrides);
  const settings = {
    varied,
    names: varied.map(({ name }) => name),
    count: combinationCountOf(varied),
    values: () => combinationsOf(varied),
  };
  return runSettings(source, flags, settings, request, onSwept);
}
