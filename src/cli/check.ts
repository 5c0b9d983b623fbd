// `vesicle check`: all that is wrong with a file, or looks it.
import type { Command } from 'commander';
import { formatOf } from '../formats/files.js';
import { bytesToHold, heapShortage } from '../formats/heap.js';
import { isActive, loadJob } from '../formats/load.js';
import { InputErrors, type InputError, type Notice } from '../model/errors.js';
import { formatDiagnostic, inFileOrder } from '../report/diagnostics.js';
import { counted, printable } from '../report/format.js';
import { EXIT } from './exit.js';
import { addModelFlags, type ModelFlags } from './model-flags.js';
import { Warnings } from './warnings.js';

const MOST_SHOWN = 100;

async function findTraps(file: string, flags: ModelFlags, warn: (notice: Notice) => void): Promise<void> {
  const job = await loadJob(file, { ...flags, fold: false }, warn);
  if (isActive(job))
    return (await import('../check/rule-traps.js')).ruleTrapsOf(job.system, job.choice).forEach(warn);
  const { swarm, steps } = job;
  if (steps === undefined && formatOf(file) === 'yaml')
    warn({ message: 'the scenario has no "steps" or "stop", so a run needs --steps' });
  const shortage = heapShortage('look for traps', bytesToHold(swarm));
  if (shortage) warn({ message: `${shortage.message}. ${shortage.fix}` });
  else (await import('../check/traps.js')).trapsOf(swarm, steps).forEach(warn);
}

async function check(file: string, flags: ModelFlags): Promise<void> {
  const warnings = new Warnings(MOST_SHOWN);
  let [errors, isCutShort]: [readonly InputError[], boolean] = [[], false];
  try {
    await findTraps(file, flags, warnings.add);
  } catch (error) {
    if (!(error instanceof InputErrors)) throw error;
    ({ all: errors, isCutShort } = error);
    process.exitCode = EXIT.badInput;
  }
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
