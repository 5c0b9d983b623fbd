// What `run` and `resume` do with a system: run it, show its progress, and print what it gives.
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import { stepsOf } from '../formats/load.js';
import type { CommandOptions, LoadedSystem } from '../library/loaded-system.js';
import { LostAgentError, NodeError, RunError, RunErrors } from '../model/errors.js';
import { formatCount, shellWord } from '../report/format.js';
import { formatJson, printedObject } from '../report/json.js';
import { createProgress } from '../report/progress.js';
import { formatResult, nonFiniteWarnings } from '../report/text.js';
import { EXIT, watchForInterrupt } from './exit.js';
import type { ModelFlags } from './model-flags.js';
import { resumeArguments, type RunFlags } from './run-flags.js';
import { showNotice, showWarning } from './warnings.js';

function howToResume(flags: RunFlags & ModelFlags, checkpoints?: CheckpointOptions): string | undefined {
  if (checkpoints?.folder.lastStep === undefined) return undefined;
  const { path, lastStep } = checkpoints.folder;
  const words = ['vesicle', 'resume', path, ...resumeArguments(flags, checkpoints.origin && flags.steps)];
  return `To go on from step ${formatCount(lastStep)}: ${words.map(shellWord).join(' ')}`;
}

/** The advice comes after all that failed. */
function withLastFix(error: RunError, fix?: string): RunError {
  const all = error instanceof RunErrors ? error.all : [error];
  const last = all[all.length - 1];
  return new RunErrors([...all.slice(0, -1), new RunError(last.message, last.fix ?? fix)]);
}

export async function execute(
  system: LoadedSystem,
  flags: RunFlags & ModelFlags,
  { openCheckpoints, resumed }: Pick<CommandOptions, 'openCheckpoints' | 'resumed'> = {},
): Promise<void> {
  const progress = flags.trace ? undefined : await createProgress(stepsOf(system.job));
  const signal = watchForInterrupt();
  let checkpoints: CheckpointOptions | undefined;
  try {
    const { ended } = await system.run({
      ...flags,
      signal,
      resumed,
      startMs: 0,
      openCheckpoints: openCheckpoints && (async (cluster) => (checkpoints = await openCheckpoints(cluster))),
      onProgress: progress?.update,
      // With --json, standard output is one object.
      onTrace: flags.trace ? (text) => (flags.json ? process.stderr : process.stdout).write(text) : undefined,
      onNotice(message) {
        progress?.stop();
        showNotice(message);
      },
      onResult(result, totalSeconds) {
        progress?.stop();
        process.stdout.write(
          flags.json ? formatJson(printedObject(result, totalSeconds)) : formatResult(result, totalSeconds),
        );
        for (const message of nonFiniteWarnings(result)) showWarning({ message });
      },
    });
    if (ended !== 'interrupted') return;
    const how = howToResume(flags, checkpoints);
    if (how) showNotice(how);
  } catch (error) {
    progress?.stop();
    if (!(error instanceof RunError)) throw error;
    const fix =
      howToResume(flags, checkpoints) ??
      (error instanceof LostAgentError && !checkpoints
        ? 'With --checkpoint DIR, "vesicle resume DIR" would go on with such a run.'
        : undefined);
    // An interrupt cuts the wait for nodes short, and rules out a recovery.
    if (!(signal.aborted && (error instanceof LostAgentError || error instanceof NodeError)))
      throw withLastFix(error, fix);
    showWarning({ message: `interrupted: ${error.message}` });
    if (checkpoints && fix) showNotice(fix);
  } finally {
    progress?.stop();
  }
  process.exitCode = EXIT.interrupted;
}
