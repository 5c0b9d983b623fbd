// The ranges after a statement's colon.
import { ACTIVE_LIMITS } from '../../active/model/system.js';
import { InputError } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import { BOUND_LEVEL } from './arithmetic.js';
import { pastLimit } from './budget.js';
import type { ExpressionParser } from './parse-expressions.js';
import { mayRead, type Expression, type Range, type Statement } from './syntax.js';
import type { Tokens } from './tokens.js';

const FORM = 'A range is 1 <= i <= n, and an exclusion is i <> j.';

function parseInclusion(tokens: Tokens): boolean {
  if (tokens.accept('<=', '=<')) return true;
  if (tokens.accept('<')) return false;
  throw tokens.unexpected('"<=" or "<"', FORM);
}

/** Returns `body` itself if no ranges follow it. */
export function parseRanges(parser: ExpressionParser, body: Statement): Statement {
  const { tokens } = parser;
  if (!tokens.accept(':')) return body;
  const written: Omit<Range, 'isFixed'>[] = [];
  const exclusions: [Expression, Expression][] = [];
  do {
    const { source, offset } = tokens.next;
    const low = parser.expression(BOUND_LEVEL);
    if (tokens.accept('<>', '!=')) {
      exclusions.push([low, parser.expression(BOUND_LEVEL)]);
      continue;
    }
    const includesLow = parseInclusion(tokens);
    if (tokens.next.kind !== 'name') throw tokens.unexpected('a variable', FORM);
    const name = tokens.take();
    if (written.some(({ variable }) => variable === name.text))
      throw new InputError(`${quote(name.text)} has two ranges in this statement`, name);
    if (written.length >= ACTIVE_LIMITS.nesting)
      throw pastLimit(ACTIVE_LIMITS.nesting, 'levels of nesting', name);
    const [includesHigh, high] = [parseInclusion(tokens), parser.expression(BOUND_LEVEL)];
    written.push({ variable: name.text, low, high, includesLow, includesHigh, source, offset });
  } while (tokens.accept(','));
  const variables = written.map(({ variable }) => variable);
  const ranges = written
    .map((range) => ({
      ...range,
      isFixed: !mayRead(range.low, variables) && !mayRead(range.high, variables),
    }))
    .reverse();
  return { kind: 'ranged', body, ranges, exclusions, source: body.source, offset: body.offset };
}
