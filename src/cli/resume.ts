// `vesicle resume`
import type { Command } from 'commander';
import type { CheckpointOptions } from '../../coordinator/checkpoints/checkpointer.js';
import { flagPlace } from '../base/errors.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import { recordedBy } from '../formats/numerical/load.js';
import { LoadedSystem } from '../library/loaded-system.js';
import { precisionOf } from '../run/settings.js';
import { execute } from './execute.js';
import { stepsFlag } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning as warn } from './warnings.js';

async function resume(path: string, flags: RunFlags & { readonly steps?: number }): Promise<void> {
  const [{ CheckpointFolder }, { journalHasStepZero, readJournal }, { jobOf }, { identityOf }] =
    await Promise.all([
      import('../../coordinator/checkpoints/folder.js'),
      import('../../coordinator/checkpoints/journal.js'),
      import('../../coordinator/checkpoints/stored-job.js'),
      import('../base/files/destination.js'),
    ]);
  const { checkpoint = path, out } = flags;
  const staysInFolder = identityOf(checkpoint) === identityOf(path);
  const [folder, origin] = await CheckpointFolder.open(path, warn, { withLock: staysInFolder });
  const { precision, records, every } = origin.manifest;
  const job = await jobOf(origin, { steps: flags.steps });

  async function openCheckpoints(cluster?: Cluster): Promise<CheckpointOptions> {
    if (out !== undefined && recordedBy(job).record && !journalHasStepZero(folder.journalPath, records)) {
      const message = 'the checkpoint lacks its first records, so the files will lack them too';
      warn({ message, place: flagPlace('--out', out) });
    }
    const checkpoints = { folder, origin, every: flags.checkpointEvery ?? every, warn };
    if (staysInFolder) return checkpoints;
    // Refused after the copy, the command could not be typed again.
    precisionOf(job, { backend: flags.backend, cluster, checkpoints });
    const other = await CheckpointFolder.create(checkpoint, warn);
    return { ...checkpoints, folder: other, origin: await other.adopt(folder, origin) };
  }
  await execute(
    new LoadedSystem(job),
    { ...flags, checkpoint },
    {
      openCheckpoints,
      resumed: { precision, records: () => readJournal(folder.journalPath, records, recordedBy(job)) },
    },
  );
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
