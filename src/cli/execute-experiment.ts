// What `sweep`, `evolve` and `resume` do with an experiment: run it, show its progress, and print what it gives.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LostAgentError, NodeError, RunError } from '../base/errors.js';
import { formatNumber, shellWord } from '../base/words.js';
import type { ExperimentFlags } from '../formats/experiment.js';
import type { ExperimentRequest } from '../library/experiments/conduct.js';
import { evolve } from '../library/experiments/evolve.js';
import type { Source } from '../library/experiments/subject.js';
import { sweep } from '../library/experiments/sweep.js';
import { piecesOf } from '../output/experiments/folder.js';
import { searchObject, searchText, sweepJson, sweepText } from '../output/experiments/printed.js';
import { failuresOf } from '../output/experiments/sweep-rows.js';
import { REPORT_NAME } from '../output/file-names.js';
import { formatJson } from '../output/json.js';
import { createProgress, type Progress } from '../output/progress.js';
import { withLastFix } from './execute.js';
import { EXIT, watchForInterrupt } from './exit.js';
import { resumeArguments, type RunFlags } from './run-flags.js';
import { showNotice, showWarning, withWarnings } from './warnings.js';

export async function executeExperiment(
  source: Source,
  asked: ExperimentFlags,
  flags: RunFlags,
  origin?: ExperimentRequest['origin'],
): Promise<void> {
  const signal = watchForInterrupt();
  let progress: Progress | undefined;
  let howToResume: string | undefined;
  const print = (lines: Iterable<string>): void => {
    progress?.stop();
    for (const piece of piecesOf(lines)) process.stdout.write(piece);
  };
  const request: ExperimentRequest = {
    ...flags,
    ...{ signal, origin },
    onLoaded: (warnings) => void (origin ?? withWarnings((warn) => Promise.resolve(warnings.forEach(warn)))),
    warn: (notice) => (progress?.stop(), showWarning(notice)),
    onNotice: (message) => (progress?.stop(), showNotice(message)),
    onCheckpoint() {
      howToResume = `To go on: ${['vesicle', 'resume', flags.checkpoint ?? '', ...resumeArguments(flags)].map(shellWord).join(' ')}`;
    },
    onBegin: async (runCount) => void (progress = await createProgress(runCount, 'run')),
    onProgress({ runs, best }) {
      progress?.update(runs, best === undefined ? '' : `; the best so far is ${formatNumber(best)}`);
    },
  };
  try {
    let isWhole: boolean;
    if (asked.command === 'sweep') {
      const swept = await sweep(source, asked, request, (own) =>
        print(flags.json ? sweepJson(own) : sweepText(own)),
      );
      isWhole = swept.outcomes.finishedCount === swept.outcomes.count;
      if (failuresOf(swept).count === swept.outcomes.count) showWarning({ message: 'every run failed' });
    } else {
      const { found } = await evolve(source, asked, request, (own) =>
        print(flags.json ? [formatJson(searchObject(own))] : searchText(own)),
      );
      if (found.ended === 'failed') {
        howToResume = undefined;
        throw new RunError(
          `every run failed; in the first, ${found.firstCause}`,
          found.firstCause?.includes('whole number')
            ? 'A name that must be whole needs listed values, as in --vary n=5:50:46.'
            : undefined,
        );
      }
      isWhole = found.ended !== 'interrupted';
    }
    if (flags.out !== undefined && !flags.json)
      print([`To see it, open ${pathToFileURL(join(flags.out, REPORT_NAME)).href}\n`]);
    if (isWhole) return;
  } catch (error) {
    progress?.stop();
    if (!(error instanceof RunError)) throw error;
    if (!(signal.aborted && (error instanceof LostAgentError || error instanceof NodeError)))
      throw withLastFix(error, howToResume);
    showWarning({ message: `interrupted: ${error.message}` });
  }
  showNotice(
    howToResume ?? 'With --checkpoint DIR, "vesicle resume DIR" would go on with such an experiment.',
  );
  process.exitCode = EXIT.interrupted;
}
