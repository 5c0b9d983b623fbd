// The `--set` flags, which replace the values of a file's globals.
import { InputError } from '../../base/errors.js';
import { MissingError, type Problems } from '../../base/problems.js';
import { suggest } from '../../base/suggest.js';
import { quote } from '../../base/text.js';
import type { Setting } from '../overrides.js';
import type { Arithmetic } from './arithmetic.js';
import type { Budget } from './budget.js';
import type { Evaluator } from './evaluator.js';
import { ExpressionParser } from './parse-expressions.js';
import { mayRead, type Assignment, type Expression, type Module, type Reference } from './syntax.js';
import { Tokens } from './tokens.js';

export interface Global {
  readonly target: Reference;
  readonly value: Expression;
}

export function parseSetting({ flag }: Setting, arithmetic: Arithmetic, budget: Budget): Global {
  // The flag's whole text is parsed, so that an error points into it.
  const { source, offset } = flag.at();
  const tokens = new Tokens(source, budget, offset);
  const parser = new ExpressionParser(tokens, arithmetic);
  const target = parser.reference(tokens.name("a global's name"));
  tokens.expect('=');
  const value = parser.expression();
  tokens.expect('', 'an operator or the end of the flag');
  return { target, value };
}

export class SetGlobals {
  readonly #byKey = new Map<string, Global>();
  /** For each name in a flag that is also a module's own variable: that module. */
  readonly #owners = new Map<string, string>();
  readonly #undone = new Set<string>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly problems: Problems,
  ) {}

  add(setting: Global): void {
    const key = this.evaluator.key(setting.target);
    this.#byKey.set(key, setting);
    this.evaluator.unread.add(key);
  }

  valueOf(key: string): Expression | undefined {
    return this.#byKey.get(key)?.value;
  }

  noteLocal(key: string, module: Module): void {
    if (this.#byKey.has(key) && !this.#owners.has(key)) this.#owners.set(key, module.name);
  }

  /** Warns if a module overwrites a global that was set. `n = n + 1` builds on the flag, and is let be. */
  noteAssignment(key: string, assignment: Assignment): void {
    if (!this.#byKey.has(key) || this.#undone.has(key)) return;
    this.#undone.add(key);
    if (!this.evaluator.unread.has(key) && mayRead(assignment.value, [assignment.target.name])) return;
    this.problems.warn({
      message: `this assigns ${quote(key)} again, and so undoes --set`,
      place: assignment,
    });
  }

  /** After the run, when it is known which variables the modules have. */
  check(globals: ReadonlyMap<string, unknown>, isComplete: boolean): void {
    for (const [key, { target }] of this.#byKey) {
      const owner = this.#owners.get(key);
      if (globals.has(key)) {
        if (!isComplete || !this.evaluator.unread.has(key) || this.#undone.has(key)) continue;
        const why = owner ? `: the module ${quote(owner)} has its own` : '';
        this.problems.warn({ message: `nothing reads the global ${quote(key)}${why}`, place: target });
      } else if (owner) {
        const fix = `It has to be a global: assign it outside every module, as in "${key} = 1;".`;
        this.problems.add(
          new InputError(
            `${quote(key)} is a variable of the module ${quote(owner)}, not a global`,
            target,
            fix,
          ),
        );
      } else {
        const fix =
          suggest(key, globals.keys()) ?? 'The file has no globals: they are assigned outside every module.';
        this.problems.add(new MissingError(`unknown global ${quote(key)}`, target, fix));
      }
    }
  }
}
