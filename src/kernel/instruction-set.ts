// A growing list of instructions without duplicates. It allocates no object or key for each, since there may be millions.
import { MOST_OPERANDS, type Value } from './kernel.js';

const FREE = -1;

function hashOf(code: number, a: number, b: number, c: number, d: number): number {
  let hash = Math.imul(code ^ Math.imul(a, 0x9e3779b1), 0x85ebca77);
  hash = Math.imul((hash ^ (hash >>> 15)) + b, 0xc2b2ae3d);
  hash = Math.imul((hash ^ (hash >>> 13)) + c + Math.imul(d, 0x27d4eb2f), 0x9e3779b1);
  return hash ^ (hash >>> 16);
}

export class InstructionSet {
  length = 0;
  codes = new Uint8Array(16);
  /** [instruction][operand] */
  operands = new Uint32Array(this.codes.length * MOST_OPERANDS);
  #buckets = new Int32Array(this.codes.length * 2).fill(FREE);

  /** The value of the instruction, which is added if it is new. */
  intern(code: number, a = 0, b = 0, c = 0, d = 0): Value {
    if (this.length === this.codes.length) this.#grow();
    const { codes, operands } = this;
    const buckets = this.#buckets;
    const mask = buckets.length - 1;
    let bucket = hashOf(code, a, b, c, d) & mask;
    for (; buckets[bucket] !== FREE; bucket = (bucket + 1) & mask) {
      const known = buckets[bucket];
      const at = known * MOST_OPERANDS;
      const startsAlike = operands[at] === a && operands[at + 1] === b;
      if (startsAlike && operands[at + 2] === c && operands[at + 3] === d && codes[known] === code)
        return known;
    }
    const at = this.length * MOST_OPERANDS;
    codes[this.length] = code;
    operands[at] = a;
    operands[at + 1] = b;
    operands[at + 2] = c;
    operands[at + 3] = d;
    return (buckets[bucket] = this.length++);
  }

  #grow(): void {
    const { codes, operands, length } = this;
    this.length = 0;
    this.codes = new Uint8Array(2 * length);
    this.operands = new Uint32Array(2 * operands.length);
    this.#buckets = new Int32Array(4 * length).fill(FREE);
    for (let value = 0, at = 0; value < length; value++, at += MOST_OPERANDS)
      this.intern(codes[value], operands[at], operands[at + 1], operands[at + 2], operands[at + 3]);
  }
}
