// The page of a search: what it found, and how it got there.
import { basename } from 'node:path';
import type { Generation } from '../../../coordinator/experiments/search.js';
import { fileOf } from '../../formats/job.js';
import { experimentArguments } from '../experiments/conditions.js';
import {
  bestArguments,
  bestTable,
  objectiveOf,
  searchSentences,
  type Evolved,
} from '../experiments/search-rows.js';
import type { Line } from './chart-data.js';
import { lineChart } from './charts.js';
import { evenlyFrom } from './envelope.js';
import { command, figure, grid, lead, note, page, section, table } from './page.js';

const MOST = { names: 24, points: 800 };

/** A fitness that falls by so large a factor is drawn on a logarithmic axis. */
const WIDE = 1e3;

const GENERATION = { name: 'generation', format: 'count', isTight: true } as const;

export function searchPage(evolved: Evolved): string {
  const { conditions, found } = evolved;
  const [generations, objective, words, best] = [
    evenlyFrom(found.generations, MOST.points),
    objectiveOf(conditions),
    bestArguments(evolved),
    bestTable(evolved),
  ];
  const lineOf = (valueOf: (generation: Generation) => number, name?: string): Line => ({
    name,
    points: generations.map((each) => [each.generation, valueOf(each)]),
  });
  const lines = [
    lineOf((each) => each.best, 'the best candidate'),
    lineOf(({ mean }) => mean, 'the mean of all'),
  ];
  const values = lines.flatMap(({ points }) => points.map(([, value]) => value)).filter(Number.isFinite);
  const isWide = Math.min(...values) > 0 && Math.max(...values) > WIDE * Math.min(...values);
  const course = [
    section(
      'The search',
      figure(
        objective,
        lineChart(lines, GENERATION, isWide ? { base: 10, format: 'number' } : {}, objective),
        "over each generation's own seeds",
      ),
    ),
    section(
      "Each generation's best candidate",
      grid(
        conditions.names
          .slice(0, MOST.names)
          .map((name, rank) =>
            figure(name, lineChart([lineOf((each) => each.values[rank])], GENERATION, {}, name)),
          ),
      ),
      conditions.names.length > MOST.names
        ? note(`Only the first ${MOST.names} names are drawn. All are in generations.csv.`)
        : undefined,
    ),
  ];
  return page(
    `A search for the ${conditions.flags.maximize === undefined ? 'least' : 'greatest'} ${objective} in ${basename(fileOf(conditions.job))}`,
    [
      command(experimentArguments(conditions)),
      lead(searchSentences(evolved)),
      words && section(best.title, table(best), command(words)),
      generations.length > 0 ? course : undefined,
    ],
  );
}
