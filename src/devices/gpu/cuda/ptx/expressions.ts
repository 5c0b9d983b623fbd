// Translates WGSL's expressions.
import type * as Wgsl from 'wgsl_reflect';
import { constant, refuse, shaped, type Code, type Value } from './code.js';
import { atomic, cellOf, load, type Cell, type Memory } from './memory.js';
import { bitcast, convert, operate, select } from './operators.js';
import { literalOf, shapeOfType, wgsl } from './syntax.js';

/** What a name stands for. `memory` is a function, so that a kernel holds only the memory that it uses. */
export type Binding =
  | { readonly value: Value }
  | { readonly variable: Value }
  | { readonly memory: () => Memory }
  | { readonly member: (name: string) => Value };

export class Scope {
  readonly names = new Map<string, Binding>();

  constructor(private readonly outer?: Scope) {}

  find(name: string): Binding {
    return this.names.get(name) ?? this.outer?.find(name) ?? refuse(`the name "${name}"`);
  }
}

/** Gives nothing unless the shader has such a function. */
export type CallOwn = (name: string, operands: readonly Value[]) => Value | undefined;

/** The last two are the members of an exchange's result. */
const COMPONENTS: Readonly<Partial<Record<string, number>>> = {
  x: 0,
  y: 1,
  z: 2,
  w: 3,
  old_value: 0,
  exchanged: 1,
};

function componentOf(value: Value, postfix: Wgsl.Expression | null | undefined): Value {
  if (!postfix) return value;
  const name = postfix instanceof wgsl.StringExpr ? postfix.value : 'an index';
  return componentOf([value.at(COMPONENTS[name] ?? Infinity) ?? refuse(`.${name}`)], postfix.postfix);
}

export class Expressions {
  constructor(
    private readonly code: Code,
    private readonly callOwn: CallOwn,
  ) {}

  /** What can be assigned to. `rest` is what follows the index of a cell. */
  placeOf(
    node: Wgsl.Expression,
    scope: Scope,
  ): { variable: Value } | { cell: Cell; rest: Wgsl.Expression | null } {
    const binding = node instanceof wgsl.VariableExpr ? scope.find(node.name) : undefined;
    const { postfix } = node;
    if (binding && 'variable' in binding) return { variable: componentOf(binding.variable, postfix) };
    if (!binding || !('memory' in binding)) return refuse('an assignment to what is no variable');
    const isIndexed = postfix instanceof wgsl.ArrayIndex;
    const [index] = isIndexed ? this.value(postfix.index, scope) : [constant('u32', 0)];
    return { cell: cellOf(this.code, binding.memory(), index), rest: isIndexed ? postfix.postfix : postfix };
  }

  value(node: Wgsl.Expression, scope: Scope): Value {
    if (!(node instanceof wgsl.VariableExpr)) return componentOf(this.#whole(node, scope), node.postfix);
    const [binding, { postfix }] = [scope.find(node.name), node];
    if ('value' in binding) return componentOf(binding.value, postfix);
    if ('member' in binding)
      return postfix instanceof wgsl.StringExpr ? binding.member(postfix.value) : refuse('a whole struct');
    const place = this.placeOf(node, scope);
    // A copy, since the variable may change while this value is still in use.
    return 'variable' in place
      ? this.code.copy(place.variable)
      : componentOf(load(this.code, place.cell), place.rest);
  }

  /** Without the component that is picked from it. */
  #whole(node: Wgsl.Expression, scope: Scope): Value {
    const { code } = this;
    if (node instanceof wgsl.LiteralExpr) return [literalOf(node)];
    if (node instanceof wgsl.ConstExpr) return this.value(node.initializer, scope);
    if (node instanceof wgsl.CallExpr) return this.call(node, scope);
    if (node instanceof wgsl.BitcastExpr)
      return bitcast(code, this.value(node.value, scope), shapeOfType(node.type));
    if (node instanceof wgsl.CreateExpr || node instanceof wgsl.TypecastExpr) {
      const shape = shapeOfType(node.type);
      const parts = (node.args ?? []).flatMap((each) => this.value(each, scope));
      const converted = parts.map((each) => convert(code, each, shape.type));
      return shaped(parts.length > 0 ? converted : [constant(shape.type, 0)], shape);
    }
    if (node instanceof wgsl.UnaryOperator)
      return operate(code, node.operator === '-' ? 'negate' : node.operator, this.value(node.right, scope));
    if (!(node instanceof wgsl.BinaryOperator)) return refuse(node.astNodeType);
    const left = this.value(node.left, scope);
    if (node.operator === '&&' || node.operator === '||')
      return this.#shortCircuit(left, node.operator === '||', node.right, scope);
    return operate(code, node.operator, left, this.value(node.right, scope));
  }

  #shortCircuit(left: Value, decides: boolean, right: Wgsl.Expression, scope: Scope): Value {
    const [{ code }, [{ constant: known }]] = [this, left];
    if (known !== undefined) return Boolean(known) === decides ? left : this.value(right, scope);
    const [result, end] = [code.copy(left), code.newLabel()];
    code.jumpIf(left[0], decides, end);
    code.assign(result, this.value(right, scope));
    code.place(end);
    return result;
  }

  call({ name, args }: Wgsl.Call | Wgsl.CallExpr, scope: Scope): Value {
    const [{ code }, nodes] = [this, args ?? []];
    const valuesOf = (some: readonly Wgsl.Expression[]): Value[] =>
      some.map((each) => this.value(each, scope));
    if (name.startsWith('atomic')) {
      const [pointer, ...others] = nodes;
      const place = pointer instanceof wgsl.UnaryOperator ? this.placeOf(pointer.right, scope) : undefined;
      return place && 'cell' in place
        ? atomic(code, name, place.cell, valuesOf(others))
        : refuse('a pointer');
    }
    const operands = valuesOf(nodes);
    const own = this.callOwn(name, operands);
    if (own) return own;
    if (name === 'workgroupBarrier' || name === 'storageBarrier') return (code.emit('bar.sync', '0'), []);
    // All threads of the warp must come here together.
    if (name === 'subgroupAny')
      return [code.compute('pred', 'vote.sync.any.pred', code.copy(operands[0])[0], '4294967295')];
    // The parser takes this conversion for a call.
    if (name === 'f64') return [convert(code, operands.at(0)?.[0] ?? constant('f64', 0), 'f64')];
    if (name === 'select') return select(code, operands[0], operands[1], operands[2]);
    if (name === 'all')
      return operands[0].map((each): Value => [each]).reduce((a, b) => operate(code, '&', a, b));
    return operands.length > 0 ? operate(code, name, ...operands) : refuse(`the function "${name}"`);
  }
}
