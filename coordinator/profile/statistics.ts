// Repeats of a measurement, and data to measure with.

export interface Spread {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** Of an even number it is the lower middle one, so that it is a run that took place. */
export const medianBy = <T>(items: readonly T[], figure: (item: T) => number): T =>
  items.toSorted((a, b) => figure(a) - figure(b))[(items.length - 1) >> 1];

export const median = (values: readonly number[]): number => medianBy(values, (value) => value);

export const spreadOf = (values: readonly number[]): Spread => ({
  median: median(values),
  min: Math.min(...values),
  max: Math.max(...values),
});

/** They have all their digits, as a simulation's do. */
export function randomFloats<Floats extends Float32Array | Float64Array>(floats: Floats): Floats {
  for (let at = 0; at < floats.length; at++) floats[at] = 2 * Math.random() - 1;
  return floats;
}
