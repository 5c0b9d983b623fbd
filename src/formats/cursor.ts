// Takes the tokens of a text one by one, for any of the parsers.
import type { InputError } from '../base/errors.js';
import { quote } from '../base/text.js';

export abstract class Cursor<Token extends { readonly kind: string; readonly text: string }> {
  abstract readonly next: Token;

  abstract take(): Token;

  /** The error for a next token that is not what is wanted. */
  abstract unexpected(wanted: string, fix?: string): InputError;

  sees(text: string): boolean {
    return this.next.text === text;
  }

  accept(...texts: string[]): Token | undefined {
    return texts.includes(this.next.text) ? this.take() : undefined;
  }

  expect(text: string, wanted?: string, fix?: string): Token {
    if (!this.sees(text)) throw this.unexpected(wanted ?? quote(text), fix);
    return this.take();
  }

  name(wanted: string): Token {
    if (this.next.kind !== 'name') throw this.unexpected(wanted);
    return this.take();
  }
}
