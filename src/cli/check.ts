// `vesicle check`: all that is wrong with a file, or looks it.
import type { Command } from 'commander';
import { formatDiagnostic, inFileOrder } from '../base/diagnostics.js';
import { counted, printable } from '../base/words.js';
import { overridesOfFlags } from '../formats/overrides.js';
import { checkFile } from '../library/load-system.js';
import { EXIT } from './exit.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { Warnings } from './warnings.js';

const MOST_SHOWN = 100;

async function check(file: string, flags: ModelFlags): Promise<void> {
  const warnings = new Warnings(MOST_SHOWN);
  const { all: errors = [], isCutShort = false } =
    (await checkFile(file, () => overridesOfFlags(flags), warnings.add)) ?? {};
  if (errors.length > 0) process.exitCode = EXIT.badInput;
  for (const { message, place, fix } of inFileOrder(errors))
    process.stderr.write(formatDiagnostic(message, place, fix));
  warnings.show();
  const found = `${counted(errors.length, 'error')}${isCutShort ? ' or more' : ''}, ${counted(warnings.count, 'warning')}`;
  process.stdout.write(`${printable(file)}: ${found}\n`);
}

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('list the errors of a file, and what looks like a mistake');
  addModelFlags(command, { isForStepping: false }).action(check);
}
