// Lowers expressions, assignments and programs into one kernel, tracking what each column holds.
import { MAX_COUNT } from '../../base/limits.js';
import { KernelBuilder } from '../../kernel/kernel-builder.js';
import type { Kernel, Output, Reduction, Value } from '../../kernel/kernel.js';
import type { Long } from '../../kernel/long-arithmetic.js';
import type { Operator } from '../../kernel/operators.js';
import type { Precision } from '../../kernel/precision.js';
import { drawKey } from '../model/draws.js';
import {
  combineOperands,
  constantValue,
  partsOf,
  type Aggregate,
  type DrawName,
  type Expression,
  type MemberValue,
  type Sensed,
  type Varied,
} from '../model/expression.js';
import { MOST_MULTIPLIED_EXPONENT } from '../model/limits.js';
import type { Assignment, Program } from '../model/swarm.js';
import type { Use } from '../model/variation.js';
import type { Target } from '../model/written-program.js';
import { countOf, foldOver, type Member, type Members } from '../neighbours/members.js';
import { COUNT_BASE, countOfLiving, type COUNT_PARTS } from './exchange.js';
import { KEY_BASE, type Variation } from './variation.js';
import { isComparison, WholeNumbers, type Whole } from './whole-numbers.js';

export interface Surroundings {
  /** The population's ids lie below it. */
  readonly count?: number;
  /** The kernel never runs as step 0. */
  readonly isStep?: boolean;
  /** These two give the slots, among the given values, of what comes from the other side of the skin. */
  readonly skinVariable?: (index: number) => number;
  readonly aggregate?: (aggregate: Aggregate) => number;
  /** Likewise for a count, in two parts that f32 holds exactly. Without it, a count is an aggregate. */
  readonly living?: (population: number, part: keyof typeof COUNT_PARTS) => number;
  readonly members?: (neighbourhood: number, lowering: Lowering) => Members;
  /** Only in a batch. */
  readonly variation?: Variation;
  /** In its skin, the column of the first setting. */
  readonly firstSetting?: number;
}

/** A share that leaves the replica or the skin. */
export interface OutwardShare {
  readonly target: Target;
  readonly active: Value;
  readonly amount: Value;
}

type Apply = Extract<Expression, { kind: 'apply' }>;

/** In the key of a draw these are exact on variables too, where those hold whole numbers. */
const KEY_OPERATORS: readonly Operator[] = ['add', 'sub', 'mul', 'neg', 'mod', 'select'];

/** In the id of a neighbour these are too, since the halo is worked out on the assumption that they are. */
const ID_OPERATORS: readonly Operator[] = [...KEY_OPERATORS, 'min', 'max', 'floor', 'div'];

/** What comes of `id`, `step` or `count` is a whole number for as long as it can be. */
type Term = Value | Whole;

const isValue = (term: Term): term is Value => typeof term === 'number';

const valueOf = (term: Term): Value => (isValue(term) ? term : term.real);

const isCondition = (operator: Operator, position: number): boolean =>
  operator === 'select' ? position === 0 : operator === 'and' || operator === 'or' || operator === 'not';

export class Lowering {
  readonly builder: KernelBuilder;
  readonly #wholes: WholeNumbers;
  readonly #surroundings: Surroundings;
  readonly #columns = new Map<number, Value>();
  /** The truths that come of whole numbers, and so count as whole numbers themselves. */
  readonly #wholeTruths = new Set<Value>();
  readonly #members = new Map<number, Members>();
  /** Inside an aggregate over neighbours. */
  #member: (Member & Pick<Members, 'among'>) | undefined;
  /** The aggregates within that, which are the same for each member. */
  #inner: ReadonlyMap<Sensed, Term> | undefined;
  #stepsAhead = 0;

  constructor(precision: Precision, surroundings: Surroundings = {}) {
    this.builder = new KernelBuilder(precision);
    this.#wholes = new WholeNumbers(this.builder);
    this.#surroundings = surroundings;
  }

  column(index: number): Value {
    return this.#columns.get(index) ?? this.builder.leaf('column', index);
  }

  setColumn(index: number, value: Value): void {
    this.#columns.set(index, value);
  }

  assign(assignments: readonly Assignment[]): void {
    for (const { index, value } of assignments)
      this.#columns.set(index, this.builder.convert(this.value(value), 'real'));
  }

  /** Adds a given value to a column. */
  receive(index: number, slot: number): void {
    this.#columns.set(index, this.builder.apply('add', this.column(index), this.builder.leaf('given', slot)));
  }

  /** One step of all the programs: evaluate, consume, then share out in program order. */
  runPrograms(programs: Iterable<Program>): OutwardShare[] {
    const { builder } = this;
    const consumed = new Map<number, Value>();
    const given: OutwardShare[] = [];
    for (const { guard, production, consumes, shares } of programs) {
      const active = guard ? builder.convert(this.value(guard), 'truth') : builder.literal('truth', 1);
      for (const index of consumes) {
        consumed.set(index, builder.apply('or', consumed.get(index) ?? builder.literal('truth', 0), active));
      }
      const produced = this.value(production);
      for (const { target, ratio } of shares)
        given.push({ target, active, amount: builder.apply('mul', this.value(ratio), produced) });
    }

    for (const [index, isConsumed] of consumed) {
      this.#columns.set(
        index,
        builder.apply('select', isConsumed, builder.literal('real', 0), this.column(index)),
      );
    }
    for (const { target, active, amount } of given) {
      if (target.kind !== 'own') continue;
      this.#columns.set(target.index, builder.apply('addIf', active, this.column(target.index), amount));
    }
    return given.filter(({ target }) => target.kind !== 'own');
  }

  /** The sum of the active shares. It starts from -0, the one number whose addition changes nothing. */
  total(shares: readonly OutwardShare[]): Value {
    const { builder } = this;
    return shares.reduce(
      (sum, { active, amount }) => builder.apply('addIf', active, sum, amount),
      builder.literal('real', -0),
    );
  }

  /** The value that an expression will have when the next step begins. */
  valueBeforeNextStep(expression: Expression): Value {
    this.#stepsAhead = 1;
    const value = this.value(expression);
    this.#stepsAhead = 0;
    return value;
  }

  value(expression: Expression): Value {
    return valueOf(this.#term(expression));
  }

  /** Of an expression that may read this member. */
  valueWith(member: (Member & Pick<Members, 'among'>) | undefined, expression: Expression): Value {
    this.#member = member;
    const value = this.value(expression);
    this.#member = undefined;
    return value;
  }

  /** `exact` are the operators that stay exact on variables, from here down. */
  #term(expression: Expression, exact?: readonly Operator[]): Term {
    const { builder } = this;
    const constant = exact === ID_OPERATORS ? constantValue(expression) : undefined;
    if (constant !== undefined && Number.isSafeInteger(constant)) return this.#wholes.literal(constant);
    switch (expression.kind) {
      case 'number':
        return expression.isCount
          ? this.#wholes.literal(expression.value)
          : builder.literal('real', expression.value);
      case 'fixed':
        return builder.literal('real', expression.value);
      case 'varied':
        return this.#varied(expression);
      case 'variable':
        return this.column(expression.index);
      case 'old':
        return builder.leaf('column', expression.index);
      case 'force':
        return builder.leaf('column', expression.column);
      case 'sensed':
        return this.#inner?.get(expression) ?? this.#sensed(expression);
      case 'member':
        return this.#ofMember(expression);
      case 'skin':
        return this.#given(this.#surroundings.skinVariable?.(expression.index));
      case 'aggregate':
        return this.#given(this.#surroundings.aggregate?.(expression));
      case 'living':
        return this.#living(expression.population);
      case 'id':
        return this.#wholes.ofWord(builder.leaf('id'), [0, (this.#surroundings.count || MAX_COUNT) - 1]);
      case 'step': {
        const step = builder.apply(
          'wholeAdd',
          builder.leaf('step'),
          builder.literal('whole', this.#stepsAhead),
        );
        return this.#wholes.ofWord(step, [this.#surroundings.isStep ? 1 : 0, MAX_COUNT]);
      }
      case 'draw':
        return this.#draw(builder.precision === 'f32' ? 'draw24' : 'draw53', expression);
      case 'die': {
        // Through whole numbers, where no rounding can move a draw to the next side.
        const bits = builder.apply(
          'mul',
          this.#draw('draw24', expression),
          builder.literal('real', 0x1000000),
        );
        const side = builder.apply('wholeMod', bits, builder.literal('whole', expression.sides));
        return builder.apply('wholeAdd', side, builder.literal('whole', 1));
      }
      case 'apply':
        return this.#apply(expression, exact?.includes(expression.operator) ? exact : undefined);
    }
  }

  finish(outputs: readonly Output[] = []): Kernel {
    return this.builder.finish(this.#columns, outputs);
  }

  #given(slot: number | undefined): Value {
    if (slot === undefined) throw new Error('an expression reads across the skin where nothing is sent');
    return this.builder.leaf('given', slot);
  }

  #varied(varied: Varied): Value {
    const [{ variation, firstSetting }, { source }] = [this.#surroundings, varied];
    if (!variation) return this.builder.literal('real', varied.value);
    if (firstSetting === undefined) return this.#given(variation.sent.slotOf(varied));
    return typeof source === 'number'
      ? this.column(firstSetting + source)
      : this.builder.convert(this.value(source), 'real');
  }

  /** A varied constant with its present values, if they decide how it is compiled. Otherwise it stays as it is. */
  #settled(expression: Expression, use: Use): Expression {
    return this.#surroundings.variation?.decisions.settle(expression, use) ?? expression;
  }

  #wordOf(high: Value, low: Value, base: number): Value {
    const { builder } = this;
    return builder.apply('wholeAdd', builder.apply('wholeMul', high, builder.literal('whole', base)), low);
  }

  #living(population: number): Term {
    const { living } = this.#surroundings;
    if (!living) return this.#term(countOfLiving(population));
    const [high, low] = (['high', 'low'] as const).map((part) => this.#given(living(population, part)));
    return this.#wholes.ofWord(this.#wordOf(high, low, COUNT_BASE), [0, MAX_COUNT]);
  }

  /** The exact value of an expression that picks a replica or a draw. It is valid where that is a whole number. */
  keyOf(written: Expression, picks: 'replica' | 'draw'): Long & { readonly isValid: Value } {
    const expression = this.#surroundings.variation?.decisions.fix(written) ?? written;
    const exact = picks === 'draw' ? KEY_OPERATORS : ID_OPERATORS;
    const term = this.#term(expression, this.builder.precision === 'f32' ? exact : undefined);
    return this.#wholes.keyOf(this.#asWhole(term, expression) ?? this.#wholes.ofReal(valueOf(term)));
  }

  #sensed({ reduction, neighbourhood, operand }: Sensed): Term {
    const [{ builder }, wholes] = [this, this.#wholes];
    const members = this.#members.get(neighbourhood) ?? this.#surroundings.members?.(neighbourhood, this);
    if (!members) throw new Error('an expression senses where there are no neighbours');
    this.#members.set(neighbourhood, members);
    if (reduction === 'count') return wholes.ofWord(countOf(builder, members), [0, members.mostMembers]);

    const inner = partsOf(operand).filter((part) => part.kind === 'sensed');
    this.#inner = new Map(inner.map((part) => [part, this.#sensed(part)]));
    const terms = members.each.map((member) => {
      this.#member = { ...member, among: members.among };
      return this.#term(operand);
    });
    [this.#member, this.#inner] = [undefined, undefined];
    const exact = terms.flatMap((term) => (isValue(term) ? [] : term));
    const isExact = terms.length > 0 && exact.length === terms.length;
    const fold = (how: Reduction, reals: readonly Value[]): Value => foldOver(builder, members, how, reals);
    if (reduction === 'only' && members.list) {
      // The largest of one value is that value.
      const isThere = builder.convert(members.list.count, 'truth');
      return isExact
        ? wholes.onlyIf(isThere, wholes.extreme('max', exact, fold))
        : builder.apply('select', isThere, fold('max', terms.map(valueOf)), builder.literal('real', NaN));
    }
    if (reduction === 'only') {
      const [{ isThere } = { isThere: builder.literal('truth', 0) }] = members.each;
      const none = builder.literal('real', NaN);
      return isExact
        ? wholes.onlyIf(isThere, exact[0])
        : builder.apply('select', isThere, valueOf(terms[0] ?? none), none);
    }
    if (reduction === 'sum' || !isExact) return fold(reduction, terms.map(valueOf));
    return wholes.extreme(reduction, exact, fold);
  }

  #ofMember({ part, index }: MemberValue): Term {
    const member = this.#member;
    if (!member) throw new Error('an expression reads a member outside an aggregate');
    return part === 'id'
      ? this.#wholes.ofWord(member.id, [0, Math.max(0, member.among - 1)])
      : member.read(part, index);
  }

  /** The key's lower word takes the replica's place, and its upper word picks another stream. */
  #draw(
    op: 'draw24' | 'draw53',
    { name, trial = { kind: 'id' } }: { name: DrawName; trial?: Expression },
  ): Value {
    const { builder } = this;
    const { low, high, isValid } = this.keyOf(trial, 'draw');
    const parts = this.#surroundings.variation?.keyOf(name).map((part) => this.#varied(part));
    const [first, second] = parts
      ? [0, 2].map((at) => this.#wordOf(parts[at], parts[at + 1], KEY_BASE))
      : drawKey(name).map((word) => builder.literal('whole', word));
    const draw = builder.apply(op, first, builder.apply('wholeAdd', second, high), low, builder.leaf('step'));
    return builder.apply('select', isValid, draw, builder.literal('real', NaN));
  }

  /** If it is known to be whole. A constant is taken as it was written, before f32 has rounded it. */
  #asWhole(term: Term, written?: Expression): Whole | undefined {
    if (!isValue(term)) return term;
    const isLiteral = written && this.builder.literalOf(term) !== undefined;
    const constant = isLiteral ? constantValue(written) : undefined;
    if (constant !== undefined)
      return Number.isInteger(constant) && Math.abs(constant) <= 2 ** 53
        ? this.#wholes.literal(constant)
        : undefined;
    return this.builder.typeOf(term) === 'truth' ? this.#wholes.ofWord(term, [0, 1]) : undefined;
  }

  #apply({ operator, operands }: Apply, exact?: readonly Operator[]): Term {
    const terms: Term[] = [];
    for (const operand of operands) terms.push(this.#term(operand, exact));
    const exponent = operator === 'pow' ? constantValue(this.#settled(operands[1], 'exponent')) : undefined;
    if (
      exponent !== undefined &&
      Number.isInteger(exponent) &&
      Math.abs(exponent) <= MOST_MULTIPLIED_EXPONENT
    )
      return this.#multipliedPower(terms[0], exponent);
    if (!exact && terms.every(isValue) && !terms.some((term) => this.#wholeTruths.has(term)))
      return combineOperands(operator, terms, (combined) => this.builder.apply(operator, ...combined));
    const wholes = terms.map((term, position) => {
      if (isCondition(operator, position)) return valueOf(term);
      const settled = this.#settled(
        operands[position],
        isComparison(operator) ? 'comparedWithWhole' : 'besideWhole',
      );
      const whole = this.#asWhole(settled === operands[position] ? term : this.#term(settled), settled);
      if (!exact || operator === 'floor') return whole ?? term;
      return isValue(term) ? (whole ?? this.#wholes.ofReal(term)) : this.#wholes.lookAgain(term);
    });
    const result = combineOperands(operator, wholes, (combined) => this.#combine(operator, combined));
    if (isValue(result) && this.builder.typeOf(result) === 'truth') this.#wholeTruths.add(result);
    return result;
  }

  #combine(operator: Operator, terms: readonly Term[]): Term {
    const [wholes, [a, b = a, c]] = [this.#wholes, terms];
    const plain = (): Value => this.builder.apply(operator, ...terms.map(valueOf));
    if (operator === 'select') return isValue(b) || isValue(c) ? plain() : wholes.select(valueOf(a), b, c);
    if (!isComparison(operator))
      return (isValue(a) || isValue(b) ? undefined : wholes.apply(operator, a, b)) ?? plain();
    const [left, right] = [a, b].map((term) => (isValue(term) ? wholes.ofReal(term) : term));
    return wholes.compare(operator, left, right);
  }

  /** Square and multiply. */
  #multipliedPower(base: Term, exponent: number): Term {
    const one = this.builder.literal('real', 1);
    let power: Term | undefined;
    let square = base;
    for (let rest = Math.abs(exponent); rest > 0; rest = Math.floor(rest / 2)) {
      if (rest % 2 === 1) power = power === undefined ? square : this.#combine('mul', [power, square]);
      square = this.#combine('mul', [square, square]);
    }
    return exponent < 0 ? this.builder.apply('div', one, valueOf(power ?? one)) : (power ?? one);
  }
}
