// `vesicle resume`
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { flagPlace, InputError } from '../model/errors.js';
import { precisionOf } from '../run/run-job.js';
import { execute, prepare } from './execute.js';
import { stepsFlag } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning } from './warnings.js';

async function resume(path: string, flags: RunFlags & { readonly steps?: number }): Promise<void> {
  const [{ CheckpointFolder }, { jobOf }, { journalHasStepZero }] = await Promise.all([
    import('../../coordinator/checkpoints/folder.js'),
    import('../../coordinator/checkpoints/stored-job.js'),
    import('../../coordinator/checkpoints/journal.js'),
  ]);
  let [folder, origin] = await CheckpointFolder.open(path, showWarning);
  const job = await jobOf(origin, flags.steps);
  const setting = await prepare(job, flags);
  if (
    job.swarm.record &&
    setting.folder &&
    !journalHasStepZero(folder.journalPath, origin.manifest.records)
  ) {
    const place = flagPlace('--out', flags.out ?? '');
    if (await setting.folder.hasFirstRecords())
      throw new InputError(
        'the checkpoint lacks its first records, and those in this folder would be lost',
        place,
        'Name another folder.',
      );
    showWarning({
      message: 'the checkpoint lacks its first records, so the files will lack them too',
      place,
    });
  }

  if (flags.checkpoint !== undefined && resolve(flags.checkpoint) !== resolve(path)) {
    // Refused after the copy, the command could not be typed again.
    precisionOf(job, {
      backend: flags.backend,
      cluster: setting.cluster,
      checkpoints: { folder, origin, warn: showWarning },
    });
    const other = await CheckpointFolder.create(flags.checkpoint, showWarning);
    origin = await other.adopt(folder, origin);
    folder.close();
    folder = other;
  }
  const every = flags.checkpointEvery ?? origin.manifest.every;
  await execute(job, flags, setting, { folder, origin, every, warn: showWarning });
}

export function addResumeCommand(program: Command): void {
  addRunFlags(
    program
      .command('resume')
      .description('go on from the last checkpoint of a run, on any number of agents')
      .argument(
        '<dir>',
        'the folder of --checkpoint; new checkpoints go there too, unless that flag names another',
      )
      .optionsGroup('What to run:')
      .option('-n, --steps <n>', 'the new total of steps', stepsFlag),
  ).action(resume);
}
