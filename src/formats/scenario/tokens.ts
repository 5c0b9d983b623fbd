// The words of expressions and programs.
import { InputError } from '../../model/errors.js';
import { quote, type Text } from '../text.js';

export interface Token {
  readonly kind: 'number' | 'name' | 'symbol' | 'end';
  readonly text: string;
  readonly index: number;
}

const WORD = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;
const NAME = String.raw`${WORD}(?:\.[\p{L}\p{M}\p{N}_]+)*`;
const NUMBER = String.raw`(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?`;
const SYMBOL = String.raw`->|[<>=!]=|\*(?!\*)|\|(?!\|)|[-+/%^<>(),[\]]`;
const TOKEN = new RegExp(String.raw`\s*(?:(${NUMBER})|(${NAME})|(${SYMBOL})|(\*\*|&&|\|\||\S))`, 'uy');
const ONE_WORD = new RegExp(`^${WORD}$`, 'u');
const ONE_NAME = new RegExp(`^${NAME}$`, 'u');

export const KEYWORDS = ['and', 'or', 'not'];

const SPELLINGS = new Map(
  Object.entries({
    '**': '^',
    '&&': 'and',
    '||': 'or',
    '!': 'not',
    '=': '==',
    '→': '->',
    '−': '-',
    '×': '*',
  }),
);

export const isWord = (text: string): boolean => ONE_WORD.test(text);

export const isName = (text: string): boolean => ONE_NAME.test(text);

export function tokenize(written: Text): Token[] {
  const text = written.text.trimEnd();
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [, number, name, symbol, stray] = match as (string | undefined)[];
    const word = number ?? name ?? symbol ?? stray ?? '';
    const index = TOKEN.lastIndex - word.length;
    if (stray) {
      const fix = SPELLINGS.has(stray) ? `Write "${SPELLINGS.get(stray)}".` : undefined;
      throw new InputError(`unexpected ${quote(stray)}`, written.at(index), fix);
    }
    tokens.push({
      kind: number ? 'number' : name && !KEYWORDS.includes(name) ? 'name' : 'symbol',
      text: word,
      index,
    });
  }
  return [...tokens, { kind: 'end', text: '', index: text.length }];
}
