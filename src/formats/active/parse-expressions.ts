// Expressions, and the names with indices that objects, labels and variables share.
import { InputError } from '../../base/errors.js';
import { tooLarge, type Arithmetic, type Value } from './arithmetic.js';
import type { Call, Expression, Link, Reference } from './syntax.js';
import { unexpected, wordOf, type Token, type Tokens } from './tokens.js';

const NONE: readonly Expression[] = [];
const TRUTHS = ['false', 'true'];

export class ExpressionParser {
  /** The first operator whose meaning depends on the version. */
  versionedOperator?: Token;

  constructor(
    readonly tokens: Tokens,
    readonly arithmetic: Arithmetic,
  ) {}

  /** Parses up to the first operator that binds more loosely than `level`. */
  expression(level = 0): Expression {
    const { tokens } = this;
    const { source, offset } = tokens.next;
    const first = this.operand();
    let links: Link[] | undefined;
    for (;;) {
      const operator = this.arithmetic.binary.get(tokens.next.text);
      if (!operator || operator.level < level) break;
      const token = tokens.take();
      if (token.text === '/' || token.text === '^') this.versionedOperator ??= token;
      const link = { operator, operand: this.expression(operator.level + 1), source, offset: token.offset };
      if (links) links.push(link);
      else links = [link];
    }
    return links ? { kind: 'chain', first, links: links.slice(), source, offset } : first;
  }

  operand(): Expression {
    const { tokens } = this;
    const token = tokens.next;
    const { source, offset } = token;
    if (token.kind === 'number')
      return { kind: 'number', value: this.#number(tokens.take()), source, offset };
    if (token.kind === 'name') {
      const truth = this.arithmetic.isVersion5 ? TRUTHS.indexOf(token.text) : -1;
      tokens.take();
      if (truth >= 0) return { kind: 'number', value: truth, source, offset };
      return tokens.sees('(') ? this.call(token) : this.reference(token);
    }
    if (tokens.sees('(')) return this.enclosed('(', ')');
    const operator = this.arithmetic.unary.get(wordOf(token));
    if (!operator) {
      const fix = token.kind === 'directive' ? 'The functions are @log, @ceil and @floor.' : undefined;
      throw unexpected(token, 'a number, a variable or "("', fix);
    }
    tokens.take();
    return { kind: 'unary', operator, operand: tokens.nested(() => this.operand()), source, offset };
  }

  enclosed(opening: string, closing: string): Expression {
    const { tokens } = this;
    tokens.expect(opening);
    const expression = tokens.nested(() => this.expression());
    tokens.expect(closing);
    return expression;
  }

  reference({ text: name, source, offset }: Token): Reference {
    return {
      kind: 'reference',
      name,
      indices: this.tokens.accept('{') ? this.#listUntil('}') : NONE,
      source,
      offset,
    };
  }

  call({ text: name, source, offset }: Token): Call {
    const { tokens } = this;
    const operands = tokens.accept('(') && !tokens.accept(')') ? this.#listUntil(')') : NONE;
    return { kind: 'call', name, operands, source, offset };
  }

  #listUntil(closing: string): Expression[] {
    const { tokens } = this;
    const expressions = tokens.nested(() => tokens.list(() => this.expression()));
    if (!tokens.accept(closing)) throw tokens.unexpected(`"," or "${closing}"`);
    return expressions;
  }

  #number(token: Token): Value {
    const value = Number(token.text);
    if (!Number.isFinite(value)) throw new InputError('this number is too large for a 64-bit float', token);
    if (!this.arithmetic.isVersion5) return value;
    if (!/^(0x|\d+$)/i.test(token.text)) return { real: value };
    if (!Number.isSafeInteger(value)) throw tooLarge('this integer', token);
    return value;
  }
}
