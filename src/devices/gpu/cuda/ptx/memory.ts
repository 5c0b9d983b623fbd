// A shader's buffers and workgroup variables: their addresses, loads, stores and atomics.
import { constant, refuse, shaped, typed, type Code, type Scalar, type Shape, type Value } from './code.js';
import { operate, vectorOf } from './operators.js';

export interface Memory {
  /** `global.nc` is a buffer that the kernel only reads. */
  readonly space: 'global' | 'global.nc' | 'shared';
  readonly element: Shape;
  /** The register that holds its address. */
  readonly base: string;
}

/** One element. */
export interface Cell extends Memory {
  readonly address: string;
}

export const bytesOf = ({ type, length }: Shape): number => (type === 'f64' ? 8 : 4) * length;

/** An offset in an address has 31 bits. */
const MOST_OFFSET = 2 ** 26;

/** Nothing checks the bounds, and an index must not wrap around 2^32. */
export function cellOf(code: Code, memory: Memory, index: Scalar): Cell {
  const [bytes, isShared] = [bytesOf(memory.element), memory.space === 'shared'];
  const [start, offset] = index.sum && index.sum[1] < MOST_OFFSET ? index.sum : [typed(index, 'u32'), 0];
  const register = code.register(isShared ? 'u32' : 'u64');
  code.emit(isShared ? 'mad.lo.u32' : 'mad.wide.u32', register, start, String(bytes), memory.base);
  return { ...memory, address: `[${register}+${offset * bytes}]` };
}

const formatOf = ({ type, length }: Shape): string => (length > 1 ? `v${length}.${type}` : type);

export function load(code: Code, { space, element, address }: Cell, manner = ''): Value {
  const { type, length } = element;
  const value = Array.from({ length }, () => ({ type, text: code.register(type) }));
  code.emit(`ld${manner}.${space}.${formatOf(element)}`, vectorOf(value), address);
  return value;
}

export function store(code: Code, { space, element, address }: Cell, value: Value, manner = ''): void {
  code.emit(
    `st${manner}.${space}.${formatOf(element)}`,
    address,
    vectorOf(code.copy(shaped(value, element))),
  );
}

const UPDATES: Readonly<Partial<Record<string, string>>> = {
  atomicAdd: 'add.u32',
  atomicMax: 'max.u32',
  atomicOr: 'or.b32',
  atomicCompareExchangeWeak: 'cas.b32',
};

/** An exchange gives the old value, and then whether it took place. */
export function atomic(code: Code, name: string, cell: Cell, operands: readonly Value[]): Value {
  if (name === 'atomicLoad') return load(code, cell, '.volatile');
  if (name === 'atomicStore') return (store(code, cell, operands[0], '.volatile'), []);
  const words = operands.map(([word]) => typed(word, 'u32'));
  const instruction = `atom.${cell.space}.${UPDATES[name] ?? refuse(name)}`;
  const old = [code.compute('u32', instruction, cell.address, ...words)];
  return operands.length === 2 ? [...old, ...operate(code, '==', old, operands[0])] : old;
}

/** The threads of a workgroup share the work. A barrier must follow. */
export function clear(code: Code, memory: Memory, count: number, threads: number): void {
  const [again, end] = [code.newLabel(), code.newLabel()];
  const index = [code.compute('u32', 'mov.u32', '%tid.x')];
  code.place(again);
  code.jumpIf(operate(code, '<', index, [constant('u32', count)])[0], false, end);
  store(code, cellOf(code, memory, index[0]), [constant('u32', 0)]);
  code.assign(index, operate(code, '+', index, [constant('u32', threads)]));
  code.jump(again);
  code.place(end);
}
