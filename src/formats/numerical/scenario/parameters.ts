// Parameters: the definitions that are plain numbers. `--set` replaces them, and the keys of a scenario may use them.
import { InputError } from '../../../base/errors.js';
import { Problems } from '../../../base/problems.js';
import { parseReal, parseWhole, quote, sliceText, textAt, type Text } from '../../../base/text.js';
import { Names, SwarmNames } from '../../../numerical/model/names.js';
import { parameterValue } from '../../../numerical/model/parameter-value.js';
import { Decisions } from '../../../numerical/model/variation.js';
import type { Setting } from '../../overrides.js';
import type { YamlValue } from '../../yaml.js';
import { Definitions } from './definitions.js';
import { resolveExpression } from './resolve.js';
import type { Entry } from './scenario.js';
import { parseExpression } from './syntax.js';

/** Such text is read as a number, so that 1,000 or 1.000 gets the message that it needs. */
const ONLY_DIGITS = /^[+-]?[\d\s_.,]+(e[+-]?\d+)?$/i;

const NO_NAMES = new SwarmNames(new Names('skin', []), [], []);

const silent = (errors: InputError[] = []): Problems => new Problems(() => undefined, errors);

function valueOf(written: Text, definitions: Definitions, decisions?: Decisions): number | InputError {
  const errors: InputError[] = [];
  const problems = silent(errors);
  const syntax = problems.attempt(() => parseExpression(written));
  const expression =
    syntax && resolveExpression(syntax, { names: NO_NAMES, definitions, problems, part: 'keys' });
  if (expression) decisions?.fix(expression);
  return (expression && parameterValue(expression)) ?? errors[0];
}

/** For a name that stands where only a variable may. `role` is that place, in words. */
export function refuseDefined(name: Text, role: string, definitions: Definitions): void {
  if (!definitions.find({ kind: 'name', word: name, depth: 1 })) return;
  const kind = typeof valueOf(name, definitions) === 'number' ? 'a parameter' : 'a definition';
  throw new InputError(`${role} must be a variable, and ${quote(name.text)} is ${kind}`, name.at());
}

export class Parameters {
  /** All the definitions, with what `--set` has replaced. */
  readonly entries: readonly Entry[];
  readonly decisions = new Decisions();
  readonly #definitions: Definitions;

  constructor(written: readonly Entry[], settings: readonly Setting[], problems: Problems) {
    const original = new Definitions(written, undefined, silent());
    const replaced = new Map<string, Omit<Entry, 'name'>>();
    problems.attemptEach(settings, ({ flag, name, varied }) => {
      if (!original.all.some((each) => each.name.text === name.text)) return;
      if (typeof valueOf(name, original) !== 'number')
        throw new InputError(
          `${quote(name.text)} is no parameter, since its definition holds more than numbers and parameters`,
          name.at(),
        );
      replaced.set(name.text, { value: sliceText(flag, flag.text.indexOf('=') + 1), varied });
    });
    this.entries = written.map((entry) => ({ ...entry, ...replaced.get(entry.name.text) }));
    this.#definitions = new Definitions(this.entries, undefined, problems);
    problems.attemptEach(replaced.values(), ({ value }) => this.#evaluate(value));
  }

  #evaluate(written: Text, decisions?: Decisions): number {
    const value = valueOf(written, this.#definitions, decisions);
    if (typeof value === 'number') return value;
    throw value;
  }

  /** An expression's value in f64, as the text of a number. */
  computed(written: Text): Text {
    return ONLY_DIGITS.test(written.text)
      ? written
      : textAt(String(this.#evaluate(written, this.decisions)), written.at());
  }

  /** An experiment counts its seeds up from one. */
  refuseVaried(seed: Text): void {
    const decisions = new Decisions();
    valueOf(seed, this.#definitions, decisions);
    if (decisions.name !== '')
      throw new InputError(
        'the seed cannot follow from what is varied',
        seed.at(),
        'To repeat each setting with N seeds, pass --seeds N.',
      );
  }

  whole(value: YamlValue, least: number, most: number): number {
    return parseWhole(this.computed(value.text()), value.label, least, most);
  }

  real(written: Text, what: string): number {
    const { text, at } = this.computed(written);
    return parseReal({ text: text.replace(/(?<=\d)_(?=\d)/g, ''), at }, what);
  }
}
