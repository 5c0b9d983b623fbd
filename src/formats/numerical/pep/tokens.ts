// The words of a PeP file.
import { InputError, type Source } from '../../../base/errors.js';
import { quote, type Text } from '../../../base/text.js';
import { Cursor } from '../../cursor.js';
import { notUtf8, UNDECODED } from '../../undecoded.js';

export interface Token extends Text {
  readonly kind: 'number' | 'name' | 'symbol' | 'end';
  readonly offset: number;
}

const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const NUMBER = String.raw`(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?!${LETTER})`;
const BLANK = /\s+|#.*/y;
const TOKEN = new RegExp(String.raw`(${NUMBER})|(${LETTER}+)|->|[<>=!]=|\*\*|[^]`, 'uy');

export class Tokens extends Cursor<Token> {
  next: Token;

  constructor(
    private readonly source: Source,
    start = 0,
  ) {
    super();
    this.next = this.#at(start);
  }

  #at(start: number): Token {
    const { source } = this;
    let offset = start;
    for (BLANK.lastIndex = start; BLANK.test(source.text);) offset = BLANK.lastIndex;
    TOKEN.lastIndex = offset;
    const [text = '', number, name] = TOKEN.exec(source.text) ?? [];
    if (text === UNDECODED) throw notUtf8({ source, offset });
    const kind = !text ? 'end' : number ? 'number' : name ? 'name' : 'symbol';
    return { kind, text, offset, at: () => ({ source, offset }) };
  }

  take(): Token {
    const token = this.next;
    this.next = this.#at(token.offset + token.text.length);
    return token;
  }

  unexpected(wanted: string): InputError {
    return unexpected(this.next, wanted);
  }

  /** A membrane may be named by a number. */
  label(wanted = "a membrane's name"): Token {
    return this.next.kind === 'number' ? this.take() : this.name(wanted);
  }

  get isAfterSpace(): boolean {
    return /\s/.test(this.source.text[this.next.offset - 1]);
  }

  /** Whether a statement, or a list in one, ends here. */
  get isAtEnd(): boolean {
    return ['', ';', '}'].includes(this.next.text);
  }
}

export const unexpected = ({ kind, text, at }: Token, wanted: string): InputError =>
  new InputError(
    `expected ${wanted}, but found ${kind === 'end' ? 'the end of the file' : quote(text)}`,
    at(),
    text === '**' ? 'Write "^".' : undefined,
  );
