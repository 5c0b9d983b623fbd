// Finds a program's modules, whose names ignore case.
import { InputError, type Place, type Source } from '../../base/errors.js';
import { suggest } from '../../base/suggest.js';
import { quote } from '../../base/text.js';
import { counted } from '../../base/words.js';
import type { Call, Module, Program } from './syntax.js';

/** Modules of one name may differ in the number of their parameters. */
export const signatureOf = (name: string, parameters: number): string =>
  `${name.toLowerCase()}/${parameters}`;

export const twoParameters = (key: string, second: Place): InputError =>
  new InputError(`there are two parameters named ${quote(key)}`, second);

function unknownModule(call: Call, modules: readonly Module[]): InputError {
  const namesake = modules.find(({ name }) => name.toLowerCase() === call.name.toLowerCase());
  if (!namesake)
    return new InputError(
      `unknown module ${quote(call.name)}`,
      call,
      suggest(
        call.name,
        modules.map(({ name }) => name),
      ),
    );
  const { name, parameters } = namesake;
  return new InputError(
    `${quote(name)} takes ${counted(parameters.length, 'argument')}, not ${call.operands.length}`,
    call,
  );
}

export function calledBy(call: Call, modules: Program['modules']): Module {
  const module = modules.get(signatureOf(call.name, call.operands.length));
  if (!module) throw unknownModule(call, [...modules.values()]);
  return module;
}

export function mainOf({ modules }: Program, source: Source): Module {
  const main = modules.get(signatureOf('main', 0));
  if (main) return main;
  const other = [...modules.values()].find(({ name }) => name.toLowerCase() === 'main');
  if (other)
    throw new InputError(
      '"main" cannot have parameters',
      other,
      'Make them globals, which --set can change.',
    );
  throw new InputError(
    'the file has no module "main"',
    { source, offset: 0 },
    'Add def main() { ... }, where the system is built.',
  );
}
