// Cuts a group's runs into chunks: some of its settings with all seeds, or one setting with some.
import { counting } from '../../src/base/collections.js';
import { PIECE_VALUES } from '../../src/base/limits.js';
import type { Chunk, Trial } from './subject.js';

/** The keys of each seed are hashed by the coordinator, which must stay awake. */
const MOST = { runs: 2 ** 20, seeds: 2 ** 14, values: 8 * PIECE_VALUES };

export interface Cut {
  readonly chunk: Chunk;
  /** The trial's numbers of some of its runs. */
  readonly runsOf: (own: Uint32Array) => Uint32Array;
  readonly runCount: number;
}

export interface Cutting {
  readonly trial: Trial;
  /** Of all the trial's settings. Left out where the agents have bred them. */
  readonly values?: Float64Array;
  /** Left out where all are. */
  readonly isWanted?: (run: number) => boolean;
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

    const all = ranks.length * seedCount;
    const runs = isWanted && counting(0, all).filter((own) => isWanted(runOf(own)));
    const runCount = runs?.length ?? all;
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
      runs: runCount < all ? runs : undefined,
    };
    const isWhole = all === trial.settingCount * trial.seedCount;
    yield { chunk, runCount, runsOf: (own) => (isWhole ? own : own.map(runOf)) };
  }
}
