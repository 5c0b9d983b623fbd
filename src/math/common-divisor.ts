// The greatest common divisor of two whole numbers.

export const commonDivisorOf = (a: number, b: number): number => (b === 0 ? a : commonDivisorOf(b, a % b));
