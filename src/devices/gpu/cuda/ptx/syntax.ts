// WGSL's syntax tree, from the parser of wgsl_reflect.
import { createRequire } from 'node:module';
import type * as Wgsl from 'wgsl_reflect';
import { constant, refuse, type Scalar, type ScalarType, type Shape } from './code.js';

export const wgsl = createRequire(import.meta.url)('#programs/wgsl_reflect') as typeof Wgsl;

export interface Shader {
  readonly functions: ReadonlyMap<string, Wgsl.Function>;
  readonly constants: readonly Wgsl.Const[];
  readonly variables: readonly Wgsl.Var[];
}

/** Aliases must be declared before they are used. */
export function parseShader(source: string): Shader {
  // The parser reads these as 0.
  if (/\b0x[\da-f.]+p/i.test(source)) refuse('a hexadecimal float');
  const all = new wgsl.WgslParser().parse(source);
  const functions = all.filter((each) => each instanceof wgsl.Function);
  return {
    functions: new Map(functions.map((each) => [each.name, each])),
    constants: all.filter((each) => each instanceof wgsl.Const),
    variables: all.filter((each) => each instanceof wgsl.Var),
  };
}

const SCALARS: Readonly<Partial<Record<string, ScalarType>>> = {
  bool: 'pred',
  u32: 'u32',
  f32: 'f32',
  f64: 'f64',
};

/** That of an array or an atomic is its element's. */
export function shapeOfType(type: Wgsl.Type | null): Shape {
  const name = type?.name ?? 'void';
  const format = type instanceof wgsl.TemplateType || type instanceof wgsl.ArrayType ? type.format : null;
  const [, length, suffix] = /^vec([234])(u?)$/.exec(name) ?? [];
  if (length) return { type: suffix ? 'u32' : shapeOfType(format).type, length: Number(length) };
  if (name === 'array' || name === 'atomic') return shapeOfType(format);
  return { type: SCALARS[name] ?? refuse(`the type ${name}`), length: 1 };
}

export function literalOf({ type, scalarValue: value, isScalar }: Wgsl.LiteralExpr): Scalar {
  if (!isScalar) refuse(`a constant ${type.name}`);
  if (type.name !== 'x32' && type.name !== 'f32') return constant(shapeOfType(type).type, value);
  // The parser rounds every float to f32, so any other must be written as a bitcast.
  if (!Number.isInteger(value) || Math.abs(value) >= 2 ** 24) refuse(`the literal ${value}`);
  return { ...constant(type.name === 'f32' ? 'f32' : 'u32', value), constant: value, isLiteral: true };
}
