// What `run` and `resume` do with a job: run it, show its progress, and print and write what it gives.
import { resolve } from 'node:path';
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import { stepsOf, type Job } from '../formats/load.js';
import type { Cluster } from '../model/cluster.js';
import { flagPlace, InputError, LostAgentError, NodeError, RunError } from '../model/errors.js';
import type { RunFolder } from '../output/run-folder.js';
import type { StateFiles } from '../output/state-files.js';
import type { TimelineFile } from '../output/timeline-file.js';
import { formatCount, shellWord } from '../report/format.js';
import { formatJson, resultObject } from '../report/json.js';
import { createProgress } from '../report/progress.js';
import { formatResult, nonFiniteWarnings } from '../report/text.js';
import { runJob } from '../run/run-job.js';
import { EXIT, watchForInterrupt } from './exit.js';
import type { ModelFlags } from './model-flags.js';
import { resumeArguments, type RunFlags } from './run-flags.js';
import { showNotice, showWarning } from './warnings.js';

export interface Setting {
  readonly cluster?: Cluster;
  readonly folder?: RunFolder;
  readonly stateFiles?: StateFiles;
  readonly timeline?: TimelineFile;
}

/** All that the flags name is tried before any agent is started. */
export async function prepare(
  job: Job,
  { cluster: clusterPath, out, state, timeline: timelinePath }: RunFlags,
): Promise<Setting> {
  const cluster =
    clusterPath === undefined
      ? undefined
      : (await import('../formats/cluster/read-cluster.js')).loadCluster(clusterPath);
  const stateFiles =
    state === undefined
      ? undefined
      : new (await import('../output/state-files.js')).StateFiles(state, job.swarm);
  const folder =
    out === undefined ? undefined : new (await import('../output/run-folder.js')).RunFolder(out, job);
  await folder?.lock();
  const timeline =
    timelinePath === undefined
      ? undefined
      : new (await import('../output/timeline-file.js')).TimelineFile(timelinePath);
  const written = [
    ...(folder?.paths ?? []).map((path) => ['--out', path]),
    ...(stateFiles?.paths ?? []).map((path) => ['--state', path]),
    ...(timeline ? [['--timeline', timeline.path]] : []),
  ];
  for (const [flag, path] of written) {
    const [first] = written.find(([, other]) => resolve(other) === resolve(path)) ?? [];
    if (first !== flag) throw new InputError(`${first} writes that file too`, flagPlace(flag, path));
  }
  return { cluster, folder, stateFiles, timeline };
}

function howToResume(flags: RunFlags & ModelFlags, checkpoints?: CheckpointOptions): string | undefined {
  if (checkpoints?.folder.lastStep === undefined) return undefined;
  const { path, lastStep } = checkpoints.folder;
  const words = ['vesicle', 'resume', path, ...resumeArguments(flags, checkpoints.origin && flags.steps)];
  return `To go on from step ${formatCount(lastStep)}: ${words.map(shellWord).join(' ')}`;
}

export async function execute(
  job: Job,
  flags: RunFlags & ModelFlags,
  { cluster, folder, stateFiles, timeline }: Setting,
  checkpoints?: CheckpointOptions,
): Promise<void> {
  const progress = await createProgress(stepsOf(job));
  const signal = watchForInterrupt();
  const onNotice = (message: string): void => {
    progress?.stop();
    showNotice(message);
  };

  try {
    const { ended } = await runJob(job, {
      ...flags,
      cluster,
      checkpoints,
      timeline: timeline?.spans,
      signal,
      onNotice,
      onBegin: folder?.begin.bind(folder),
      onRecords: folder?.append.bind(folder),
      onProgress: progress?.update,
      // The result comes before the files, so that a full disk does not take it along.
      async onFinished(coordinator, result) {
        progress?.stop();
        const totalSeconds = process.uptime();
        process.stdout.write(
          flags.json ? formatJson(resultObject(result, totalSeconds)) : formatResult(result, totalSeconds),
        );
        for (const message of nonFiniteWarnings(result)) showWarning({ message });
        await folder?.finish(result, totalSeconds);
        await stateFiles?.write((population) => coordinator.readState(population, result));
        await timeline?.write(showNotice);
        await folder?.writeReport(result, totalSeconds, (population) =>
          coordinator.sampleState(population, result),
        );
      },
    });
    if (ended !== 'interrupted') return;
    const how = howToResume(flags, checkpoints);
    if (how) showNotice(how);
  } catch (error) {
    progress?.stop();
    if (!(error instanceof RunError)) throw error;
    const fix =
      error.fix ??
      howToResume(flags, checkpoints) ??
      (error instanceof LostAgentError && !checkpoints
        ? 'With --checkpoint DIR, "vesicle resume DIR" would go on with such a run.'
        : undefined);
    // An interrupt cuts the wait for nodes short, and rules out a recovery.
    if (!(signal.aborted && (error instanceof LostAgentError || error instanceof NodeError)))
      throw new RunError(error.message, fix);
    showWarning({ message: `interrupted: ${error.message}` });
    if (checkpoints && fix) showNotice(fix);
  } finally {
    progress?.stop();
    folder?.close();
    checkpoints?.folder.close();
  }
  process.exitCode = EXIT.interrupted;
}
