// Reads a P-Lingua file of the model membrane_division: parses it, then runs it to get its system.
import type { ActiveSystem } from '../../active/model/system.js';
import type { Source } from '../../base/errors.js';
import { LEAVES_GAP, type Problems } from '../../base/problems.js';
import type { Setting } from '../overrides.js';
import { REAL_ARITHMETIC, VERSION_5_ARITHMETIC } from './arithmetic.js';
import { Budget, FinalError } from './budget.js';
import { Interpreter } from './interpreter.js';
import { hasInclude } from './lookahead.js';
import { mainOf } from './modules.js';
import { ExpressionParser } from './parse-expressions.js';
import { parseFile } from './parse-file.js';
import { parseSetting } from './settings.js';
import { Tokens } from './tokens.js';

const emptySystem = (): ActiveSystem => ({
  objects: [],
  labels: ['1'],
  skin: { label: 0, charge: 0, objects: new Map(), children: [] },
  rules: [],
  places: [],
});

function read(source: Source, entries: readonly Setting[], problems: Problems): ActiveSystem | undefined {
  const budget = new Budget(source);
  const arithmetic = hasInclude(source) ? VERSION_5_ARITHMETIC : REAL_ARITHMETIC;
  const settings = problems.attemptEach(entries, (entry) => parseSetting(entry, arithmetic, budget));
  const program = parseFile(new ExpressionParser(new Tokens(source, budget), arithmetic), problems);
  if (!program) return undefined;
  const main = mainOf(program, source);
  const interpreter = new Interpreter(program.modules, budget, problems);
  const { alphabet, configuration, rules, variables, failed } = interpreter;
  problems.attemptEach(settings, (setting) => interpreter.settings.add(setting));
  try {
    for (const global of program.globals) interpreter.run(global);
    interpreter.enter(main, []);
  } catch (error) {
    // After a failed statement a loop may never end, so passing a limit is not a new error.
    if (error instanceof FinalError && interpreter.isDerailed) return undefined;
    throw error;
  }
  interpreter.settings.check(variables.globals, failed.size === 0);
  return { ...alphabet.names, skin: configuration.finish(main), rules: rules.rules, places: rules.places };
}

/** The result is meaningless if an error was added to `problems`. */
export function readPlingua(source: Source, settings: readonly Setting[], problems: Problems): ActiveSystem {
  return problems.attempt(() => read(source, settings, problems), LEAVES_GAP) ?? emptySystem();
}
