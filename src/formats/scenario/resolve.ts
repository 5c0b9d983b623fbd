// From the syntax of an expression to its meaning: the functions of the scenario language.
import { normal, uniform } from '../../model/draws.js';
import { InputError } from '../../model/errors.js';
import { apply, constantValue, number, type Expression, type Reduction } from '../../model/expression.js';
import { MAX_COUNT } from '../../model/limits.js';
import type { Operator } from '../../model/operators.js';
import { suggest } from '../suggest.js';
import { quote, type Text } from '../text.js';
import { resolveName, type Scope } from './scope.js';
import type { Syntax } from './syntax.js';

type Call = Extract<Syntax, { kind: 'call' }>;

const UNARY = 'abs sqrt exp log log2 log10 sin cos tan asin acos atan floor ceil sign'.split(
  ' ',
) as Operator[];

const PLAIN_FUNCTIONS = new Map<string, readonly [Operator, arity: number]>([
  ...UNARY.map((operator) => [operator, [operator, 1]] as const),
  ['atan2', ['atan2', 2]],
  ['isfinite', ['isFinite', 1]],
  ['if', ['select', 3]],
]);

const OTHER_FUNCTIONS = ['clamp', 'min', 'max', 'sum', 'mean', 'count', 'uniform', 'normal'];

function checkArity({ word, operands }: Call, least: number, most = least): void {
  if (operands.length >= least && operands.length <= most) return;
  const wanted = most === least ? least : most === Infinity ? `at least ${least}` : `${least} or ${most}`;
  const noun = String(wanted).endsWith('1') ? 'argument' : 'arguments';
  throw new InputError(`${word.text} takes ${wanted} ${noun}, not ${operands.length}`, word.at());
}

class Resolver {
  #draws = 0;

  resolve(syntax: Syntax, scope: Scope): Expression {
    switch (syntax.kind) {
      case 'number':
        return number(syntax.value);
      case 'name':
        return resolveName(syntax.word, scope);
      case 'operator':
        return { kind: 'apply', operator: syntax.operator, operands: this.#all(syntax.operands, scope) };
      case 'call':
        return this.#call(syntax, scope);
    }
  }

  #all(operands: readonly Syntax[], scope: Scope): Expression[] {
    const resolved: Expression[] = [];
    for (const operand of operands) resolved.push(this.resolve(operand, scope));
    return resolved;
  }

  #call(call: Call, scope: Scope): Expression {
    const { word, operands } = call;
    const name = word.text;
    switch (name) {
      case 'clamp': {
        checkArity(call, 3);
        const [value, low, high] = this.#all(operands, scope);
        return apply('min', apply('max', value, low), high);
      }
      case 'min':
      case 'max':
        checkArity(call, 1, Infinity);
        if (operands.length === 1) return this.#aggregate(call, name, scope).total;
        return { kind: 'apply', operator: name, operands: this.#all(operands, scope) };
      case 'sum':
        return this.#aggregate(call, 'sum', scope).total;
      case 'mean': {
        const { total, count } = this.#aggregate(call, 'sum', scope);
        return apply('div', total, number(count));
      }
      case 'count':
        checkArity(call, 1);
        if (operands[0].kind !== 'name') throw new InputError("count takes a population's name", word.at());
        return number(scope.names.counts[scope.names.population(operands[0].word)]);
      case 'uniform':
      case 'normal':
        return this.#draw(call, scope);
    }
    const plain = PLAIN_FUNCTIONS.get(name);
    if (!plain) {
      const fix =
        name === 'pow' ? 'Write a ^ b.' : suggest(name, [...PLAIN_FUNCTIONS.keys(), ...OTHER_FUNCTIONS]);
      throw new InputError(`unknown function ${quote(name)}`, word.at(), fix);
    }
    checkArity(call, plain[1]);
    return { kind: 'apply', operator: plain[0], operands: this.#all(operands, scope) };
  }

  #aggregate(call: Call, reduction: Reduction, scope: Scope): { total: Expression; count: number } {
    const { word } = call;
    checkArity(call, 1);
    if (scope.aggregate) throw new InputError('an aggregate cannot stand inside another', word.at());
    if (scope.population !== undefined || scope.part !== 'inputs') {
      const message = `${word.text}(...) of one argument is an aggregate, and belongs in the skin's inputs, stop or record`;
      throw new InputError(message, word.at());
    }
    const aggregate: { population?: number } = {};
    const operand = this.resolve(call.operands[0], { ...scope, aggregate });
    const { population } = aggregate;
    if (population === undefined) {
      throw new InputError(`${word.text}(...) names no population's variable, so it covers none`, word.at());
    }
    return {
      total: { kind: 'aggregate', reduction, population, operand },
      count: scope.names.counts[population],
    };
  }

  #draw(call: Call, scope: Scope): Expression {
    checkArity(call, 2, 3);
    if (scope.aggregate || !scope.drawName) {
      const where = scope.aggregate ? 'an aggregate' : 'a program';
      throw new InputError(
        `a random draw cannot stand in ${where}`,
        call.word.at(),
        'Draw into a variable under "inputs".',
      );
    }
    const name = [...scope.drawName, this.#draws++];
    const [first, second, ...trials] = this.#all(call.operands, scope);
    if (trials.length > 0) checkTrial(trials[0], call.operands[2].word);
    return (call.word.text === 'uniform' ? uniform : normal)(name, first, second, trials.at(0));
  }
}

function checkTrial(trial: Expression, word: Text): void {
  const value = constantValue(trial);
  if (value === undefined || (Number.isInteger(value) && value >= 0 && value <= MAX_COUNT)) return;
  throw new InputError(
    `the third argument of a draw must be a whole number from 0 to ${MAX_COUNT}`,
    word.at(),
  );
}

export const resolveExpression = (syntax: Syntax, scope: Scope): Expression =>
  new Resolver().resolve(syntax, scope);
