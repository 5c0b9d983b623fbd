// An empty path is most likely a shell variable that was never set, and would mean the current folder.
import type { Command } from 'commander';
import { InputError } from '../base/errors.js';

const PATH_NAMES = ['file', 'dir', 'out'];

export function refuseEmptyPaths(command: Command): void {
  const option = command.options.find(
    (each) =>
      PATH_NAMES.some((name) => each.flags.endsWith(`<${name}>`)) &&
      command.getOptionValue(each.attributeName()) === '',
  );
  const argument = command.registeredArguments.find(
    (each, position) => PATH_NAMES.includes(each.name()) && command.args[position] === '',
  );
  const what = option?.long ?? argument?.name().toUpperCase();
  if (what)
    throw new InputError(
      `the path of ${what} is empty`,
      undefined,
      'Was it a shell variable that is not set?',
    );
}
