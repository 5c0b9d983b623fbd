// `vesicle resume`
import type { Command } from 'commander';
import { InputError } from '../base/errors.js';
import { systemIn } from '../library/load-system.js';
import { execute } from './execute.js';
import { stepsFlag } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning } from './warnings.js';

/** The flags that mean something for an experiment. */
const FOR_EXPERIMENTS =
  'backend gpuApi threads cluster insecure allowMixed agents balance codec json out overwrite'.split(' ');

async function resume(
  path: string,
  flags: RunFlags & { readonly steps?: number },
  command: Command,
): Promise<void> {
  const [{ CheckpointFolder }, { identityOf }] = await Promise.all([
    import('../../coordinator/checkpoints/folder.js'),
    import('../base/files/destination.js'),
  ]);
  const { checkpoint: other = path } = flags;
  const staysInFolder = identityOf(other) === identityOf(path);
  const [folder, checkpoint] = await CheckpointFolder.open(path, showWarning, { withLock: staysInFolder });
  const { experiment } = checkpoint.manifest;
  if (experiment) {
    const given = command.options.filter(
      (each) => command.getOptionValue(each.attributeName()) !== undefined,
    );
    const other = given.find(
      (each) =>
        !FOR_EXPERIMENTS.includes(each.attributeName()) && !(staysInFolder && each.long === '--checkpoint'),
    );
    if (other) throw new InputError(`${other.long} is for a single run, and ${path} holds an experiment`);
    const [{ storedJob }, { executeExperiment }] = await Promise.all([
      import('../../coordinator/checkpoints/stored-job.js'),
      import('./execute-experiment.js'),
    ]);
    const { texts, ...source } = storedJob(checkpoint);
    return executeExperiment(
      { ...source, origin: { texts, checkpoint } },
      experiment,
      { ...flags, checkpoint: path },
      { folder, checkpoint },
    );
  }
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
      .description('go on with a run or an experiment from its checkpoint, on any number of agents')
      .argument(
        '<dir>',
        'the folder of --checkpoint; new checkpoints go there too, unless that flag names another',
      )
      .optionsGroup('What to run:')
      .option('-n, --steps <n>', 'the new total of steps', stepsFlag),
  ).action(resume);
}
