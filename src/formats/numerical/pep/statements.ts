// The statements of a PeP file, before any name is looked up.
import { InputError } from '../../../base/errors.js';
import type { Problems } from '../../../base/problems.js';
import { suggest } from '../../../base/suggest.js';
import { parseReal, quote } from '../../../base/text.js';
import type { Token, Tokens } from './tokens.js';

interface Declarations {
  readonly names: Token[];
  readonly values: { readonly value: number; readonly token: Token }[];
}

export interface MembraneStatement {
  readonly label: Token;
  readonly variables: Declarations;
  readonly enzymes: Declarations;
  /** The offset of each program. They are parsed last, since they may name any variable of the file. */
  readonly programs: number[];
}

/** A membrane of `structure`, in the order written. */
interface Bracket {
  readonly label: Token;
  readonly parent?: Bracket;
}

export interface Statements {
  readonly name: Token;
  readonly labels?: readonly Token[];
  readonly structure: readonly Bracket[];
  readonly membranes: readonly MembraneStatement[];
}

const KEYS = ['var', 'E', 'pr', 'var0', 'E0'];

export function readSigned(tokens: Tokens, wanted: string): number {
  const sign = tokens.accept('-', '~', '+');
  if (tokens.next.kind !== 'number') throw tokens.unexpected(wanted);
  const value = parseReal(tokens.take(), wanted);
  return sign && sign.text !== '+' ? -value : value;
}

export class StatementReader {
  constructor(
    private readonly tokens: Tokens,
    private readonly problems: Problems,
  ) {}

  #list<Item>(readItem: () => Item): Item[] {
    const { tokens } = this;
    const opening = tokens.accept('{', '(');
    if (!opening) throw tokens.unexpected('a list in { } or ( )');
    const items: Item[] = [];
    while (!tokens.accept('}', ')')) {
      if (tokens.isAtEnd) throw tokens.unexpected(opening.text === '{' ? '"}"' : '")"');
      items.push(readItem());
      if (!tokens.accept(',') && !tokens.isAfterSpace && !tokens.isAtEnd && tokens.next.text !== ')')
        throw tokens.unexpected('","');
    }
    return items;
  }

  #values(): Declarations['values'] {
    return this.#list(() => ({ token: this.tokens.next, value: readSigned(this.tokens, 'a number') }));
  }

  #skipProgram(): number {
    const { tokens } = this;
    const { offset } = tokens.expect('{');
    while (!tokens.isAtEnd && tokens.next.text !== '{') tokens.take();
    tokens.expect('}');
    return offset + 1;
  }

  #entry(key: Token, membrane: MembraneStatement): void {
    const { tokens } = this;
    if (!KEYS.includes(key.text))
      throw new InputError(`unknown key ${quote(key.text)} in a membrane`, key.at(), suggest(key.text, KEYS));
    const declarations = key.text.startsWith('E') ? membrane.enzymes : membrane.variables;
    if (key.text === 'pr') membrane.programs.push(this.#skipProgram());
    else if (key.text.endsWith('0'))
      this.#values().forEach((value, rank) => (declarations.values[rank] = value));
    else for (const name of this.#list(() => tokens.name("a variable's name"))) declarations.names.push(name);
  }

  #membrane(label: Token): MembraneStatement {
    const { tokens } = this;
    const [variables, enzymes] = [0, 1].map((): Declarations => ({ names: [], values: [] }));
    const membrane = { label, variables, enzymes, programs: [] };
    tokens.expect('{');
    while (!tokens.accept('}')) {
      if (tokens.accept(';')) continue;
      const key = tokens.name('"var", "E", "pr", "var0", "E0" or "}"');
      tokens.expect('=');
      try {
        this.#entry(key, membrane);
      } catch (error) {
        // Skip to the ";". If this statement has none, the rest of the file cannot be read.
        while (!['', ';', '='].includes(tokens.next.text)) tokens.take();
        if (tokens.next.text !== ';') throw error;
        this.problems.add(error, { leavesGap: !['pr', 'var0', 'E0'].includes(key.text) });
      }
    }
    return membrane;
  }

  #structure(): Bracket[] {
    const { tokens } = this;
    const brackets: Bracket[] = [];
    let open: Bracket | undefined;
    do {
      if (tokens.accept('[')) {
        brackets.push((open = { label: tokens.label(), parent: open }));
        continue;
      }
      if (!open) throw tokens.unexpected('"["');
      tokens.expect(']', `"[" or "]${open.label.text}"`);
      const label = tokens.next.kind === 'name' || tokens.next.kind === 'number' ? tokens.take() : open.label;
      if (label.text !== open.label.text)
        this.problems.warn({ message: `this closes ${quote(open.label.text)}`, place: label.at() });
      open = open.parent;
    } while (open || tokens.next.text === '[');
    return brackets;
  }

  read(): Statements {
    const { tokens } = this;
    const name = tokens.name('the name of the system, as in "num_ps = {"');
    tokens.expect('=');
    tokens.expect('{');
    const membranes: MembraneStatement[] = [];
    let labels: Token[] | undefined;
    let structure: Bracket[] = [];
    while (!tokens.accept('}')) {
      if (tokens.accept(';')) continue;
      const key = tokens.label('"H", "structure", a membrane or "}"');
      tokens.expect('=');
      if (key.text === 'H') labels = this.#list(() => tokens.label());
      else if (key.text === 'structure') structure = this.#structure();
      else membranes.push(this.#membrane(key));
    }
    tokens.accept(';');
    tokens.expect('', 'the end of the file');
    return { name, labels, structure, membranes };
  }
}
