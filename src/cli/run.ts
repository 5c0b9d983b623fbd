// `vesicle run`
import type { Command } from 'commander';
import { InputError } from '../base/errors.js';
import { quickTraps } from '../library/find-traps.js';
import { LoadedSystem } from '../library/loaded-system.js';
import { execute } from './execute.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { showWarning, withWarnings } from './warnings.js';

async function run(file: string, flags: ModelFlags & RunFlags): Promise<void> {
  const { checkpoint, checkpointEvery: every } = flags;
  if (every !== undefined && checkpoint === undefined)
    throw new InputError('--checkpoint-every needs --checkpoint DIR, which says where they go');
  const system = await withWarnings(async (warn) => {
    const loaded = await LoadedSystem.load(file, flags, warn);
    for (const trap of await quickTraps(loaded.job)) warn(trap);
    return loaded;
  });
  if (checkpoint === undefined) return execute(system, flags);
  return execute(system, flags, {
    async openCheckpoints() {
      const { CheckpointFolder } = await import('../../coordinator/checkpoints/folder.js');
      return { folder: await CheckpointFolder.create(checkpoint, showWarning), every, warn: showWarning };
    },
  });
}

export function addRunCommand(program: Command): void {
  addRunFlags(addModelFlags(program.command('run').description('run a model or a scenario'))).action(run);
}
