// Signed integers of 64 bits, each as two words of the IR. WGSL has no such type, and f32 holds only 24 bits.
import type { Value } from './kernel.js';
import type { KernelBuilder } from './kernel-builder.js';

/** In two's complement. */
export interface Long {
  readonly low: Value;
  readonly high: Value;
}

export interface Division {
  /** Rounded down. */
  readonly quotient: Long;
  /** It has the sign of the divisor. */
  readonly rest: Long;
}

export const WORD = 2 ** 32;

/** A quotient of two f32 values is right to more bits than these, also on a GPU. */
const GUESSED_BITS = 2 ** 20;

export class LongArithmetic {
  constructor(private readonly builder: KernelBuilder) {}

  #word(value: number): Value {
    return this.builder.literal('whole', value);
  }

  #real(value: number): Value {
    return this.builder.literal('real', value);
  }

  literal(value: number): Long {
    const high = Math.floor(value / WORD);
    return { low: this.#word(value - high * WORD), high: this.#word(high >>> 0) };
  }

  ofWord(low: Value): Long {
    return { low, high: this.#word(0) };
  }

  /** Converts a real that is a whole number. Every operation here is exact, in either precision. */
  ofReal(real: Value): Long {
    const { builder } = this;
    const size = builder.apply('abs', real);
    const high = builder.apply('floor', builder.apply('mul', size, this.#real(1 / WORD)));
    const low = builder.apply('sub', size, builder.apply('mul', high, this.#real(WORD)));
    const long = { low: builder.convert(low, 'whole'), high: builder.convert(high, 'whole') };
    return this.negateIf(builder.apply('lt', real, this.#real(0)), long);
  }

  /** For sizes below 2^55. Below 2^48 both parts are exact, so the result is rounded once. */
  toReal(long: Long): Value {
    const { builder } = this;
    const { low, high } = long;
    if (builder.literalOf(high) === 0) return builder.convert(low, 'real');
    const shifted = this.multiply(long, this.literal(2 ** 8));
    const top = builder.apply(
      'select',
      this.isNegative(long),
      builder.apply('neg', builder.apply('wholeSub', this.#word(0), shifted.high)),
      shifted.high,
    );
    const bottom = builder.apply('wholeMulHigh', shifted.low, this.#word(2 ** 24));
    return builder.apply('add', builder.apply('mul', top, this.#real(2 ** 24)), bottom);
  }

  isNegative({ high }: Long): Value {
    return this.builder.apply('wholeLess', this.#word(WORD / 2 - 1), high);
  }

  select(condition: Value, a: Long, b: Long): Long {
    const { builder } = this;
    return {
      low: builder.apply('wholeSelect', condition, a.low, b.low),
      high: builder.apply('wholeSelect', condition, a.high, b.high),
    };
  }

  #oneIfLess(a: Value, b: Value): Value {
    const { builder } = this;
    return builder.apply('wholeSelect', builder.apply('wholeLess', a, b), this.#word(1), this.#word(0));
  }

  add(a: Long, b: Long): Long {
    const { builder } = this;
    const low = builder.apply('wholeAdd', a.low, b.low);
    const high = builder.apply('wholeAdd', a.high, b.high);
    return { low, high: builder.apply('wholeAdd', high, this.#oneIfLess(low, a.low)) };
  }

  subtract(a: Long, b: Long): Long {
    const { builder } = this;
    const high = builder.apply('wholeSub', a.high, b.high);
    return {
      low: builder.apply('wholeSub', a.low, b.low),
      high: builder.apply('wholeSub', high, this.#oneIfLess(a.low, b.low)),
    };
  }

  negate(long: Long): Long {
    return this.subtract(this.literal(0), long);
  }

  negateIf(condition: Value, long: Long): Long {
    return this.select(condition, this.negate(long), long);
  }

  multiply(a: Long, b: Long): Long {
    const { builder } = this;
    const crossed = builder.apply(
      'wholeAdd',
      builder.apply('wholeMul', a.low, b.high),
      builder.apply('wholeMul', a.high, b.low),
    );
    return {
      low: builder.apply('wholeMul', a.low, b.low),
      high: builder.apply('wholeAdd', builder.apply('wholeMulHigh', a.low, b.low), crossed),
    };
  }

  /** Long division: each digit is guessed in floating point, and its error is left in the rest for the next. */
  divide(dividend: Long, divisor: Long, largestQuotient: number): Division {
    const { builder } = this;
    const isFlipped = this.isNegative(divisor);
    const size = this.negateIf(isFlipped, divisor);
    let [quotient, rest] = [this.literal(0), this.negateIf(isFlipped, dividend)];
    const take = (times: Long): void => {
      [quotient, rest] = [this.add(quotient, times), this.subtract(rest, this.multiply(times, size))];
    };
    for (let error = Math.max(1, largestQuotient); error >= 1; error /= GUESSED_BITS)
      take(this.ofReal(builder.apply('floor', builder.apply('div', this.toReal(rest), this.toReal(size)))));
    // The last guess may be one too many, or one too few.
    const unlessShort = this.select(
      this.isNegative(this.subtract(rest, size)),
      this.literal(0),
      this.literal(1),
    );
    take(this.select(this.isNegative(rest), this.literal(-1), unlessShort));
    return { quotient, rest: this.negateIf(isFlipped, rest) };
  }
}
