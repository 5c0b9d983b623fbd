// `vesicle run`
import type { Command } from 'commander';
import { loadJob, stepsOf } from '../formats/load.js';
import { InputError } from '../model/errors.js';
import { execute, prepare } from './execute.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning, withWarnings } from './warnings.js';

async function run(file: string, flags: ModelFlags & RunFlags): Promise<void> {
  const { checkpoint, checkpointEvery: every } = flags;
  if (every !== undefined && checkpoint === undefined)
    throw new InputError('--checkpoint-every needs --checkpoint DIR, which says where they go');
  const job = await withWarnings((warn) => loadJob(file, flags, warn));
  // A run without a length is refused before any folder is made.
  stepsOf(job);
  const setting = await prepare(job, flags);
  if (checkpoint === undefined) return execute(job, flags, setting);
  const { CheckpointFolder } = await import('../../coordinator/checkpoints/folder.js');
  const folder = await CheckpointFolder.create(checkpoint, showWarning);
  return execute(job, flags, setting, { folder, every, warn: showWarning });
}

export function addRunCommand(program: Command): void {
  addRunFlags(addModelFlags(program.command('run').description('run a model or a scenario'))).action(run);
}
