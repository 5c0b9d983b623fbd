// `vesicle convert`
import type { Command } from 'commander';
import { printable } from '../base/words.js';
import { overridesOfFlags } from '../formats/overrides.js';
import { loadSystem } from '../library/load-system.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { withWarnings } from './warnings.js';

async function convert(file: string, target: string, flags: ModelFlags): Promise<void> {
  const system = await withWarnings((warn) =>
    loadSystem(file, { ...overridesOfFlags(flags), fold: false }, warn),
  );
  // None of these warnings may be left out, since each is something that the new file lacks.
  process.stdout.write(
    `${printable(target)}: ${await withWarnings((warn) => system.convert(target, warn), Infinity)}\n`,
  );
}

export function addConvertCommand(program: Command): void {
  const command = program
    .command('convert')
    .description('write a model or a swarm as one file for SimP or for PeP');
  addModelFlags(command, { isForStepping: false })
    .argument('<out>', 'the file to write (.xml or .pep)')
    .action(convert);
}
