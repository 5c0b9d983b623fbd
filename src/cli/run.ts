// `vesicle run`
import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../backends/partition.js';
import { loadJob, stepsOf, type Job } from '../formats/load.js';
import { flagPlace, InputError, RunError } from '../model/errors.js';
import { MAX_LOCAL_AGENTS, MAX_THREADS } from '../model/limits.js';
import type { RunFolder } from '../output/run-folder.js';
import type { StateFiles } from '../output/state-files.js';
import { formatJson, resultObject } from '../report/json.js';
import { createProgress } from '../report/progress.js';
import { formatResult, nonFiniteWarnings } from '../report/text.js';
import { runJob } from '../run/run-job.js';
import { CODEC_NAMES, type CodecName } from '../wire/codecs.js';
import { EXIT, watchForInterrupt } from './exit.js';
import { addModelFlags, modelArguments, wholeFlag, type ModelFlags } from './model-flags.js';
import { showNotice, showWarning, withWarnings } from './warnings.js';

interface RunFlags extends ModelFlags {
  readonly backend: BackendName | 'auto';
  readonly threads?: number;
  readonly agents?: number;
  readonly codec: CodecName;
  readonly json?: boolean;
  readonly digest?: boolean;
  readonly out?: string;
  readonly state?: string;
}

async function prepareOutputs(
  job: Job,
  { out, state }: RunFlags,
): Promise<{ folder?: RunFolder; stateFiles?: StateFiles }> {
  const stateFiles =
    state === undefined
      ? undefined
      : new (await import('../output/state-files.js')).StateFiles(state, job.swarm);
  const folder =
    out === undefined ? undefined : new (await import('../output/run-folder.js')).RunFolder(out, job);
  const clash = stateFiles?.paths.find((path) =>
    folder?.paths.some((other) => resolve(other) === resolve(path)),
  );
  if (clash) throw new InputError('--out writes that file too', flagPlace('--state', clash));
  return { folder, stateFiles };
}

async function run(file: string, flags: RunFlags): Promise<void> {
  const job = await withWarnings((warn) => loadJob(file, flags, warn));
  const steps = stepsOf(job);
  const { folder, stateFiles } = await prepareOutputs(job, flags);
  const progress = await createProgress(steps);
  const signal = watchForInterrupt();

  try {
    await runJob(job, {
      ...flags,
      signal,
      onNotice: showNotice,
      onLoaded() {
        folder?.begin();
        progress?.update(0);
      },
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
        if (result.ended === 'interrupted') process.exitCode = EXIT.interrupted;
        await folder?.finish(result, totalSeconds, modelArguments(flags));
        await stateFiles?.write((population) => coordinator.readState(population, result));
      },
    });
  } catch (error) {
    // A signal to the whole process group can take agents along.
    if (!(signal.aborted && error instanceof RunError)) throw error;
    progress?.stop();
    showWarning({ message: `interrupted: ${error.message}` });
    process.exitCode = EXIT.interrupted;
  } finally {
    progress?.stop();
    folder?.close();
  }
}

export function addRunCommand(program: Command): void {
  addModelFlags(program.command('run').description('run a model or a scenario'))
    .optionsGroup('Where to run it:')
    .addOption(
      new Option('--backend <backend>', 'what steps the replicas')
        .choices(['auto', ...BACKEND_NAMES])
        .default('auto'),
    )
    .option(
      '--threads <n>',
      "each agent's threads on the CPU (default: its share of the cores)",
      wholeFlag('--threads', 'the number of threads', 1, MAX_THREADS),
    )
    .option(
      '--agents <n>',
      'use n local agent processes, over real sockets',
      wholeFlag('--agents', 'the number of agents', 1, MAX_LOCAL_AGENTS),
    )
    .addOption(
      new Option('--codec <codec>', 'how numbers cross the wire').choices(CODEC_NAMES).default('typed'),
    )
    .optionsGroup('What to keep:')
    .option('--json', 'print the result as one JSON object')
    .option('--digest', 'add a hash of the final state')
    .option('--out <dir>', 'write run.json, record.csv and traces.csv')
    .option('--state <file.csv>', "write every replica's final values")
    .action(run);
}
