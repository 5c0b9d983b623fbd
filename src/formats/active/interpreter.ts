// Runs a P-Lingua program's statements. One that fails is reported once, and passed over from then on.
import { ACTIVE_LIMITS } from '../../active/model/system.js';
import { InputError, InputErrors } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { Alphabet } from './alphabet.js';
import { tooLarge, type Value } from './arithmetic.js';
import { FinalError, pastLimit, type Budget } from './budget.js';
import { Configuration } from './configuration.js';
import { Evaluator } from './evaluator.js';
import { calledBy, twoParameters } from './modules.js';
import { RuleList } from './rule-list.js';
import { SetGlobals } from './settings.js';
import type { Assignment, Call, Loop, Module, Program, Ranged, Statement } from './syntax.js';
import { UNKNOWN, Variables } from './variables.js';

const OPERATIONS_PER_PARAMETER = 5;

/** Rules and @ms only declare things, so no other statement depends on them. */
const isDeclaration = (statement: Statement): boolean =>
  statement.kind === 'rule' ||
  statement.kind === 'filling' ||
  (statement.kind === 'ranged' && isDeclaration(statement.body)) ||
  (statement.kind === 'block' && statement.statements.every(isDeclaration));

export class Interpreter {
  readonly variables: Variables;
  readonly alphabet: Alphabet;
  readonly rules: RuleList;
  readonly configuration: Configuration;
  readonly settings: SetGlobals;
  /** A statement failed on which others may depend, so loops and calls may no longer end. */
  isDerailed = false;
  readonly failed = new Set<Statement>();
  readonly #evaluator: Evaluator;
  #module?: Module;

  constructor(
    private readonly modules: Program['modules'],
    private readonly budget: Budget,
    private readonly problems: Problems,
  ) {
    this.variables = new Variables(budget);
    this.#evaluator = new Evaluator(this.variables, budget, (call) => this.#call(call));
    this.alphabet = new Alphabet(this.#evaluator, budget);
    this.rules = new RuleList(this.alphabet, budget);
    this.configuration = new Configuration(this.alphabet, budget, problems);
    this.settings = new SetGlobals(this.#evaluator, problems);
  }

  /** Returns true if the statement returned from its module. */
  run(statement: Statement): boolean {
    const { budget, failed } = this;
    const { frame } = this.variables;
    const [depth, bindings] = [budget.depth, frame.bindings.length];
    budget.turn(statement);
    try {
      budget.descend(statement);
      if (failed.size === 0 || !failed.has(statement)) return this.#perform(statement);
    } catch (error) {
      this.#fail(statement, error);
      frame.bindings.length = bindings;
    } finally {
      budget.depth = depth;
    }
    if (statement.kind === 'return') frame.result = UNKNOWN;
    return statement.kind === 'return';
  }

  #fail(statement: Statement, error: unknown): void {
    if (!(error instanceof InputError) || error instanceof FinalError || error instanceof InputErrors)
      throw error;
    const leavesGap = !isDeclaration(statement);
    this.failed.add(statement);
    this.isDerailed ||= leavesGap;
    error.message += this.variables.describe();
    this.problems.add(error, { leavesGap });
  }

  #perform(statement: Statement): boolean {
    switch (statement.kind) {
      case 'block':
        for (const each of statement.statements) if (this.run(each)) return true;
        return false;
      case 'ranged':
        return this.#turn(statement, 0, 1);
      case 'loop':
        return this.#loop(statement);
      case 'if':
        for (const { condition, body } of statement.branches)
          if (!condition || this.#evaluator.number(condition) !== 0) return this.run(body);
        return false;
      case 'return':
        this.variables.frame.result = statement.value && this.#evaluator.value(statement.value);
        return true;
      case 'assignment':
        this.#assign(statement);
        return false;
      case 'call':
        this.#call(statement);
        return false;
      case 'rule':
        this.rules.add(statement);
        return false;
      case 'structure':
        this.configuration.build(statement);
        return false;
      case 'filling':
        this.configuration.fill(statement);
        return false;
    }
  }

  #assign(assignment: Assignment): void {
    const { variables, settings } = this;
    const module = this.#module;
    const key = this.#evaluator.key(assignment.target);
    let value: Value = UNKNOWN;
    try {
      value = this.#evaluator.value((module ? undefined : settings.valueOf(key)) ?? assignment.value);
    } finally {
      variables.assign(key, value, assignment);
    }
    if (module && variables.isGlobal(key)) settings.noteAssignment(key, assignment);
    else if (module) settings.noteLocal(key, module);
  }

  #loop({ start, condition, body, step, testsFirst }: Loop): boolean {
    if (start) this.run(start);
    if (!testsFirst && this.run(body)) return true;
    while (this.#evaluator.number(condition) !== 0) {
      if (this.run(body)) return true;
      if (step) this.run(step);
      if (this.isDerailed) break;
    }
    return false;
  }

  /** `repeats` is how often the outer ranges are sure to run this one. It lets a huge range be refused at once. */
  #turn(statement: Ranged, rank: number, repeats: number): boolean {
    const { budget } = this;
    const evaluator = this.#evaluator;
    const { ranges, exclusions, body } = statement;
    if (rank === ranges.length) {
      for (const [a, b] of exclusions) if (evaluator.number(a) === evaluator.number(b)) return false;
      return this.run(body);
    }
    const range = ranges[rank];
    const [low, high] = [evaluator.number(range.low), evaluator.number(range.high)];
    const first = range.includesLow ? Math.ceil(low) : Math.floor(low) + 1;
    const last = range.includesHigh ? Math.floor(high) : Math.ceil(high) - 1;
    if (first > last) return false;
    const turns = (last - first + 1) * (range.isFixed ? repeats : 1);
    // Each turn of the innermost range runs a statement too, unless it is excluded.
    budget.foresee(rank === ranges.length - 1 && exclusions.length === 0 ? 2 * turns : turns, range);
    if (!Number.isSafeInteger(first) || !Number.isSafeInteger(last))
      throw tooLarge('a bound of this range', range);
    const { bindings } = this.variables.frame;
    const binding = { name: range.variable, value: first };
    bindings.push(binding);
    budget.descend(range);
    let returns = false;
    for (let value = first; value <= last && !returns && !this.failed.has(body); value++) {
      budget.turn(range);
      binding.value = value;
      returns = this.#turn(statement, rank + 1, value === first ? turns : 1);
    }
    budget.depth--;
    bindings.pop();
    return returns;
  }

  #call(call: Call): Value | undefined {
    const { variables } = this;
    const module = calledBy(call, this.modules);
    if (variables.callDepth > ACTIVE_LIMITS.callDepth)
      throw pastLimit(
        ACTIVE_LIMITS.callDepth,
        'calls inside calls',
        call,
        'Does a module call itself without end?',
      );
    return this.enter(
      module,
      call.operands.map((operand) => this.#evaluator.value(operand)),
    );
  }

  enter(module: Module, values: readonly Value[]): Value | undefined {
    const { variables } = this;
    const caller = this.#module;
    this.#module = module;
    variables.enter();
    try {
      module.parameters.forEach((parameter, rank) => {
        this.budget.operations += OPERATIONS_PER_PARAMETER;
        // A parameter's indices may use the globals and the parameters before it.
        const key = this.#evaluator.key(parameter);
        if (variables.frame.locals.has(key)) throw twoParameters(key, parameter);
        variables.declare(key, values[rank], module);
        this.settings.noteLocal(key, module);
      });
      this.run(module.body);
      // The statement that failed may have been the one to return.
      return variables.frame.result ?? (this.isDerailed ? UNKNOWN : undefined);
    } finally {
      variables.leave();
      this.#module = caller;
    }
  }
}
