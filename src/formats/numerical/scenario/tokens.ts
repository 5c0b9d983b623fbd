// The words of expressions and programs.
import { InputError } from '../../../base/errors.js';
import { quote, sliceText, type Text } from '../../../base/text.js';
import { KEYWORDS, NAME } from '../../../numerical/model/name-syntax.js';

export interface Token extends Text {
  readonly kind: 'number' | 'name' | 'symbol' | 'end';
}
const NUMBER = String.raw`(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?`;
const SYMBOL = String.raw`->|[<>=!]=|\*(?!\*)|\|(?!\|)|[-+/%^<>(),[\]]`;
const TOKEN = new RegExp(String.raw`\s*(?:(${NUMBER})|(${NAME})|(${SYMBOL})|(\*\*|&&|\|\||\S))`, 'uy');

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
    const kind = number ? 'number' : name && !KEYWORDS.includes(name) ? 'name' : 'symbol';
    tokens.push({ kind, ...sliceText(written, index, TOKEN.lastIndex) });
  }
  return [...tokens, { kind: 'end', ...sliceText(written, text.length, text.length) }];
}
