// From the syntax of an expression to its meaning: its functions, and its definitions expanded.
import { InputError } from '../../../base/errors.js';
import { unknownName } from '../../../base/problems.js';
import { quote, type Text } from '../../../base/text.js';
import { deviationOf } from '../../../numerical/model/deviation.js';
import { normal, uniform } from '../../../numerical/model/draws.js';
import {
  apply,
  constantValue,
  number,
  partsOf,
  replaceParts,
  type Expression,
} from '../../../numerical/model/expression.js';
import { literalOf, parameterValue } from '../../../numerical/model/parameter-value.js';
import { isVaried, withValues } from '../../../numerical/model/variation.js';
import { aggregateOf, countOver } from './aggregates.js';
import type { Definition } from './definitions.js';
import { FUNCTION_NAMES, PLAIN_FUNCTIONS, YIELDING_FUNCTIONS } from './functions.js';
import { checkSensing, refuseNeighbourhood, resolveName, sensedIn, type Scope } from './scope.js';
import { checkArity, checkDepth, type Call, type Syntax } from './syntax.js';

/** An expression that a definition's formal name stands for. */
interface Argument {
  readonly syntax: Syntax;
  /** Where it was written. */
  readonly frame?: Frame;
  /** By the scope that it stands in, which changes inside an aggregate. It is one value however often it is read, so a draw in it is one draw. */
  readonly resolved: Map<Scope, { expression: Expression; size: number; height: number }>;
}

/** The arguments of a definition that is being expanded. */
type Frame = ReadonlyMap<string, Argument>;

const namesIn = (syntax: Syntax): Text[] =>
  syntax.kind === 'name' ? [syntax.word] : 'operands' in syntax ? syntax.operands.flatMap(namesIn) : [];

class Resolver {
  hasFailed = false;
  #draws = 0;
  #frame: Frame | undefined;
  /** The definition in the expression itself that is being expanded. */
  #use: Text | undefined;
  #size = 0;
  #depth = 0;
  #deepest = 0;
  /** The calls of `if` around what is being resolved. */
  #conditions = 0;

  resolve(syntax: Syntax, scope: Scope): Expression {
    this.#depth++;
    this.#grow(1, 0, scope);
    const expression = this.#resolve(syntax, scope);
    this.#depth--;
    return expression;
  }

  #grow(size: number, height: number, { definitions }: Scope): void {
    if (!this.#use) return;
    this.#size += size;
    this.#deepest = Math.max(this.#deepest, checkDepth(this.#depth + height, this.#use));
    definitions.spend(size, this.#use);
  }

  #resolve(syntax: Syntax, scope: Scope): Expression {
    const argument = syntax.kind === 'name' ? this.#frame?.get(syntax.word.text) : undefined;
    if (argument) return this.#argument(argument, scope);
    const definition = scope.definitions.find(syntax);
    if (definition) return this.#expand(definition, syntax, scope);
    switch (syntax.kind) {
      case 'number':
        return number(syntax.value);
      case 'name':
        return this.#attempt(() => this.#ofMember(syntax, scope) ?? resolveName(syntax.word, scope), scope);
      case 'operator': {
        const [{ operator }, operands] = [syntax, this.#all(syntax.operands, scope)];
        const hasMoved = (index: number): boolean => !scope.sensing && !!scope.isAssigned?.(index);
        return (
          (operator === 'sub' ? scope.neighbours?.difference(operands, hasMoved) : undefined) ?? {
            kind: 'apply',
            operator,
            operands,
          }
        );
      }
      case 'call':
        return this.#call(syntax, scope);
    }
  }

  /** The rest of the expression may have errors of its own. */
  #attempt(work: () => Expression, { problems }: Scope): Expression {
    const expression = problems.attempt(work);
    this.hasFailed ||= !expression;
    return expression ?? number(0);
  }

  #within(frame: Frame | undefined, syntax: Syntax, scope: Scope): Expression {
    const before = this.#frame;
    this.#frame = frame;
    const expression = this.resolve(syntax, scope);
    this.#frame = before;
    return expression;
  }

  #expand(definition: Definition, syntax: Syntax, scope: Scope): Expression {
    const [{ word }, frame, use] = [syntax, this.#frame, this.#use];
    const operands = syntax.kind === 'call' ? syntax.operands : [];
    checkArity({ word, operands }, definition.parameters.length);
    const given = definition.parameters.map((name, rank): [string, Argument] => [
      name,
      { syntax: operands[rank], frame, resolved: new Map() },
    ]);
    this.#use ??= word;
    const expression = this.#within(new Map(given), definition.body, scope);
    this.#use = use;
    // A parameter is computed here, so that f32 rounds it once, as it would its literal.
    const value = given.length === 0 ? parameterValue(expression) : undefined;
    if (value === undefined) return expression;
    const source = definition.varied ?? (isVaried(expression) ? expression : undefined);
    return source === undefined ? literalOf(value) : { kind: 'varied', value, source };
  }

  #argument({ syntax, frame, resolved }: Argument, scope: Scope): Expression {
    const known = resolved.get(scope);
    if (known) {
      this.#grow(known.size, known.height, scope);
      return known.expression;
    }
    const [size, deepest] = [this.#size, this.#deepest];
    this.#deepest = this.#depth;
    const expression = this.#within(frame, syntax, scope);
    resolved.set(scope, {
      expression,
      size: this.#size - size,
      height: this.#deepest - this.#depth,
    });
    this.#deepest = Math.max(deepest, this.#deepest);
    return expression;
  }

  /** As it was written, where it is an argument. */
  #written(syntax: Syntax, frame: Frame | undefined): Syntax {
    const argument = syntax.kind === 'name' ? frame?.get(syntax.word.text) : undefined;
    return argument ? this.#written(argument.syntax, argument.frame) : syntax;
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
        if (operands.length === 1) return aggregateOf(this, call, name, scope).total;
        return { kind: 'apply', operator: name, operands: this.#all(operands, scope) };
      case 'sum':
        return aggregateOf(this, call, 'sum', scope).total;
      case 'mean': {
        const { total, count } = aggregateOf(this, call, 'sum', scope);
        return apply('div', total, count);
      }
      case 'std':
        return deviationOf(aggregateOf(this, call, 'sum', scope));
      case 'hypot':
        checkArity(call, 2, Infinity);
        return { kind: 'apply', operator: name, operands: this.#all(operands, scope) };
      case 'count':
        return this.#count(call, scope);
      case 'distance': {
        const named = this.#nameIn(call, "a neighbourhood's name");
        const [{ neighbours }, neighbourhood] = [scope, scope.neighbours?.named(named.text)];
        if (!neighbours || neighbourhood === undefined)
          throw unknownName(named, neighbours?.all.map((each) => each.name) ?? [], 'neighbourhood');
        return sensedIn(scope, neighbours, neighbourhood, word, () =>
          neighbours.distance(neighbourhood, word),
        );
      }
      case 'old':
        return this.#old(call, scope);
      case 'uniform':
      case 'normal':
        return this.#draw(call, scope);
    }
    const plain = PLAIN_FUNCTIONS.get(name);
    if (!plain) {
      if (name === 'pow') throw new InputError(`unknown function ${quote(name)}`, word.at(), 'Write a ^ b.');
      throw unknownName(
        word,
        [...FUNCTION_NAMES, ...YIELDING_FUNCTIONS, ...scope.definitions.all.map((each) => each.name.text)],
        'function',
      );
    }
    checkArity(call, plain[1]);
    const condition = Number(name === 'if');
    this.#conditions += condition;
    const resolved = this.#all(operands, scope);
    this.#conditions -= condition;
    return { kind: 'apply', operator: plain[0], operands: resolved };
  }

  #nameIn(call: Call, what: string): Text {
    checkArity(call, 1);
    const operand = this.#written(call.operands[0], this.#frame);
    if (operand.kind === 'name') return operand.word;
    throw new InputError(`${call.word.text} takes ${what}`, call.word.at());
  }

  #count(call: Call, scope: Scope): Expression {
    const { names, neighbours, part } = scope;
    if (part === 'keys')
      throw new InputError('a key reads only numbers and parameters, and no count', call.word.at());
    const sensed = call.operands
      .flatMap((operand) => namesIn(this.#written(operand, this.#frame)))
      .find((each) => neighbours?.split(each));
    if (sensed)
      throw new InputError(
        "count takes the name of a neighbourhood, and not its members' values",
        call.word.at(),
        `Write count(${sensed.text.split('.')[0]}) for all members, or sum a condition, as in sum(${sensed.text} > 1).`,
      );
    const name = this.#nameIn(
      call,
      neighbours?.all.length ? 'the name of a population or of a neighbourhood' : "a population's name",
    );
    refuseNeighbourhood(name, name.text, scope);
    const neighbourhood = neighbours?.named(name.text);
    if (neighbourhood !== undefined) {
      checkSensing(scope, call.word, `count(${name.text})`);
      return countOver(neighbourhood);
    }
    const population = names.population(name);
    if (part === 'variables' || !names.mortal.has(population))
      return { kind: 'number', value: names.counts[population], isCount: true };
    if (part === 'view')
      throw new InputError(
        `a view reads only a replica's own values, and count(${name.text}) changes`,
        call.word.at(),
        'Copy it to a variable under "inputs".',
      );
    return { kind: 'living', population };
  }

  #old(call: Call, scope: Scope): Expression {
    checkArity(call, 1);
    const { isAssigned } = scope;
    if (!isAssigned) throw new InputError("old(...) belongs in a population's inputs", call.word.at());
    const operand = this.resolve(call.operands[0], scope);
    if (scope.isOfChild && partsOf(operand).some(({ kind }) => kind === 'id'))
      throw new InputError(
        'a child had no id as the step began, so old(...) cannot read one',
        call.word.at(),
        "For its parent's, keep the id in a variable, as in child: { mother: me, me: id }.",
      );
    return replaceParts(operand, (part) =>
      part.kind === 'variable' && isAssigned(part.index) ? { kind: 'old', index: part.index } : undefined,
    );
  }

  /** Gives nothing unless the name begins with that of a neighbourhood. */
  #ofMember(syntax: Syntax, scope: Scope): Expression | undefined {
    const [{ neighbours, definitions }, split] = [scope, scope.neighbours?.split(syntax.word)];
    if (!neighbours || !split) return undefined;
    const { neighbourhood, rest } = split;
    return sensedIn(scope, neighbours, neighbourhood, syntax.word, () => {
      const named: Syntax = { kind: 'name', word: rest, depth: 1 };
      const definition = definitions.find(named);
      if (!definition)
        return neighbours.valueOf(
          neighbourhood,
          rest,
          definitions.all.map(({ name }) => name.text),
        );
      const { names, problems, forceNames } = scope;
      const theirs: Scope = {
        names,
        definitions,
        problems,
        forceNames,
        part: 'inputs',
        population: neighbours.all[neighbourhood].of,
        within: `the definition that ${syntax.word.text} reads`,
      };
      return replaceParts(this.#expand(definition, named, theirs), (part) =>
        part.kind === 'variable'
          ? neighbours.variableOf(neighbourhood, part.index)
          : part.kind === 'id'
            ? neighbours.idOf(neighbourhood)
            : undefined,
      );
    });
  }

  #draw(call: Call, scope: Scope): Expression {
    checkArity(call, 2, 3);
    if (scope.aggregate || scope.sensing || !scope.drawName) {
      const where =
        scope.aggregate || scope.sensing
          ? 'an aggregate'
          : (scope.within ?? (scope.part === 'keys' ? 'a key' : 'a program'));
      throw new InputError(
        `a random draw cannot stand in ${where}`,
        call.word.at(),
        'Draw into a variable under "inputs".',
      );
    }
    const name = [...scope.drawName, this.#draws++];
    const [first, second, ...trials] = this.#all(call.operands, scope);
    // Under an `if`, the key need only be whole where the draw is chosen.
    const count =
      this.#conditions > 0 ? 0 : scope.population === undefined ? 1 : scope.names.counts[scope.population];
    if (trials.length > 0 && !this.hasFailed) checkKey(withValues(trials[0]), call.operands[2].word, count);
    return (call.word.text === 'uniform' ? uniform : normal)(name, first, second, trials.at(0));
  }
}

const TRIED_IDS = [0, 1, 2, 3];

/** It tries a few of the `count` replicas. A key that turns out wrong only in the run gives NaN. */
function checkKey(key: Expression, word: Text, count: number): void {
  const ids = count > 0 ? [...TRIED_IDS.filter((id) => id < count), count - 1] : [];
  for (const id of [undefined, ...ids]) {
    const value = constantValue(key, id === undefined ? undefined : { id, step: 1 });
    if (value === undefined || (Number.isInteger(value) && Math.abs(value) <= 2 ** 53)) continue;
    const where = id !== undefined && count > 1 ? ` in replica ${id}` : '';
    throw new InputError(
      `the third argument of a draw must be a whole number up to 2^53 in size, and is ${value}${where}`,
      word.at(),
      Number.isInteger(value) ? undefined : 'To share luck within groups, round it down: floor(id / 4).',
    );
  }
}

/** Gives nothing where it has told of an error. */
export function resolveExpression(syntax: Syntax, scope: Scope): Expression | undefined {
  const resolver = new Resolver();
  const expression = scope.problems.attempt(() => resolver.resolve(syntax, scope));
  return resolver.hasFailed ? undefined : expression;
}
