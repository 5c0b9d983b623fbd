// What a search has found, for a script and for a person.
import type { Found } from '../../../coordinator/experiments/search.js';
import { listOf } from '../../base/suggest.js';
import { sum } from '../../base/sum.js';
import type { Table } from '../../base/tables.js';
import { counted, formatCount, formatExact, formatNumber } from '../../base/words.js';
import type { Varied } from '../../formats/experiment.js';
import { byName, runArguments, type Conditions, type Effort } from './conditions.js';

export interface Evolved {
  readonly conditions: Conditions;
  readonly varied: readonly Varied[];
  readonly found: Found;
  readonly effort: Effort;
  readonly generationSeconds: number;
}

export const objectiveOf = ({ flags }: Conditions): string => flags.minimize ?? flags.maximize ?? '';

export function bestArguments({ conditions, found: { best, fitness } }: Evolved): string[] | undefined {
  return best && runArguments(conditions, best, fitness?.firstSeed ?? conditions.firstSeed);
}

/** As best.json has it. Its fields are a promise to users' scripts. */
export function bestObject(evolved: Evolved): object {
  const {
    conditions,
    found: { ended, generations, best, fitness },
  } = evolved;
  return {
    format: 1,
    ended,
    method: conditions.flags.method,
    generations: generations.length,
    runs: sum(generations.map(({ runs }) => runs)),
    failed: sum(generations.map(({ failed }) => failed)),
    best: best && byName(conditions, best),
    fitness,
    arguments: bestArguments(evolved),
  };
}

export function searchSentences({
  conditions,
  found: { ended, generations, fitness, firstCause },
}: Evolved): string[] {
  const [{ method, population = 0, seeds }, failed] = [
    conditions.flags,
    sum(generations.map((each) => each.failed)),
  ];
  const ending = {
    generations: '',
    converged: ', until nothing was left to search',
    interrupted: ', until it was interrupted',
    failed: ', and found no best setting',
  }[ended];
  const interval =
    fitness && fitness.high > fitness.low
      ? ` (95% interval: ${formatNumber(fitness.low)} to ${formatNumber(fitness.high)})`
      : '';
  const tested =
    fitness && fitness.runs > 1 ? `, over ${counted(fitness.runs, 'seed')} that the search never saw` : '';
  return [
    ...(fitness
      ? [
          `With the best setting, ${objectiveOf(conditions)} is ${formatNumber(fitness.mean)}${interval}${tested}.`,
        ]
      : []),
    ...(fitness?.failed
      ? [`${formatCount(fitness.failed)} of its ${counted(fitness.runs, 'run')} failed.`]
      : []),
    `The search took ${counted(generations.length, 'generation')} of ${counted(population, 'candidate')} by ${method}, each with ${counted(seeds, 'seed')}${ending}.`,
    ...(failed > 0 ? [`${counted(failed, 'run')} failed. In the first, ${firstCause}.`] : []),
  ];
}

export function bestTable({ varied, found: { best, fitness } }: Evolved): Table {
  const isAtEnd = ({ isRange, values: [low, high] }: Varied, rank: number): boolean =>
    isRange && !!best && Math.min(best[rank] - low, high - best[rank]) < (high - low) / 1000;
  const atEnds = varied.filter(isAtEnd).map(({ name }) => name.text);
  return {
    title: fitness ? 'The best setting' : 'The best setting so far, not tested on new seeds',
    rows: Array.from(best ?? [], (value, rank) => [varied[rank].name.text, formatExact(value)]),
    notes:
      atEnds.length > 0 ? [`At an end of its range, so a wider one may do better: ${listOf(atEnds)}.`] : [],
  };
}
