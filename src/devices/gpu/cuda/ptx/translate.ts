// Translates an entry point of a shader into a PTX module. docs/architecture.md gives the subset of WGSL.
import type * as Wgsl from 'wgsl_reflect';
import { Code, constant, refuse, type Value } from './code.js';
import { Scope } from './expressions.js';
import { bytesOf, clear, type Memory } from './memory.js';
import { operate } from './operators.js';
import { newVariable, Statements, type Outline } from './statements.js';
import { shapeOfType, wgsl, type Shader } from './syntax.js';

/** Every driver from release 450 on compiles this, for every card from Pascal on. */
const HEADER = '.version 7.0\n.target sm_60\n.address_size 64';

/** The name of the kernel in every module. */
export const KERNEL_NAME = 'kernel';

/** A function of more statements that gives a scalar is called, and sees none of the shader's variables. */
const MOST_INLINED_STATEMENTS = 48;

/** The kernel has one parameter: the address of each buffer, and then the words of `launch`. */
export interface PtxKernel {
  readonly ptx: string;
  readonly threads: number;
  readonly buffers: readonly string[];
  readonly launchWords: number;
}

const attributeOf = (node: Wgsl.Function | Wgsl.Argument, name: string): string =>
  String(
    node.attributes?.find((each) => each.name === name)?.value ?? refuse(`${node.name} without @${name}`),
  );

function builtinOf(code: Code, name: string): Value {
  const special = (register: string): Value =>
    [...'xyz'].map((axis) => code.compute('u32', 'mov.u32', `%${register}.${axis}`));
  if (name === 'workgroup_id') return special('ctaid');
  if (name === 'num_workgroups') return special('nctaid');
  if (name === 'local_invocation_index') return special('tid').slice(0, 1);
  if (name !== 'global_invocation_id') refuse(`@builtin(${name})`);
  return operate(code, '+', operate(code, '*', special('ctaid'), special('ntid')), special('tid'));
}

function statementsIn(
  code: Code,
  shader: Shader,
  outline: Outline,
): { statements: Statements; globals: Scope } {
  const globals = new Scope();
  const statements = new Statements(code, shader, globals, outline);
  for (const { name, value } of shader.constants)
    globals.names.set(name, { value: statements.expressions.value(value, globals) });
  return { statements, globals };
}

/** `texts` gets each function after those that it calls. */
function outliner(shader: Shader, texts: Map<string, string>): Outline {
  const outline: Outline = (own) => {
    const { body, returnType, args } = own;
    if (body.length <= MOST_INLINED_STATEMENTS || !returnType || shapeOfType(returnType).length > 1)
      return undefined;
    const name = `fn_${own.name}`;
    if (texts.has(name)) return name;
    const code = new Code();
    const operands = args.map(({ type }, rank) => ({ type: shapeOfType(type).type, text: `%in${rank}` }));
    const [result] = statementsIn(code, shader, outline).statements.inline(
      own,
      operands.map((each) => [each]),
    );
    code.emit(`mov.${result.type}`, '%out', result);
    const list = operands.map(({ type, text }) => `.reg .${type} ${text}`).join(', ');
    texts.set(name, `.func (.reg .${result.type} %out) ${name}(${list})\n${code.text}`);
    return name;
  };
  return outline;
}

export function translate(shader: Shader, entryPoint: string): PtxKernel {
  const entry = shader.functions.get(entryPoint) ?? refuse(`the entry point "${entryPoint}"`);
  const [code, functions] = [new Code(), new Map<string, string>()];
  const { statements, globals } = statementsIn(code, shader, outliner(shader, functions));
  const size = attributeOf(entry, 'workgroup_size');
  const named = /^\d/.test(size) ? { value: [constant('u32', Number(size))] } : globals.find(size);
  const threads = ('value' in named && named.value[0].constant) || refuse(`@workgroup_size(${size})`);

  const buffers = shader.variables.filter(({ storage }) => storage === 'storage').map(({ name }) => name);
  const shared = new Map<Wgsl.Var, Memory>();
  let launchWords = 0;
  for (const variable of shader.variables) {
    const { name, storage, access, type } = variable;
    if (storage === 'private') globals.names.set(name, { variable: newVariable(code, shapeOfType(type)) });
    else if (storage === 'uniform' && type instanceof wgsl.Struct) {
      launchWords = type.members.length;
      const offsetOf = (member: string): number => 8 * buffers.length + 4 * type.getMemberIndex(member);
      globals.names.set(name, {
        member: (member) => [code.compute('u32', 'ld.param.u32', `[arguments+${offsetOf(member)}]`)],
      });
    } else if (storage === 'storage') {
      const space = access === 'read_write' ? 'global' : 'global.nc';
      const memory: Memory = { space, element: shapeOfType(type), base: code.register('u64') };
      code.emit('ld.param.u64', memory.base, `[arguments+${8 * buffers.indexOf(name)}]`);
      globals.names.set(name, { memory: () => memory });
    } else if (storage === 'workgroup') {
      const memory: Memory = { space: 'shared', element: shapeOfType(type), base: code.register('u32') };
      globals.names.set(name, { memory: () => (shared.set(variable, memory), memory) });
    } else refuse(`var<${storage}> ${name}`);
  }
  statements.inline(
    entry,
    entry.args.map((each) => builtinOf(code, attributeOf(each, 'builtin'))),
  );

  const declarations = declareShared(code, shared, threads);
  const bytes = 8 * Math.max(1, buffers.length + Math.ceil(launchWords / 2));
  const head = `.visible .entry ${KERNEL_NAME}(.param .align 8 .b8 arguments[${bytes}]) .maxntid ${threads}, 1, 1`;
  const ptx = [HEADER, ...declarations, ...functions.values(), head, code.text, ''].join('\n');
  return { ptx, threads, buffers, launchWords };
}

/** Only atomics begin as 0. Our shaders write all other workgroup memory before they read it. */
function declareShared(code: Code, shared: ReadonlyMap<Wgsl.Var, Memory>, threads: number): string[] {
  const declarations: string[] = [];
  code.prepend(() => {
    let hasCleared = false;
    for (const [{ name, type }, memory] of shared) {
      const [count, element] = type instanceof wgsl.ArrayType ? [type.count, type.format] : [1, type];
      declarations.push(`.shared .align 16 .b8 shared_${name}[${count * bytesOf(memory.element)}];`);
      code.emit('mov.u32', memory.base, `shared_${name}`);
      if (element?.name !== 'atomic') continue;
      clear(code, memory, count, threads);
      hasCleared = true;
    }
    if (hasCleared) code.emit('bar.sync', '0');
  });
  return declarations;
}
