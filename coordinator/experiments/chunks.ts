// Cuts a group's runs into chunks: some of its settings with all seeds, or one setting with some.
import { PIECE_VALUES } from '../../src/base/limits.js';
import type { Chunk, Trial } from './subject.js';

/** The keys of each seed are hashed by the coordinator, which must stay awake. */
const MOST = { runs: 2 ** 20, seeds: 2 ** 14, values: 8 * PIECE_VALUES };

export interface Cut {
  readonly chunk: Chunk;
  /** The trial's number of one of its runs. */
  readonly runOf: (own: number) => number;
  readonly runCount: number;
}

export interface Cutting {
  readonly trial: Trial;
  /** Of all the trial's settings. Left out where the agents have bred them. */
  readonly values?: Float64Array;
  readonly isWanted: (run: number) => boolean;
  /** How many runs the next chunk should have. */
  readonly size: () => number;
}

export function* cutsOf(group: Uint32Array, { trial, values, isWanted, size }: Cutting): Generator<Cut> {
  const width = values ? values.length / trial.settingCount : 0;
  for (let [at, seed] = [0, 0]; at < group.length;) {
    const [wanted, firstSeed] = [Math.min(MOST.runs, size()), seed];
    const seedCount = Math.min(MOST.seeds, wanted, trial.seedCount - seed);
    const count =
      seedCount < trial.seedCount ? 1 : Math.ceil(Math.min(wanted / seedCount, MOST.values / width));
    const ranks = group.subarray(at, at + count);
    const runOf = (own: number): number =>
      ranks[Math.floor(own / seedCount)] * trial.seedCount + firstSeed + (own % seedCount);
    if ((seed += seedCount) === trial.seedCount) [at, seed] = [at + count, 0];

    const runs = new Uint32Array(ranks.length * seedCount);
    let runCount = 0;
    for (let own = 0; own < runs.length; own++) if (isWanted(runOf(own))) runs[runCount++] = own;
    if (runCount === 0) continue;
    const settings = new Float64Array(ranks.length * width);
    if (values)
      ranks.forEach((rank, own) =>
        settings.set(values.subarray(rank * width, (rank + 1) * width), own * width),
      );
    const chunk = {
      settings: values ? settings : ranks[0],
      settingCount: ranks.length,
      firstSeed: trial.firstSeed + firstSeed,
      seedCount,
      runs: runCount < runs.length ? runs.subarray(0, runCount) : undefined,
    };
    yield { chunk, runOf, runCount };
  }
}
