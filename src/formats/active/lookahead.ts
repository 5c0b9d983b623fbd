// Looks ahead in the tokens without parsing, to find keywords, the version, and the end of a broken statement.
import type { Source } from '../../base/errors.js';
import { after, isArrow, isSign, tokenAt, wordOf, type Token } from './tokens.js';

const KEYWORDS = new Set(['call', 'let', 'if', 'else', 'for', 'while', 'do', 'return', 'def']);

/** These tokens can follow the closing brace of an index, but never that of a block. */
const AFTER_INDEX = new Set([']', ',', '-->', '->', '*', '=']);

/** The token after a name and its indices. */
export function afterReference(name: Token): Token {
  let token = after(name);
  for (let depth = 0; depth > 0 || token.text === '{'; token = after(token)) {
    if (token.text === '{') depth++;
    else if (token.text === '}') depth--;
    else if (token.text === ';' || token.text === '[' || token.kind === 'end') break;
  }
  return token;
}

/** No word is reserved: `do []'h --> [b]` sends in an object, and `call = 1` sets a variable. */
export function keywordOf(name: Token): string | undefined {
  if (name.kind !== 'name' || !KEYWORDS.has(wordOf(name))) return undefined;
  const next = afterReference(name);
  const bracket = isSign(next) ? after(next) : next;
  const isName = next.text === '=' || (bracket.text === '[' && after(bracket).text === ']');
  return isName ? undefined : wordOf(name);
}

/** The first token from `start` on that is one of these words. */
export function findDirective(start: Token, words: readonly string[]): Token | undefined {
  let token = start;
  while (token.kind !== 'end' && !words.includes(wordOf(token))) token = after(token);
  return token.kind === 'end' ? undefined : token;
}

/** The include may stand anywhere, and also changes how the expressions before it are read. */
export function hasInclude(source: Source): boolean {
  return /@include/i.test(source.text) && findDirective(tokenAt(source, 0), ['@include']) !== undefined;
}

/**
 * Scans from the statement's start, since the error may be inside the braces of an index.
 * If only rules were skipped, the rest of the file can still be run.
 */
export function skipStatement(start: Token): { next: Token; isOnlyRules: boolean } {
  let [blocks, indices, headerParts] = [0, 0, 0];
  let [hasArrow, hasEffect, mayHaveIndex] = [false, false, false];
  let token = start;
  for (; token.kind !== 'end' && (token === start || keywordOf(token) !== 'def'); token = after(token)) {
    const { text } = token;
    const keyword = keywordOf(token);
    hasArrow ||= isArrow(token);
    hasEffect ||= keyword !== undefined || text === '(' || /^[-+*/%]?=$/.test(text);
    if (keyword === 'for') headerParts = 2;
    let ends = false;
    if (text === ';') [indices, ends] = [0, headerParts-- <= 0 && blocks === 0];
    else if (text === '{' && mayHaveIndex) indices++;
    else if (text === '{') [blocks, headerParts] = [blocks + 1, 0];
    else if (text === '}' && indices > 0) indices--;
    else if (text === '}' && blocks > 0) ends = --blocks === 0 && after(token).text !== ':';
    else if (text === '}' && !AFTER_INDEX.has(after(token).text)) break;
    if (ends && keywordOf(after(token)) !== 'else')
      return { next: after(token), isOnlyRules: hasArrow && !hasEffect };
    mayHaveIndex = (token.kind === 'name' && !keyword) || text === "'";
  }
  return { next: token === start ? after(token) : token, isOnlyRules: hasArrow && !hasEffect };
}
