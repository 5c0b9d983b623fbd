// The sum of some numbers.

export const sum = (values: Iterable<number>): number => [...values].reduce((a, b) => a + b, 0);
