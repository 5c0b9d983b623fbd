// Charges, labels, multisets and the @mu and @ms statements that are made of them.
import { CHARGE_SIGNS, type Charge } from '../../active/model/system.js';
import { InputError } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import type { ExpressionParser } from './parse-expressions.js';
import type { Filling, Label, Structure, Term, WrittenMembrane } from './syntax.js';
import { isSign, wordOf, type Token, type Tokens } from './tokens.js';

export interface WrittenMultiset {
  readonly terms: readonly Term[];
  /** The `@d` token, if the multiset has one. */
  readonly dissolves?: Token;
}

export const NOTHING: WrittenMultiset = { terms: [] };

export const beginsMembrane = (token: Token): boolean => token.text === '[' || isSign(token);

const beginsMultiset = (token: Token): boolean =>
  token.kind === 'name' || token.text === '#' || wordOf(token) === '@d';

/** Also takes the "[" after the charge. */
export function parseCharge(tokens: Tokens): Charge {
  const sign = isSign(tokens.next) ? tokens.take().text : '';
  tokens.expect('[');
  return CHARGE_SIGNS.findIndex((each) => each === sign) as Charge;
}

export function parseLabel(parser: ExpressionParser): Label {
  const { tokens } = parser;
  const { kind, text, source, offset } = tokens.next;
  if (kind === 'name') return parser.reference(tokens.take());
  if (kind !== 'number' && text !== '{') throw tokens.unexpected('a label');
  return {
    kind: 'numbered',
    number: text === '{' ? parser.enclosed('{', '}') : parser.operand(),
    source,
    offset,
  };
}

export function parseQuotedLabel(parser: ExpressionParser): Label {
  const { tokens } = parser;
  if (!tokens.accept("'")) {
    const fix = isSign(tokens.next) ? "A charge goes before its membrane: +[a]'1." : undefined;
    throw tokens.unexpected("a label, as in ]'1", fix);
  }
  return parseLabel(parser);
}

function parseTerm(parser: ExpressionParser): Term {
  const { tokens } = parser;
  const object = parser.reference(tokens.name('an object'));
  const multiplicity = tokens.accept('*') && parser.operand();
  if (tokens.next.kind === 'name') throw tokens.unexpected('","');
  if (tokens.sees('^') || tokens.sees('*') || tokens.sees('/'))
    throw tokens.unexpected('","', 'A multiplicity is written a*3, or a*(2*n).');
  return { object, multiplicity };
}

/** Returns the object `NOTHING` only where nothing is written, not even `#`. */
export function parseMultiset(parser: ExpressionParser): WrittenMultiset {
  const { tokens } = parser;
  if (!beginsMultiset(tokens.next)) return NOTHING;
  const terms: Term[] = [];
  let dissolves: Token | undefined;
  do {
    if (tokens.next.kind === 'directive' && wordOf(tokens.next) === '@d') dissolves = tokens.take();
    else if (!tokens.accept('#')) terms.push(parseTerm(parser));
  } while (tokens.accept(','));
  return { terms: terms.slice(), dissolves };
}

export function withoutDissolution({ terms, dissolves }: WrittenMultiset): readonly Term[] {
  if (dissolves) throw new InputError('@d cannot stand here', dissolves, "A dissolution is [a --> b, @d]'h.");
  return terms;
}

function parseMembrane(parser: ExpressionParser): WrittenMembrane {
  const { tokens } = parser;
  const { source, offset } = tokens.next;
  const charge = parseCharge(tokens);
  const terms = withoutDissolution(parseMultiset(parser));
  const children: WrittenMembrane[] = [];
  while (beginsMembrane(tokens.next)) children.push(tokens.nested(() => parseMembrane(parser)));
  tokens.expect(']', '"[" or "]"');
  return { charge, terms, children: children.slice(), label: parseQuotedLabel(parser), source, offset };
}

function parseLabelInParentheses(parser: ExpressionParser): Label {
  parser.tokens.expect('(');
  const label = parseLabel(parser);
  parser.tokens.expect(')');
  return label;
}

export function parseDirective(parser: ExpressionParser): Structure | Filling {
  const { tokens } = parser;
  const directive = tokens.take();
  const { source, offset } = directive;
  if (wordOf(directive) === '@mu') {
    const parent = tokens.sees('(') ? parseLabelInParentheses(parser) : undefined;
    tokens.expect(parent ? '+=' : '=');
    return { kind: 'structure', parent, membrane: parseMembrane(parser), source, offset };
  }
  if (wordOf(directive) !== '@ms')
    throw new InputError(
      `${quote(directive.text)} cannot begin a statement`,
      directive,
      'Known here: @mu, @ms.',
    );
  const label = parseLabelInParentheses(parser);
  const adds = tokens.accept('+=') !== undefined;
  if (!adds) tokens.expect('=', '"=" or "+="');
  return { kind: 'filling', label, adds, terms: withoutDissolution(parseMultiset(parser)), source, offset };
}
