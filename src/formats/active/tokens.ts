// The words of a P-Lingua file.
import { ACTIVE_LIMITS } from '../../active/model/system.js';
import { InputError, type Place, type Source } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import { Cursor } from '../cursor.js';
import { NOT_UTF8, SAVE_AS_UTF8, UNDECODED } from '../undecoded.js';
import { BYTES, FinalError, MAX_NAME_CHARACTERS, nameTooLong, pastLimit, type Budget } from './budget.js';

export interface Token extends Place {
  readonly kind: 'number' | 'name' | 'directive' | 'string' | 'symbol' | 'end';
  readonly text: string;
}

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]{0,${MAX_NAME_CHARACTERS}}`;
const BLANK = /\s+|\/\/[^\n]*/y;
// `--` and `++` are two tokens each, since `i--1` is a difference.
const PATTERNS: readonly (readonly [Token['kind'], RegExp])[] = [
  ['name', new RegExp(NAME, 'uy')],
  ['number', /0x[\da-f]+|(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/iy],
  ['directive', new RegExp(`@${NAME}`, 'uy')],
  ['string', /"[^"\n]*"/y],
  ['symbol', /<?-->|->|<>|=[<>]|::|&&|\|\||(?:<<|>>|[-+*/%^&|<>=!])=?|[^]/uy],
];
const PUNCTUATION = new Set("[]{}(),;'#");
/** In old files, a Windows-1252 byte follows the header's keyword. */
const HEADER = /@(variant|model)$/i;

function skipBlanks(source: Source, start: number): number {
  const { text } = source;
  for (let offset = start; ;) {
    const code = text.charCodeAt(offset);
    if (code > 32 && code < 127 && text[offset] !== '/') return offset;
    BLANK.lastIndex = offset;
    if (BLANK.test(text)) offset = BLANK.lastIndex;
    else if (text.startsWith('/*', offset)) {
      const end = text.indexOf('*/', offset + 2);
      if (end < 0)
        throw new FinalError('this comment is never closed', { source, offset }, 'End it with "*/".');
      offset = end + 2;
    } else return offset;
  }
}

export function tokenAt(source: Source, start: number): Token {
  const offset = skipBlanks(source, start);
  const first = source.text[offset];
  if (PUNCTUATION.has(first)) return { kind: 'symbol', text: first, source, offset };
  if (first === UNDECODED && !HEADER.test(source.text.slice(Math.max(0, start - '@variant'.length), start)))
    throw new FinalError(NOT_UTF8, { source, offset }, SAVE_AS_UTF8);
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = offset;
    if (!pattern.test(source.text)) continue;
    const text = source.text.slice(offset, pattern.lastIndex);
    if (kind === 'name' && text.length > MAX_NAME_CHARACTERS) throw nameTooLong({ source, offset });
    return { kind, text, source, offset };
  }
  return { kind: 'end', text: '', source, offset };
}

export const after = ({ source, offset, text }: Token): Token => tokenAt(source, offset + text.length);

/** Keywords and directives ignore case. */
export const wordOf = ({ text }: Token): string => text.toLowerCase();

export const isArrow = ({ text }: Token): boolean => text === '-->' || text === '->';

export const isSign = ({ text }: Token): boolean => text === '+' || text === '-';

export const unexpected = (token: Token, wanted: string, fix?: string): InputError =>
  new InputError(
    `expected ${wanted}, but found ${token.kind === 'end' ? `the end of the ${token.source.isFlag ? 'flag' : 'file'}` : quote(token.text)}`,
    token,
    fix,
  );

export class Tokens extends Cursor<Token> {
  /** Assign an earlier token to backtrack. */
  next: Token;
  #depth = 0;

  constructor(
    source: Source,
    private readonly budget: Budget,
    start = 0,
  ) {
    super();
    this.next = tokenAt(source, start);
  }

  take(): Token {
    const token = this.next;
    this.budget.hold(BYTES.token, token);
    this.next = after(token);
    return token;
  }

  unexpected(wanted: string, fix?: string): InputError {
    return unexpected(this.next, wanted, fix);
  }

  /** Reads one or more items with commas between them. */
  list<Item>(readItem: () => Item): Item[] {
    const items = [readItem()];
    while (this.accept(',')) items.push(readItem());
    // The copy drops the spare room of a grown array, since there may be millions of these.
    return items.length > 1 ? items.slice() : items;
  }

  nested<T>(read: () => T): T {
    if (this.#depth >= ACTIVE_LIMITS.nesting)
      throw pastLimit(ACTIVE_LIMITS.nesting, 'levels of nesting', this.next);
    this.#depth++;
    try {
      return read();
    } finally {
      this.#depth--;
    }
  }
}
