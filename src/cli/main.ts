#!/usr/bin/env node
// The `vesicle` command.
import { Command, CommanderError } from 'commander';
import { formatDiagnostic } from '../base/diagnostics.js';
import { InputError, InputErrors, messageOf, RunError, RunErrors } from '../base/errors.js';
import { describeFileError } from '../base/files/errors.js';
import { RELEASE } from '../base/package.js';
import { addAgentCommand } from './agent.js';
import { addCheckCommand } from './check.js';
import { addClusterCommand } from './cluster.js';
import { addConvertCommand } from './convert.js';
import { addDoctorCommand } from './doctor.js';
import { refuseEmptyPaths } from './empty-paths.js';
import { addExamplesCommand } from './examples.js';
import { EXIT } from './exit.js';
import { addExperimentCommands } from './experiment.js';
import { addExplainCommand } from './explain.js';
import { addProfileCommand } from './profile.js';
import { addResumeCommand } from './resume.js';
import { addRunCommand } from './run.js';

/** `check` shows them all. */
const MOST_OTHERS_SHOWN = 9;

function report(error: unknown): number {
  // Commander has said it already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  const isInput = error instanceof InputError;
  const known = isInput || error instanceof RunError ? error : undefined;
  process.stderr.write(formatDiagnostic(messageOf(error), known?.place, known?.fix));
  const others = error instanceof InputErrors ? error.all.slice(1) : [];
  for (const each of others.slice(0, MOST_OTHERS_SHOWN))
    process.stderr.write(formatDiagnostic(each.message, each.place, each.fix));
  for (const each of error instanceof RunErrors ? error.all.slice(1) : [])
    process.stderr.write(formatDiagnostic(each.message, undefined, each.fix));
  if (others.length > MOST_OTHERS_SHOWN)
    process.stderr.write(formatDiagnostic('there are more errors than these'));
  return isInput ? EXIT.badInput : EXIT.failed;
}

process.on('uncaughtException', (error) => process.exit(report(error)));
// A reader such as `head` may leave early, a terminal may be gone, and a disk may be full. The run's files are still to be written.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || process.stdout.isTTY) return;
  process.exitCode = report(new RunError(`cannot write to standard output: ${describeFileError(error)}`));
});
process.stderr.on('error', () => undefined);

const program = new Command('vesicle')
  .description('Runs P systems at swarm scale: on one laptop, or on GPUs across node agents.')
  .version(RELEASE)
  .exitOverride()
  .hook('preAction', (_, command) => refuseEmptyPaths(command));
addRunCommand(program);
addExperimentCommands(program);
addResumeCommand(program);
addProfileCommand(program);
addClusterCommand(program);
addAgentCommand(program);
addCheckCommand(program);
addExplainCommand(program);
addConvertCommand(program);
addExamplesCommand(program);
addDoctorCommand(program);

program.parseAsync().catch((error: unknown) => (process.exitCode = report(error)));
