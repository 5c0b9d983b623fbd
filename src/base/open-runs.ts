// A run of an experiment that has the ending 0 is still open, and must be run again.

interface Runs {
  readonly runs: Uint32Array;
  readonly steps: Uint32Array;
  readonly endings: Uint32Array;
  /** [run][value] */
  readonly values: Float64Array;
}

export function withoutOpen<Some extends Runs>(some: Some): Some {
  const { runs, steps, endings, values } = some;
  const width = values.length / runs.length;
  const isKept = (_: number, rank: number): boolean => endings[rank] > 0;
  return {
    ...some,
    runs: runs.filter(isKept),
    steps: steps.filter(isKept),
    endings: endings.filter(isKept),
    values: values.filter((value, at) => isKept(value, Math.floor(at / width))),
  };
}
