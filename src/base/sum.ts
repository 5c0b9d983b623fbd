// The sum of some numbers.

export const sum = (values: Iterable<number>): number => [...values].reduce((a, b) => a + b, 0);

/** Place by place, of one or more arrays that are equally long. */
export const addedUp = (all: readonly Float64Array[]): Float64Array =>
  all.reduce((a, b) => a.map((value, at) => value + b[at]));
