// The fitness of a generation's candidates, in one pass, since a GPU waits for it.
import type { Scores } from '../../src/search/genetics.js';
import { FAILED, type Outcomes } from './outcomes.js';

/** V8 optimises a function that is called often much sooner than one long loop. */
const CANDIDATES_IN_A_CALL = 256;

class Scorer {
  readonly failures: Uint32Array;
  readonly costs: Float64Array;
  best = 0;
  failed = 0;
  /** Of the candidates that have a fitness. */
  scored = 0;
  readonly total = new Float64Array(1);

  constructor(
    private readonly values: Float64Array,
    private readonly endings: Uint32Array,
    private readonly seedCount: number,
    private readonly sign: number,
  ) {
    [this.failures, this.costs] = [
      new Uint32Array(values.length / seedCount),
      new Float64Array(values.length / seedCount),
    ];
  }

  take(first: number, end: number): void {
    const { values, endings, seedCount, sign, failures, costs } = this;
    let total = 0;
    for (let setting = first; setting < end; setting++) {
      let good = 0;
      let own = 0;
      for (let run = setting * seedCount; run < (setting + 1) * seedCount; run++) {
        if (endings[run] === FAILED || Number.isNaN(values[run])) continue;
        good++;
        own += values[run];
      }
      const mean = own / good;
      const lost = seedCount - good;
      costs[setting] = Number.isNaN(mean) ? Infinity : sign * mean + 0;
      if (lost > 0) this.failed += failures[setting] = lost;
      if (lost < failures[this.best] || (lost === failures[this.best] && costs[setting] < costs[this.best]))
        this.best = setting;
      if (Number.isNaN(mean)) continue;
      this.scored++;
      total += mean;
    }
    this.total[0] += total;
  }
}

/** `sign` makes a cost of a value. The mean is over the candidates that have a fitness. */
export function scoresOf(
  { columns, endings, settingCount, seedCount }: Outcomes,
  sign: number,
): Scores & { failed: number; mean: number } {
  const scorer = new Scorer([...columns.values()][0], endings, seedCount, sign);
  for (let first = 0; first < settingCount; first += CANDIDATES_IN_A_CALL)
    scorer.take(first, Math.min(settingCount, first + CANDIDATES_IN_A_CALL));
  const { failures, costs, best, failed, scored, total } = scorer;
  return { failures: failed > 0 ? failures : undefined, costs, best, failed, mean: total[0] / scored };
}
