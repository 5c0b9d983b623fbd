// Evaluates expressions, and the indices in names.
import { InputError } from '../../base/errors.js';
import { MissingError } from '../../base/problems.js';
import { quote } from '../../base/text.js';
import { numberOf, tooLarge, type Value } from './arithmetic.js';
import { MAX_NAME_CHARACTERS, nameTooLong, type Budget } from './budget.js';
import type { Call, Expression, Label, Link, Reference, Term } from './syntax.js';
import type { Variables } from './variables.js';

/** The budget's charge for building a name and looking it up, which grows with its length. */
const operationsFor = (key: string): number => 8 + (key.length >> 3);

/** An unknown value comes from an error that is already reported, so this MissingError is not shown. */
function known(value: Value, expression: Expression): Value {
  if (Number.isNaN(value)) throw new MissingError('this could not be computed', expression);
  return value;
}

export class Evaluator {
  /** The watched globals that nothing has read yet. */
  readonly unread = new Set<string>();

  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
    private readonly call: (call: Call) => Value | undefined,
  ) {}

  value(expression: Expression): Value {
    const { budget } = this;
    budget.operations++;
    if (expression.kind === 'number') return expression.value;
    budget.descend(expression);
    let value: Value | undefined;
    if (expression.kind === 'reference') value = this.#variable(expression);
    else if (expression.kind === 'chain') value = this.#chain(this.value(expression.first), expression.links);
    else if (expression.kind === 'unary')
      value = expression.operator(this.value(expression.operand), expression);
    else {
      value = this.call(expression);
      if (value === undefined)
        throw new InputError(`the module ${quote(expression.name)} returned no value`, expression);
    }
    budget.depth--;
    return known(value, expression);
  }

  #chain(first: Value, links: readonly Link[]): Value {
    let value = first;
    for (const link of links) {
      const { apply, settledBy } = link.operator;
      this.budget.operations++;
      value =
        settledBy === (numberOf(value) !== 0)
          ? Number(settledBy)
          : apply(value, this.value(link.operand), link);
    }
    return value;
  }

  #variable(reference: Reference): Value {
    const { variables } = this;
    const key = this.key(reference);
    // A lookup goes through the open ranges one by one, so it costs more when there are many.
    this.budget.operations += variables.frame.bindings.length >> 3;
    const local = variables.local(key);
    if (local !== undefined) return local;
    const global = variables.globals.get(key);
    if (global === undefined) throw variables.unknown(key, reference);
    if (this.unread.size > 0) this.unread.delete(key);
    return global;
  }

  number(expression: Expression): number {
    return numberOf(this.value(expression));
  }

  /** `what` names the value in an error, as in "an index". */
  #whole(expression: Expression, what: string, least = -Infinity): number {
    const number = this.number(expression);
    if (!Number.isInteger(number))
      throw new InputError(
        `${what} must be a whole number, not ${number}`,
        expression,
        'Round it with @floor or @ceil.',
      );
    if (number < least) throw new InputError(`${what} must be ${least} or more, not ${number}`, expression);
    if (!Number.isSafeInteger(number)) throw tooLarge(what, expression);
    return number;
  }

  /** A name with its indices evaluated, as in `d{3,-1}`. */
  key(reference: Reference): string {
    const { name, indices } = reference;
    if (indices.length === 0) return name;
    let key = `${name}{${this.#whole(indices[0], 'an index')}`;
    for (let rank = 1; rank < indices.length && key.length < MAX_NAME_CHARACTERS; rank++)
      key += `,${this.#whole(indices[rank], 'an index')}`;
    if (key.length >= MAX_NAME_CHARACTERS) throw nameTooLong(reference);
    this.budget.operations += operationsFor(key);
    return `${key}}`;
  }

  label(label: Label): string {
    return label.kind === 'reference' ? this.key(label) : String(this.#whole(label.number, 'a label', 0));
  }

  multiplicity({ multiplicity }: Term): number {
    this.budget.operations += 4;
    return multiplicity ? this.#whole(multiplicity, 'a multiplicity', 0) : 1;
  }
}
