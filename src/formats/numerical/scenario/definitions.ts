// A scenario's named expressions.
import { InputError } from '../../../base/errors.js';
import { LEAVES_GAP, type Problems } from '../../../base/problems.js';
import { quote, type Text } from '../../../base/text.js';
import { MAX_EXPANSION } from '../../../numerical/model/limits.js';
import { isWord } from '../../../numerical/model/name-syntax.js';
import { RESERVED, type SwarmNames } from '../../../numerical/model/names.js';
import { FUNCTION_NAMES, YIELDING_FUNCTIONS } from './functions.js';
import type { Entry } from './scenario.js';
import { parseExpression, type Syntax } from './syntax.js';

export interface Definition {
  readonly name: Text;
  readonly parameters: readonly string[];
  readonly body: Syntax;
  readonly varied?: number;
}

function checkWord({ text, at }: Text, what: string): void {
  if (!isWord(text) || RESERVED.includes(text))
    throw new InputError(`${quote(text)} cannot name ${what}`, at());
}

function readHead(written: Text): Omit<Definition, 'body'> {
  const head = parseExpression(written);
  const operands = head.kind === 'call' ? head.operands : [];
  if ((head.kind !== 'name' && head.kind !== 'call') || operands.some(({ kind }) => kind !== 'name'))
    throw new InputError('expected a name, or a name and its arguments, as in "ray(a, b)"', written.at());
  checkWord(head.word, 'a definition');
  const parameters: string[] = [];
  for (const { word } of operands) {
    checkWord(word, 'an argument');
    if (parameters.includes(word.text)) throw new InputError(`${quote(word.text)} is given twice`, word.at());
    parameters.push(word.text);
  }
  return { name: head.word, parameters };
}

export class Definitions {
  readonly #byName = new Map<string, Definition>();
  #expanded = 0;

  /** Without `names`, nothing tells whether a variable has the name of a definition. */
  constructor(entries: readonly Entry[], names: SwarmNames | undefined, problems: Problems) {
    for (const { name, value, varied } of entries)
      problems.attempt(
        () => this.#add({ ...readHead(name), body: parseExpression(value), varied }, names),
        LEAVES_GAP,
      );
    for (const { name } of this.#recursive()) {
      const fix = 'A definition is expanded where it is used, so it cannot use itself, or one that uses it.';
      problems.add(new InputError(`${quote(name.text)} is recursive`, name.at(), fix), LEAVES_GAP);
      this.#byName.delete(name.text);
    }
  }

  #usedIn(syntax: Syntax, parameters: readonly string[], found = new Set<Definition>()): Set<Definition> {
    const used =
      syntax.kind === 'name' && parameters.includes(syntax.word.text) ? undefined : this.find(syntax);
    if (used) found.add(used);
    if ('operands' in syntax) for (const operand of syntax.operands) this.#usedIn(operand, parameters, found);
    return found;
  }

  /** One of each circle. */
  #recursive(): Set<Definition> {
    const [seen, open, found] = [new Set<Definition>(), new Set<Definition>(), new Set<Definition>()];
    const path: [Definition | undefined, Iterator<Definition, undefined>][] = [
      [undefined, this.#byName.values()],
    ];
    while (path.length > 0) {
      const [user, uses] = path[path.length - 1];
      const { value: used } = uses.next();
      if (!used) {
        path.pop();
        if (user) open.delete(user);
      } else if (open.has(used)) {
        found.add(used);
      } else if (!seen.has(used)) {
        for (const set of [seen, open]) set.add(used);
        path.push([used, this.#usedIn(used.body, used.parameters).values()]);
      }
    }
    return found;
  }

  #add(definition: Definition, names?: SwarmNames): void {
    const { name, parameters } = definition;
    const taken = (by: string): InputError =>
      new InputError(`${quote(name.text)} is already ${by}`, name.at());
    if (this.#byName.has(name.text)) throw taken('defined');
    if (parameters.length > 0 && FUNCTION_NAMES.includes(name.text)) throw taken('a function');
    const owner = (names ? [names.skin, ...names.populations] : []).find(
      (each) => each.matches(name.text).length > 0,
    )?.owner;
    if (parameters.length === 0 && owner) throw taken(`a variable of ${owner}`);
    this.#byName.set(name.text, definition);
  }

  get all(): Definition[] {
    return [...this.#byName.values()];
  }

  /** A name means only a definition without arguments, and a call no such one that hides a function. */
  find(syntax: Syntax): Definition | undefined {
    const {
      kind,
      word: { text },
    } = syntax;
    const found = kind === 'name' || kind === 'call' ? this.#byName.get(text) : undefined;
    if (syntax.kind !== 'call') return found?.parameters.length ? undefined : found;
    const isBuiltIn =
      YIELDING_FUNCTIONS.includes(text) && syntax.operands.length > 0 && !found?.parameters.length;
    return isBuiltIn || FUNCTION_NAMES.includes(text) ? undefined : found;
  }

  /** A few lines can stand for more than any memory holds. */
  spend(size: number, word: Text): void {
    if ((this.#expanded += size) <= MAX_EXPANSION) return;
    throw new InputError(
      `the definitions and offsets expand to more than the limit of ${MAX_EXPANSION} operations`,
      word.at(),
    );
  }
}
