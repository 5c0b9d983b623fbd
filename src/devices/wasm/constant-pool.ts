// The constants of a WebAssembly module, at the start of its memory. V8 builds a `v128.const` from four
// instructions wherever it is used, and loads one of these with one.
import { formatExact } from '../../base/words.js';

export type ConstantType = 'f64' | 'f32' | 'i32';

const SLOT_BYTES = 8;

export class ConstantPool {
  readonly #slots: Buffer[] = [];
  readonly #addresses = new Map<string, number>();

  get bytes(): number {
    return this.#slots.length * SLOT_BYTES;
  }

  /** The address of consecutive values, a slot for each. */
  addressOf(type: ConstantType, values: readonly number[]): number {
    const slots = values.map((value) => {
      const slot = Buffer.alloc(SLOT_BYTES);
      if (type === 'f64') slot.writeDoubleLE(value);
      else if (type === 'f32') slot.writeFloatLE(value);
      else slot.writeInt32LE(value | 0);
      return slot;
    });
    const key = Buffer.concat(slots).toString('hex');
    const known = this.#addresses.get(key);
    if (known !== undefined) return known;
    const address = this.bytes;
    this.#addresses.set(key, address);
    this.#slots.push(...slots);
    return address;
  }

  /** A vector with the value in every lane. */
  splat(type: ConstantType, value: number): string {
    const address = this.addressOf(type, [value]);
    return `(v128.load${type === 'f64' ? 64 : 32}_splat (i32.const ${address}) (;${formatExact(value)};))`;
  }

  render(): string {
    const lines = this.#slots.map((slot) => `\n  "${slot.toString('hex').replace(/../g, '\\$&')}"`);
    return `(data (i32.const 0)${lines.join('')})`;
  }
}
