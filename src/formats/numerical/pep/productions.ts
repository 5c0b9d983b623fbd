// A production function, with PeP's own precedence.
import { InputError, type Warn } from '../../../base/errors.js';
import { suggest } from '../../../base/suggest.js';
import { parseReal, quote } from '../../../base/text.js';
import { apply, number, operandsOf, variable, type Expression } from '../../../numerical/model/expression.js';
import { MAX_NESTING } from '../../../numerical/model/limits.js';
import { FUNCTIONS, INFIX, LEVELS, takesTwo } from '../../../numerical/model/pep-operators.js';
import { unexpected, type Token } from './tokens.js';

export interface Vocabulary {
  readonly isDeclared: (name: string) => boolean;
  readonly indexOf: (name: Token) => number;
  readonly warn: Warn;
}

const levelOf = (word: string): number => LEVELS.get(word) ?? -1;

class Parser {
  /** By the position of an opening parenthesis: how many values stand side by side in it. */
  readonly #widths = new Map<number, number>();
  readonly #depths = new Map<Expression, number>();
  #position = 0;
  #nesting = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly vocabulary: Vocabulary,
  ) {
    this.#countValues();
  }

  #isFunction(position: number): boolean {
    const { text } = this.tokens[position];
    if (!FUNCTIONS.has(text)) return false;
    return !this.vocabulary.isDeclared(text) || this.tokens[position + 1].text === '(';
  }

  /** Arguments need no comma, so only counting tells `a min (b)` from an `a` that is followed by `min((b) (c))`. */
  #countValues(): void {
    const open: [position: number, values: number][] = [];
    let [values, isAfterValue] = [0, false];
    this.tokens.slice(0, -1).forEach(({ kind, text }, position) => {
      const isFunction = this.#isFunction(position);
      const isValue = kind !== 'symbol' && !isFunction;
      if (isValue) values++;
      if (isFunction ? takesTwo(text) : INFIX.has(text) && isAfterValue) values--;
      if (text === '(') open.push([position, values]);
      const closed = text === ')' ? open.pop() : undefined;
      if (closed) this.#widths.set(closed[0], values - closed[1]);
      isAfterValue = isValue || text === ')';
    });
  }

  get #next(): Token {
    return this.tokens[this.#position];
  }

  #take(): Token {
    return this.tokens[this.#position++];
  }

  #accept(text: string): boolean {
    return this.#next.text === text && Boolean(this.#take());
  }

  whole(): Expression {
    const expression = this.#expression(0);
    if (this.#position < this.tokens.length - 1)
      throw unexpected(this.#next, 'an operator, "->" or "[enzyme ->]"');
    return expression;
  }

  #checkDepth(depth: number, { at }: Token): number {
    if (depth <= MAX_NESTING) return depth;
    throw new InputError(`the production is nested deeper than the limit of ${MAX_NESTING} operations`, at());
  }

  #depthOf(expression: Expression): number {
    return (
      this.#depths.get(expression) ??
      1 + operandsOf(expression).reduce((most, each) => Math.max(most, this.#depthOf(each)), 0)
    );
  }

  #made(expression: Expression, word: Token, depth = this.#depthOf(expression)): Expression {
    this.#depths.set(expression, this.#checkDepth(depth, word));
    return expression;
  }

  get #isAtInfix(): boolean {
    const { text } = this.#next;
    if (INFIX.has(text)) return true;
    return (
      takesTwo(text) &&
      this.#position + 1 < this.tokens.length &&
      (this.#widths.get(this.#position + 1) ?? 1) < 2
    );
  }

  #expression(leastLevel: number): Expression {
    this.#checkDepth(++this.#nesting, this.#next);
    let left = this.#operand();
    while (this.#isAtInfix && levelOf(this.#next.text) >= leastLevel) {
      const word = this.#take();
      left = this.#combined(word, left, this.#expression(levelOf(word.text) + 1));
    }
    this.#nesting--;
    return left;
  }

  #combined(word: Token, left: Expression, right: Expression): Expression {
    const operator = INFIX.get(word.text);
    if (!operator) return this.#call(word, [left, right]);
    if (left.kind !== 'apply' || left.operator !== operator || (operator !== 'add' && operator !== 'mul'))
      return this.#made(apply(operator, left, right), word);
    // A long sum is one operation, so that it is not deep.
    (left.operands as Expression[]).push(right);
    return this.#made(left, word, Math.max(this.#depthOf(left), 1 + this.#depthOf(right)));
  }

  #call(word: Token, operands: Expression[]): Expression {
    const [wanted, build] = [takesTwo(word.text) ? 2 : 1, FUNCTIONS.get(word.text)];
    if (build && operands.length === wanted) return this.#made(build(...operands), word);
    const message = `${word.text} takes ${wanted === 1 ? 'one argument' : 'two arguments'}, not ${operands.length}`;
    throw new InputError(message, word.at(), wanted === 2 ? `Write ${word.text}((a) (b)).` : undefined);
  }

  #arguments(): Expression[] {
    this.#take();
    const operands = [this.#expression(0)];
    while (!this.#accept(')')) {
      if (this.#position === this.tokens.length - 1) throw unexpected(this.#next, '")"');
      this.#accept(',');
      operands.push(this.#expression(0));
    }
    return operands;
  }

  #function(): Expression {
    const word = this.#take();
    const [level, width] = [levelOf(word.text) + 1, this.#widths.get(this.#position) ?? 1];
    if (width !== 1) return this.#call(word, this.#arguments());
    const [isEnclosed, operand] = [this.#next.text === '(', this.#operandAfter(word)];
    if (takesTwo(word.text))
      return this.#call(word, this.#next.text === '(' ? [operand, this.#operandAfter(word)] : [operand]);
    let all = operand;
    while (this.#isAtInfix && levelOf(this.#next.text) >= level) {
      const infix = this.#take();
      const message = `as in PeP, ${infix.text} binds tighter than ${word.text}, so this is ${word.text}(a ${infix.text} b)`;
      if (isEnclosed) this.vocabulary.warn({ message, place: infix.at() });
      all = this.#combined(infix, all, this.#expression(levelOf(infix.text) + 1));
    }
    return this.#call(word, [all]);
  }

  #operandAfter(word: Token): Expression {
    // A parenthesis adds its own level of nesting.
    if (this.#next.text === '(') return this.#operand();
    this.#checkDepth(++this.#nesting, word);
    const operand = this.#operand();
    this.#nesting--;
    return operand;
  }

  #operand(): Expression {
    const token = this.#next;
    const { kind, text } = token;
    if (this.#position === this.tokens.length - 1) throw unexpected(token, 'a number, a name or "("');
    if (this.#isFunction(this.#position)) return this.#function();
    this.#take();
    // PeP negates only with "~". A leading minus gets its usual meaning, so -2^2 is -4.
    if (text === '-') return this.#made(apply('neg', this.#expression(levelOf('^'))), token);
    if (text === '+') return this.#expression(levelOf('^'));
    if (text === '~') return this.#made(apply('neg', this.#expression(levelOf('~') + 1)), token);
    if (kind === 'number') return number(parseReal(token, quote(text)));
    if (kind === 'name') {
      if (this.#next.text === '(' && !this.vocabulary.isDeclared(text))
        throw new InputError(`unknown function ${quote(text)}`, token.at(), suggest(text, FUNCTIONS.keys()));
      return variable(this.vocabulary.indexOf(token));
    }
    if (text !== '(') throw unexpected(token, 'a number, a name or "("');
    const inner = this.#expression(0);
    if (!this.#accept(')')) throw unexpected(this.#next, 'an operator or ")"');
    return inner;
  }
}

/** The last token is the one after the production. */
export const parseProduction = (tokens: readonly Token[], vocabulary: Vocabulary): Expression =>
  new Parser(tokens, vocabulary).whole();
