// A rule: its two sides are read alike, and their shapes then say what type it is.
import type { Charge, RuleType } from '../../active/model/system.js';
import { InputError, type Place } from '../../base/errors.js';
import type { ExpressionParser } from './parse-expressions.js';
import {
  beginsMembrane,
  NOTHING,
  parseCharge,
  parseLabel,
  parseMultiset,
  parseQuotedLabel,
  withoutDissolution,
  type WrittenMultiset,
} from './parse-membranes.js';
import type { Label, Term, WrittenOutcome, WrittenRule } from './syntax.js';
import { isArrow, unexpected, type Token, type Tokens } from './tokens.js';

interface Bracket {
  readonly start: Token;
  readonly charge: Charge;
  readonly inside: WrittenMultiset;
  readonly label?: Label;
}

interface RightSide {
  readonly start: Token;
  readonly outside: WrittenMultiset;
  readonly brackets: readonly Bracket[];
}

type Effect = readonly [RuleType, WrittenOutcome[]];

export const severalOnTheLeft = (place: Place): InputError =>
  new InputError('a rule takes exactly one object on its left', place);

function onlyOf(terms: readonly Term[], start: Place): Term {
  if (terms.length !== 1) throw severalOnTheLeft(terms.at(1)?.object ?? start);
  return terms[0];
}

function expectArrow(tokens: Tokens): void {
  if (!isArrow(tokens.next)) throw tokens.unexpected('"-->"');
  tokens.take();
}

function expectClosing(tokens: Tokens, wanted: string): void {
  const fix = beginsMembrane(tokens.next) ? 'A rule cannot have one membrane inside another.' : undefined;
  tokens.expect(']', wanted, fix);
}

function parseRightSide(parser: ExpressionParser): RightSide {
  const { tokens } = parser;
  const start = tokens.next;
  const before = parseMultiset(parser);
  const brackets: Bracket[] = [];
  while (beginsMembrane(tokens.next)) {
    const [start, charge, inside] = [tokens.next, parseCharge(tokens), parseMultiset(parser)];
    // An arrow here most likely belongs to the next rule, so a ";" is missing.
    if (isArrow(tokens.next)) throw unexpected(start, '";"');
    expectClosing(tokens, '"]"');
    brackets.push({ start, charge, inside, label: tokens.accept("'") && parseLabel(parser) });
  }
  const outside = before === NOTHING ? parseMultiset(parser) : before;
  if (isArrow(tokens.next))
    throw new InputError('a rule has one arrow', tokens.next, 'Is a ";" missing before this rule?');
  return { start, outside, brackets };
}

const outcomeOf = ({ charge, inside, label }: Bracket): WrittenOutcome => ({
  charge,
  terms: withoutDissolution(inside),
  label,
});

function sendingIn({ start, outside, brackets }: RightSide): Effect {
  if (brackets.length !== 1 || outside.terms.length > 0 || outside.dissolves) {
    const message = 'the right side of a send-in is one membrane, with nothing outside it';
    throw new InputError(message, start, "Write it as a []'h --> [b].");
  }
  return ['sendIn', brackets.map(outcomeOf)];
}

/** The type and outcomes of a rule whose left object is inside its membrane. */
function effectOf(charge: Charge, { start, outside, brackets }: RightSide): Effect {
  if (brackets.length === 0) return ['dissolution', [{ charge, terms: outside.terms, label: undefined }]];
  if (brackets.length > 2) throw new InputError('a membrane divides into two, not more', brackets[2].start);
  const sent = withoutDissolution(outside);
  if (brackets.length === 2) {
    if (sent.length > 0) throw new InputError('a division cannot send objects out', sent[0].object);
    return ['division', brackets.map(outcomeOf)];
  }
  const [{ inside, label, charge: newCharge }] = brackets;
  if (sent.length > 0 && inside.terms.length > 0)
    throw new InputError('a rule cannot both send an object out and leave one inside', start);
  if (sent.length === 0 && inside.dissolves) return ['dissolution', [{ charge, terms: inside.terms, label }]];
  const outcome = outcomeOf(brackets[0]);
  if (outside === NOTHING || inside.terms.length > 0) return ['evolution', [outcome]];
  return ['sendOut', [{ charge: newCharge, terms: sent, label }]];
}

export function parseRule(parser: ExpressionParser): WrittenRule {
  const { tokens } = parser;
  const start = tokens.next;
  const outside = withoutDissolution(parseMultiset(parser));
  if (isArrow(tokens.next))
    throw new InputError('this rule has no membrane', start, "An evolution is [a --> b]'h.");
  const charge = parseCharge(tokens);
  const left = onlyOf(outside.concat(withoutDissolution(parseMultiset(parser))), start);
  const rule = (label: Label, [type, outcomes]: Effect): WrittenRule => {
    const { source, offset } = start;
    return { kind: 'rule', type, label, charge, left, outcomes, source, offset };
  };
  if (outside.length === 0 && isArrow(tokens.next)) {
    tokens.take();
    const { terms, dissolves } = parseMultiset(parser);
    expectClosing(tokens, '"]"');
    const outcomes = [{ charge, terms, label: undefined }];
    return rule(parseQuotedLabel(parser), [dissolves ? 'dissolution' : 'evolution', outcomes]);
  }
  expectClosing(tokens, outside.length > 0 ? '"]"' : '"-->" or "]"');
  const label = parseQuotedLabel(parser);
  expectArrow(tokens);
  const right = parseRightSide(parser);
  return rule(label, outside.length > 0 ? sendingIn(right) : effectOf(charge, right));
}
