// `vesicle resume`
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { CheckpointFolder } from '../../coordinator/checkpoints/folder.js';
import type { Checkpoint } from '../../coordinator/checkpoints/file.js';
import { recordedBy } from '../formats/load.js';
import { LoadedSystem } from '../library/loaded-system.js';
import { flagPlace, InputError } from '../model/errors.js';
import type { RunFolder } from '../output/run-folder.js';
import { precisionOf } from '../run/settings.js';
import { execute } from './execute.js';
import { stepsFlag } from './model-flags.js';
import { addRunFlags, foldingOf, type RunFlags } from './run-flags.js';
import { showWarning as warn } from './warnings.js';

async function checkRecords(
  folder: CheckpointFolder,
  origin: Checkpoint,
  out: RunFolder,
  outPath = '',
): Promise<void> {
  const { journalHasStepZero } = await import('../../coordinator/checkpoints/journal.js');
  if (journalHasStepZero(folder.journalPath, origin.manifest.records)) return;
  const [lacking, place] = ['the checkpoint lacks its first records', flagPlace('--out', outPath)];
  if (await out.hasFirstRecords())
    throw new InputError(`${lacking}, and those in this folder would be lost`, place, 'Name another folder.');
  warn({ message: `${lacking}, so the files will lack them too`, place });
}

async function resume(path: string, flags: RunFlags & { readonly steps?: number }): Promise<void> {
  const [{ CheckpointFolder }, { jobOf }] = await Promise.all([
    import('../../coordinator/checkpoints/folder.js'),
    import('../../coordinator/checkpoints/stored-job.js'),
  ]);
  const [folder, origin] = await CheckpointFolder.open(path, warn);
  const job = await jobOf(origin, { steps: flags.steps, ...foldingOf(flags) });
  await execute(new LoadedSystem(job), flags, async ({ folder: out }, cluster) => {
    if (recordedBy(job).record && out) await checkRecords(folder, origin, out, flags.out);
    const checkpoints = { folder, origin, every: flags.checkpointEvery ?? origin.manifest.every, warn };
    if (flags.checkpoint === undefined || resolve(flags.checkpoint) === resolve(path)) return checkpoints;
    // Refused after the copy, the command could not be typed again.
    precisionOf(job, { backend: flags.backend, cluster, checkpoints });
    const other = await CheckpointFolder.create(flags.checkpoint, warn);
    const adopted = await other.adopt(folder, origin);
    folder.close();
    return { ...checkpoints, folder: other, origin: adopted };
  });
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
