// The statements of a module. After an error the parser goes on at the next one.
import type { Place } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { FinalError } from './budget.js';
import { afterReference, keywordOf, skipStatement } from './lookahead.js';
import type { ExpressionParser } from './parse-expressions.js';
import { beginsMembrane, parseDirective } from './parse-membranes.js';
import { parseRanges } from './parse-ranges.js';
import { parseRule } from './parse-rules.js';
import type { Assignment, Branch, Expression, Loop, Statement } from './syntax.js';
import { after, isSign, unexpected, type Token } from './tokens.js';

const ASSIGNS = /^([-+*/%^&|]|<<|>>)?=$/;

const isIncrement = (token: Token): boolean => isSign(token) && after(token).text === token.text;

const assigns = (token: Token): boolean => ASSIGNS.test(token.text) || isIncrement(token);

export const beginsAssignment = (token: Token): boolean =>
  token.kind === 'name' && (keywordOf(token) === 'let' || assigns(afterReference(token)));

const emptyAt = ({ source, offset }: Place): Statement => ({ kind: 'block', statements: [], source, offset });

export class StatementParser {
  /** A statement was left out on which others may depend. */
  hasGap = false;
  /** The first keyword seen that only version 5 has. */
  version5Keyword?: Token;

  constructor(
    private readonly parser: ExpressionParser,
    private readonly problems: Problems,
  ) {}

  block(): Statement {
    const { tokens } = this.parser;
    const opening = tokens.expect('{');
    const statements: Statement[] = [];
    while (!tokens.accept('}')) {
      if (tokens.next.kind === 'end' || keywordOf(tokens.next) === 'def')
        throw new FinalError('this "{" is never closed', opening);
      if (!tokens.accept(';')) statements.push(this.recovering());
    }
    return { kind: 'block', statements: statements.slice(), source: opening.source, offset: opening.offset };
  }

  recovering(): Statement {
    const start = this.parser.tokens.next;
    try {
      return this.#statement();
    } catch (error) {
      if (error instanceof FinalError) throw error;
      this.problems.add(error);
      const { next, isOnlyRules } = skipStatement(start);
      // If skipping reached the end of the file, stop here rather than also report unclosed braces.
      if (next.kind === 'end') throw error;
      this.parser.tokens.next = next;
      this.hasGap ||= !isOnlyRules;
      return emptyAt(start);
    }
  }

  #statement(): Statement {
    const { tokens } = this.parser;
    const start = tokens.next;
    if (tokens.accept(';')) return emptyAt(start);
    const keyword = keywordOf(start);
    if (keyword && keyword !== 'call' && keyword !== 'let')
      return tokens.nested(() => this.#control(keyword));
    const body = tokens.sees('{') ? tokens.nested(() => this.block()) : this.#instruction(keyword);
    if (body.kind === 'block' && !tokens.sees(':')) return body;
    const statement = parseRanges(this.parser, body);
    const fix = tokens.sees('::') ? 'Rules of this model have no probabilities.' : undefined;
    tokens.expect(';', undefined, fix);
    return statement;
  }

  #instruction(keyword?: string): Statement {
    const { parser } = this;
    const { tokens } = parser;
    const start = tokens.next;
    if (keyword === 'call') {
      tokens.take();
      return parser.call(tokens.name("a module's name"));
    }
    if (start.kind === 'directive') return parseDirective(parser);
    if (beginsAssignment(start)) return this.#assignment();
    if (start.kind === 'name' && after(start).text === '(') return parser.call(tokens.take());
    if (start.kind === 'name' || beginsMembrane(start)) return parseRule(parser);
    throw unexpected(
      start,
      'a statement',
      tokens.sees('(') ? 'Rules of this model have no priorities.' : undefined,
    );
  }

  #assignment(): Assignment {
    const { parser } = this;
    const { tokens } = parser;
    const { source, offset } = tokens.next;
    if (keywordOf(tokens.next) === 'let') tokens.take();
    const target = parser.reference(tokens.name('a variable'));
    if (!assigns(tokens.next)) throw tokens.unexpected('"="');
    const sign = tokens.take();
    const operator = parser.arithmetic.binary.get(sign.text.replace('=', ''));
    const operand: Expression = isSign(sign)
      ? { kind: 'number', value: 1, source, offset: tokens.take().offset }
      : parser.expression();
    const value: Expression = operator
      ? {
          kind: 'chain',
          first: target,
          links: [{ operator, operand, source, offset: sign.offset }],
          source,
          offset,
        }
      : operand;
    return { kind: 'assignment', target, value, source, offset };
  }

  #branches(): Branch[] {
    const { tokens } = this.parser;
    const branches: Branch[] = [];
    for (;;) {
      branches.push({ condition: this.parser.enclosed('(', ')'), body: this.#statement() });
      if (keywordOf(tokens.next) !== 'else') return branches.slice();
      tokens.take();
      if (keywordOf(tokens.next) !== 'if') return branches.concat({ body: this.#statement() });
      tokens.take();
    }
  }

  #control(keyword: string): Statement {
    const { parser } = this;
    const { tokens } = parser;
    const token = tokens.take();
    const { source, offset } = token;
    const before = <T>(part: T, closing: string): T => (tokens.expect(closing), part);
    const loop = (parts: Pick<Loop, 'start' | 'condition' | 'step' | 'body'>): Loop => ({
      kind: 'loop',
      ...parts,
      testsFirst: keyword !== 'do',
      source,
      offset,
    });
    this.version5Keyword ??= token;
    switch (keyword) {
      case 'if':
        return { kind: 'if', branches: this.#branches(), source, offset };
      case 'return':
        return {
          kind: 'return',
          value: before(tokens.sees(';') ? undefined : parser.expression(), ';'),
          source,
          offset,
        };
      case 'while':
        return loop({ condition: parser.enclosed('(', ')'), body: this.#statement() });
      case 'do': {
        const body = this.#statement();
        if (keywordOf(tokens.next) !== 'while') throw tokens.unexpected('"while"');
        tokens.take();
        return loop({ body, condition: before(parser.enclosed('(', ')'), ';') });
      }
      case 'for': {
        tokens.expect('(');
        const start = before(this.#assignment(), ';');
        const condition = before(parser.expression(), ';');
        const step = before(this.#assignment(), ')');
        return loop({ start, condition, step, body: this.#statement() });
      }
      default:
        throw unexpected(token, 'a statement');
    }
  }
}
