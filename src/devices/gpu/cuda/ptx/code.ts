// The instructions of one PTX function, and the values that they work on.

export type ScalarType = 'pred' | 'u32' | 'f32' | 'f64';

/** A register or an immediate. Only the registers of a variable are written twice. */
export interface Scalar {
  readonly type: ScalarType;
  readonly text: string;
  /** Of a whole number or a truth that is known, and of a literal. */
  readonly constant?: number;
  /** A literal without a suffix takes the type of what it meets. */
  readonly isLiteral?: boolean;
  /** Of a sum with a constant, which an address can hold as its offset. */
  readonly sum?: readonly [Scalar, number];
}

/** A scalar, or the components of a vector. */
export type Value = readonly Scalar[];

export interface Shape {
  readonly type: ScalarType;
  readonly length: number;
}

export function refuse(what: string): never {
  throw new Error(`the CUDA device does not take ${what} in a shader`);
}

const hex = (word: number): string => word.toString(16).padStart(8, '0');

/** A float, from its words, the lowest first. */
export const floatOf = (words: readonly number[]): Scalar => ({
  type: words.length === 1 ? 'f32' : 'f64',
  text: `${words.length === 1 ? '0f' : '0d'}${words.map(hex).reverse().join('')}`,
});

export function constant(type: ScalarType, value: number): Scalar {
  if (type === 'u32' || type === 'pred') return { type, text: String(value >>> 0), constant: value >>> 0 };
  return floatOf([...new Uint32Array((type === 'f32' ? Float32Array : Float64Array).of(value).buffer)]);
}

export function typed(scalar: Scalar, type: ScalarType): Scalar {
  if (scalar.isLiteral && scalar.constant !== undefined) return constant(type, scalar.constant);
  return scalar.type === type ? scalar : refuse(`a ${scalar.type} in the place of a ${type}`);
}

/** A scalar is repeated to fill a vector. */
export function shaped(value: Value, { type, length }: Shape): Value {
  if (value.length !== length && value.length !== 1) refuse(`${value.length} components for ${length}`);
  return Array.from({ length }, (_, rank) => typed(value[rank % value.length], type));
}

/** The shape in which these values meet. */
export const shapeOf = (...values: Value[]): Shape => ({
  type: (values.find(([first]) => !first.isLiteral) ?? values[0])[0].type,
  length: Math.max(...values.map(({ length }) => length)),
});

const PREFIXES = { pred: 'p', u32: 'r', f32: 'f', f64: 'd', u64: 'a' };

export class Code {
  #lines: string[] = [];
  readonly #counts = { pred: 0, u32: 0, f32: 0, f64: 0, u64: 0 };
  #labels = 0;

  /** `u64` is for addresses. */
  register(type: ScalarType | 'u64'): string {
    return `%${PREFIXES[type]}${this.#counts[type]++}`;
  }

  emit(instruction: string, ...operands: (Scalar | string)[]): void {
    const texts = operands.map((each) => (typeof each === 'string' ? each : each.text));
    this.#lines.push(`  ${instruction} ${texts.join(', ')};`);
  }

  /** Emits an instruction that writes a new register. */
  compute(type: ScalarType, instruction: string, ...operands: (Scalar | string)[]): Scalar {
    const text = this.register(type);
    this.emit(instruction, text, ...operands);
    return { type, text };
  }

  copy(value: Value): Value {
    return value.map((each) => this.compute(each.type, `mov.${each.type}`, each));
  }

  assign(variable: Value, value: Value): void {
    shaped(value, shapeOf(variable)).forEach((each, rank) =>
      this.emit(`mov.${each.type}`, variable[rank], each),
    );
  }

  newLabel(): string {
    return `L${this.#labels++}`;
  }

  place(label: string): void {
    this.#lines.push(`${label}:`);
  }

  jump(label: string): void {
    this.emit('bra', label);
  }

  jumpIf(condition: Scalar, wanted: boolean, label: string): void {
    const { text, constant: known } = typed(condition, 'pred');
    if (known === undefined) this.emit(`@${wanted ? '' : '!'}${text} bra`, label);
    else if (Boolean(known) === wanted) this.jump(label);
  }

  /** Puts what `write` emits before all that was emitted so far. */
  prepend(write: () => void): void {
    const rest = this.#lines;
    this.#lines = [];
    write();
    this.#lines = this.#lines.concat(rest);
  }

  get text(): string {
    const registers = Object.entries(this.#counts)
      .filter(([, count]) => count > 0)
      .map(([type, count]) => `  .reg .${type} %${PREFIXES[type as ScalarType]}<${count}>;`);
    return ['{', ...registers, ...this.#lines, '  ret;', '}'].join('\n');
  }
}
