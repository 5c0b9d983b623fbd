// `vesicle run`
import type { Command } from 'commander';
import { InputError } from '../base/errors.js';
import { overridesOfFlags } from '../formats/overrides.js';
import { loadSystem } from '../library/load-system.js';
import { execute } from './execute.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { addRunFlags, type RunFlags } from './run-flags.js';
import { withWarnings } from './warnings.js';

async function run(file: string, flags: ModelFlags & RunFlags): Promise<void> {
  if (flags.checkpointEvery !== undefined && flags.checkpoint === undefined)
    throw new InputError('--checkpoint-every needs --checkpoint DIR, which says where they go');
  const system = await withWarnings(async (warn) => {
    const loaded = await loadSystem(file, overridesOfFlags(flags), warn);
    for (const trap of await loaded.traps(true)) warn(trap);
    return loaded;
  });
  return execute(system, flags);
}

export function addRunCommand(program: Command): void {
  addRunFlags(addModelFlags(program.command('run').description('run a model or a scenario'))).action(run);
}
