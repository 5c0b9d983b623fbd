// Translates WGSL's statements. Calls are inlined, so that a shader's private variables stay in registers.
import type * as Wgsl from 'wgsl_reflect';
import { constant, refuse, shaped, shapeOf, type Code, type Scalar, type Shape, type Value } from './code.js';
import { Expressions, Scope } from './expressions.js';
import { load, store } from './memory.js';
import { operate } from './operators.js';
import { shapeOfType, wgsl, type Shader } from './syntax.js';

/** The labels that `return`, `break` and `continue` go to. */
interface Exits {
  readonly result: Value;
  readonly end: string;
  readonly broken?: string;
  readonly continued?: string;
}

/** Gives the name of the PTX function to call, if this one is not to be inlined. */
export type Outline = (own: Wgsl.Function) => string | undefined;

export const newVariable = (code: Code, shape: Shape): Value =>
  code.copy(shaped([constant(shape.type, 0)], shape));

export class Statements {
  readonly expressions: Expressions;

  constructor(
    private readonly code: Code,
    { functions }: Shader,
    private readonly globals: Scope,
    outline: Outline,
  ) {
    this.expressions = new Expressions(code, (name, given) => {
      const own = functions.get(name);
      if (!own) return undefined;
      const operands = own.args.map(({ type }, rank) => shaped(given[rank], shapeOfType(type)));
      const called = outline(own);
      if (!called) return this.inline(own, operands);
      const result = newVariable(code, shapeOfType(own.returnType));
      const list = code.copy(operands.flat()).map(({ text }) => text);
      code.emit('call', `(${result[0].text})`, called, `(${list.join(', ')})`);
      return result;
    });
  }

  inline({ args, body, returnType }: Wgsl.Function, operands: readonly Value[]): Value {
    const [{ code }, scope] = [this, new Scope(this.globals)];
    args.forEach(({ name }, rank) => scope.names.set(name, { value: operands[rank] }));
    const [first] = body;
    if (first instanceof wgsl.Return && returnType)
      return shaped(this.expressions.value(first.value, scope), shapeOfType(returnType));
    const exits = {
      result: returnType ? newVariable(code, shapeOfType(returnType)) : [],
      end: code.newLabel(),
    };
    this.#block(body, scope, exits);
    code.place(exits.end);
    return exits.result;
  }

  #block(body: readonly Wgsl.Statement[], outer: Scope, exits: Exits): void {
    const scope = new Scope(outer);
    for (const statement of body) this.#statement(statement, scope, exits);
  }

  #statement(node: Wgsl.Statement, scope: Scope, exits: Exits): void {
    const { code, expressions } = this;
    if (node instanceof wgsl.Let || node instanceof wgsl.Var) return this.#declare(node, scope);
    if (node instanceof wgsl.Assign)
      return this.#assign(
        node.variable,
        node.operator.slice(0, -1),
        expressions.value(node.value, scope),
        scope,
      );
    if (node instanceof wgsl.Increment)
      return this.#assign(node.variable, node.operator[0], [constant('u32', 1)], scope);
    if (node instanceof wgsl.Call) return void expressions.call(node, scope);
    if (node instanceof wgsl.If) return this.#branch(node, scope, exits);
    if (node instanceof wgsl.For) return this.#loop(node, new Scope(scope), exits);
    if (node instanceof wgsl.Switch) return this.#switch(node, scope, exits);
    if (node instanceof wgsl.Break && exits.broken) return code.jump(exits.broken);
    if (node instanceof wgsl.Continue && exits.continued) return code.jump(exits.continued);
    if (!(node instanceof wgsl.Return)) return refuse(`the statement "${node.astNodeType}"`);
    if (exits.result.length > 0) code.assign(exits.result, expressions.value(node.value, scope));
    code.jump(exits.end);
  }

  #declare(node: Wgsl.Let | Wgsl.Var, scope: Scope): void {
    const given = node.value
      ? this.expressions.value(node.value, scope)
      : newVariable(this.code, shapeOfType(node.type));
    const value = given[0].isLiteral
      ? shaped(given, node.type ? shapeOfType(node.type) : shapeOf(given))
      : given;
    scope.names.set(node.name, node instanceof wgsl.Var ? { variable: this.code.copy(value) } : { value });
  }

  /** `operator` is that of `+=` and the like, or empty. */
  #assign(target: Wgsl.Expression, operator: string, value: Value, scope: Scope): void {
    const [{ code }, place] = [this, this.expressions.placeOf(target, scope)];
    if ('variable' in place)
      return code.assign(place.variable, operator ? operate(code, operator, place.variable, value) : value);
    if (place.rest) refuse('a store to one component');
    store(code, place.cell, operator ? operate(code, operator, load(code, place.cell), value) : value);
  }

  #branch(node: Wgsl.If, scope: Scope, exits: Exits): void {
    const [{ code }, end] = [this, this.code.newLabel()];
    let rest = node.else ?? [];
    for (const { condition, body } of [node, ...(node.elseif ?? [])]) {
      const [[holds], next] = [this.expressions.value(condition, scope), code.newLabel()];
      if (holds.constant === 0) continue;
      if (holds.constant === 1) {
        rest = body;
        break;
      }
      code.jumpIf(holds, false, next);
      this.#block(body, scope, exits);
      code.jump(end);
      code.place(next);
    }
    this.#block(rest, scope, exits);
    code.place(end);
  }

  #loop({ init, condition, increment, body }: Wgsl.For, scope: Scope, exits: Exits): void {
    const { code } = this;
    const [again, continued, broken] = [code.newLabel(), code.newLabel(), code.newLabel()];
    if (init) this.#statement(init, scope, exits);
    const test = (wanted: boolean, label: string): void =>
      code.jumpIf(
        condition ? this.expressions.value(condition, scope)[0] : constant('pred', 1),
        wanted,
        label,
      );
    // With the test at its end, a turn has one branch.
    test(false, broken);
    code.place(again);
    this.#block(body, scope, { ...exits, broken, continued });
    code.place(continued);
    if (increment) this.#statement(increment, scope, exits);
    test(true, again);
    code.place(broken);
  }

  #switch({ condition, cases }: Wgsl.Switch, scope: Scope, exits: Exits): void {
    const [{ code, expressions }, broken] = [this, this.code.newLabel()];
    const [chooser, labels] = [expressions.value(condition, scope), cases.map(() => code.newLabel())];
    const otherwise = labels[cases.findIndex((each) => each instanceof wgsl.Default)];
    const keys = cases.flatMap((each, rank) =>
      (each instanceof wgsl.Case ? each.selectors : []).map((selector) => ({
        key: expressions.value(selector, scope)[0].constant ?? refuse('a case that is not constant'),
        label: labels[rank],
      })),
    );
    const compared = (operator: string, key: number): Scalar =>
      operate(code, operator, chooser, [constant('u32', key)])[0];
    const search = (some: typeof keys): void => {
      if (some.length === 1) code.jumpIf(compared('==', some[0].key), true, some[0].label);
      if (some.length <= 1) return code.jump(otherwise);
      const [middle, upper] = [some.length >> 1, code.newLabel()];
      code.jumpIf(compared('>=', some[middle].key), true, upper);
      search(some.slice(0, middle));
      code.place(upper);
      search(some.slice(middle));
    };
    search(keys.sort((a, b) => a.key - b.key));
    cases.forEach(({ body }, rank) => {
      // The parser drops all but the first two.
      if (body.length > 1) refuse('a case of several statements');
      code.place(labels[rank]);
      this.#block(body, scope, { ...exits, broken });
      code.jump(broken);
    });
    code.place(broken);
  }
}
