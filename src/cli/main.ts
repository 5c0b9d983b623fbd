#!/usr/bin/env node
// The `vesicle` command.
import { Command, CommanderError } from 'commander';
import { InputError, messageOf, RunError } from '../model/errors.js';
import { RELEASE } from '../package.js';
import { formatDiagnostic } from '../report/diagnostics.js';
import { addAgentCommand } from './agent.js';
import { addClusterCommand } from './cluster.js';
import { addDoctorCommand } from './doctor.js';
import { EXIT } from './exit.js';
import { addExplainCommand } from './explain.js';
import { addProfileCommand } from './profile.js';
import { addResumeCommand } from './resume.js';
import { addRunCommand } from './run.js';

function report(error: unknown): number {
  // Commander has said it already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  const isInput = error instanceof InputError;
  const fix = isInput || error instanceof RunError ? error.fix : undefined;
  process.stderr.write(formatDiagnostic(messageOf(error), isInput ? error.place : undefined, fix));
  return isInput ? EXIT.badInput : EXIT.failed;
}

process.on('uncaughtException', (error) => process.exit(report(error)));
// A reader such as `head` may leave early, and a terminal may be gone. The run's files are still to be written.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE' && !process.stdout.isTTY) throw error;
});
process.stderr.on('error', () => undefined);

const program = new Command('vesicle')
  .description('Runs P systems at swarm scale: on one laptop, or on GPUs across node agents.')
  .version(RELEASE)
  .exitOverride();
addRunCommand(program);
addResumeCommand(program);
addProfileCommand(program);
addClusterCommand(program);
addAgentCommand(program);
addExplainCommand(program);
addDoctorCommand(program);

program.parseAsync().catch((error: unknown) => (process.exitCode = report(error)));
