// What `run` and `resume` do with a system: run it, show its progress, and print what it gives.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Checkpoints } from '../../coordinator/checkpoints/checkpointer.js';
import { LostAgentError, NodeError, RunError, RunErrors } from '../base/errors.js';
import { formatCount, shellWord } from '../base/words.js';
import { stepsOf } from '../formats/job.js';
import type { LoadedSystem, RunRequest } from '../library/family.js';
import { runSystem } from '../library/run-system.js';
import { repeatArguments } from '../output/arguments.js';
import { REPORT_NAME } from '../output/file-names.js';
import { formatJson, resultObject } from '../output/json.js';
import type { Outcome } from '../output/outcome.js';
import { createProgress } from '../output/progress.js';
import { formatResult } from '../output/text.js';
import type { Tracing } from '../output/trace-choice.js';
import { EXIT, watchForInterrupt } from './exit.js';
import type { ModelFlags } from './model-flags.js';
import { agentArguments, resumeArguments, type RunFlags } from './run-flags.js';
import { showNotice, showWarning } from './warnings.js';

function howToResume(flags: RunFlags & ModelFlags, checkpoints?: Checkpoints): string | undefined {
  if (checkpoints?.folder.lastStep === undefined) return undefined;
  const { path, lastStep } = checkpoints.folder;
  const words = ['vesicle', 'resume', path, ...resumeArguments(flags, checkpoints.origin && flags.steps)];
  return `To go on from step ${formatCount(lastStep)}: ${words.map(shellWord).join(' ')}`;
}

function warnOfNan({ job, result, warnings, canFindFirst }: Outcome, flags: RunFlags): void {
  for (const message of warnings) showWarning({ message });
  if (!canFindFirst || flags.stopOnNan) return;
  const words = ['vesicle', ...repeatArguments(job, result), ...agentArguments(flags), '--stop-on-nan'];
  showNotice(`To find the first: ${words.map(shellWord).join(' ')}`);
}

/** It waits for a slow reader. Once the reader has left, `end` is called unless the run has more to write. */
function tracingOf(flags: RunFlags, end: () => void): Tracing {
  // With --json, standard output is one object.
  const stream = flags.json ? process.stderr : process.stdout;
  const hasMoreToWrite = flags.json ?? flags.out ?? flags.state ?? flags.timeline ?? flags.checkpoint;
  return {
    steps: flags.traceSteps,
    replicas: flags.traceReplicas,
    write: (text) =>
      new Promise((resolve) =>
        stream.write(text, (error) => {
          if (error && !hasMoreToWrite) end();
          resolve(!error);
        }),
      ),
  };
}

/** The advice comes after all that failed. */
export function withLastFix(error: RunError, fix?: string): RunError {
  const all = error instanceof RunErrors ? error.all : [error];
  const last = all[all.length - 1];
  return new RunErrors([...all.slice(0, -1), new RunError(last.message, last.fix ?? fix, last.place)]);
}

export async function execute(
  system: LoadedSystem,
  flags: RunFlags & ModelFlags,
  origin?: RunRequest['origin'],
): Promise<void> {
  const progress = flags.trace ? undefined : await createProgress(stepsOf(system.job));
  const [signal, ending] = [watchForInterrupt(), new AbortController()];
  signal.addEventListener('abort', () => ending.abort());
  let checkpoints: Checkpoints | undefined;
  try {
    const { result } = await runSystem(system, {
      ...flags,
      signal: ending.signal,
      origin,
      startMs: 0,
      onCheckpoints: (opened) => (checkpoints = opened),
      onProgress: progress?.update,
      tracing: flags.trace ? tracingOf(flags, () => ending.abort()) : undefined,
      warn: showWarning,
      onNotice(message) {
        progress?.stop();
        showNotice(message);
      },
      onOutcome(outcome) {
        progress?.stop();
        process.stdout.write(flags.json ? formatJson(resultObject(outcome)) : formatResult(outcome));
        warnOfNan(outcome, flags);
      },
    });
    if (flags.out !== undefined && !flags.json)
      process.stdout.write(`To see the run, open ${pathToFileURL(join(flags.out, REPORT_NAME)).href}\n`);
    if (result.ended !== 'interrupted' || !signal.aborted) return;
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
