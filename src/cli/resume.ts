// `vesicle resume`
import type { Command } from 'commander';
import { systemIn } from '../library/load-system.js';
import { execute } from './execute.js';
import { stepsFlag } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning } from './warnings.js';

async function resume(path: string, flags: RunFlags & { readonly steps?: number }): Promise<void> {
  const [{ CheckpointFolder }, { identityOf }] = await Promise.all([
    import('../../coordinator/checkpoints/folder.js'),
    import('../base/files/destination.js'),
  ]);
  const { checkpoint: other = path } = flags;
  const staysInFolder = identityOf(other) === identityOf(path);
  const [folder, checkpoint] = await CheckpointFolder.open(path, showWarning, { withLock: staysInFolder });
  await execute(
    await systemIn(checkpoint, flags.steps),
    { ...flags, checkpoint: staysInFolder ? path : other },
    { folder, checkpoint },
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
