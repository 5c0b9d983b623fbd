// The page of a sweep: curves with their intervals, or a heat map for two names.
import { basename } from 'node:path';
import { summaryOf, type Estimate } from '../../../coordinator/experiments/statistics.js';
import { combinationCountOf } from '../../../coordinator/experiments/trials.js';
import { formatNumber } from '../../base/words.js';
import type { Varied } from '../../formats/experiment.js';
import { fileOf } from '../../formats/job.js';
import { experimentArguments } from '../experiments/conditions.js';
import { settingOf, summaryTable, sweepSentences, type Swept } from '../experiments/sweep-rows.js';
import { COLOURS, type Line } from './chart-data.js';
import { heatChart, lineChart } from './charts.js';
import { evenlyFrom } from './envelope.js';
import type { Markup } from './markup.js';
import { command, figure, foldedTable, lead, note, page, section, table } from './page.js';

const MOST = { values: 24, points: 400, cells: 80, marks: 60, rows: 1000, columns: 8 };

/** A name that takes several values. `stride` is how many settings lie between two of them. */
interface Dimension extends Varied {
  readonly stride: number;
}

type EstimateAt = (setting: number) => Estimate | undefined;

/** Of so many of its values, in ascending order of those. */
const ranksOf = ({ values }: Varied, most: number): readonly number[] =>
  evenlyFrom(
    [...values.keys()].sort((a, b) => values[a] - values[b]),
    most,
  );

function curves(
  swept: Swept,
  name: string,
  estimateAt: EstimateAt,
  along: Dimension,
  others: readonly Dimension[],
): Markup {
  const all = others.reduce(
    (firsts, { values, stride }) =>
      firsts.flatMap((first) => Array.from(values, (_, rank) => first + rank * stride)),
    [0],
  );
  const [firsts, ranks] = [evenlyFrom(all, COLOURS.length), ranksOf(along, MOST.points)];
  const lines = firsts.map((first): Line => {
    const [estimates, setting] = [
      ranks.map((rank) => estimateAt(first + rank * along.stride)),
      settingOf(swept, first),
    ];
    const labels = others.map(
      ({ name: { text } }) => `${text} = ${formatNumber(setting[swept.conditions.names.indexOf(text)])}`,
    );
    return {
      name: labels.join(', ') || undefined,
      points: ranks.map((rank, at) => [along.values[rank], estimates[at]?.mean ?? NaN]),
      intervals:
        swept.outcomes.seedCount > 1
          ? estimates.map((each) => [each?.low ?? NaN, each?.high ?? NaN])
          : undefined,
      marks: ranks.length <= MOST.marks ? 'filled' : undefined,
    };
  });
  const remarks = [
    ...(swept.outcomes.seedCount > 1 ? ['the mean, with its 95% interval'] : []),
    ...(firsts.length < all.length || ranks.length < along.values.length ? ['of some of the settings'] : []),
  ];
  return figure(
    name,
    lineChart(lines, { name: along.name.text, isTight: true }, {}, name),
    remarks.join(', ') || undefined,
  );
}

function heatMap(name: string, estimateAt: EstimateAt, dimensions: readonly Dimension[]): Markup {
  const [across, up] = dimensions.map((each) => ranksOf(each, MOST.cells));
  const [x, y] = [across, up].map((ranks, axis) => ({
    name: dimensions[axis].name.text,
    values: ranks.map((rank) => dimensions[axis].values[rank]),
  }));
  const cells = up.map((row) =>
    across.map(
      (column) => estimateAt(column * dimensions[0].stride + row * dimensions[1].stride)?.mean ?? NaN,
    ),
  );
  return figure(
    name,
    heatChart(name, x, y, cells),
    across.length * up.length < combinationCountOf(dimensions)
      ? 'the mean, of some of the settings'
      : 'the mean',
  );
}

export function sweepPage(swept: Swept): string {
  const { conditions, outcomes, varied = [] } = swept;
  const dimensions = varied
    .map((each, rank) => ({ ...each, stride: combinationCountOf(varied.slice(rank + 1)) }))
    .filter(({ values }) => values.length > 1)
    .sort((a, b) => b.values.length - a.values.length);
  const [along, ...others] = dimensions;
  const summaries = new Map<number, ReadonlyMap<string, Estimate>>();
  const figures = [...outcomes.columns.keys()]
    .slice(0, dimensions.length > 0 ? MOST.values : 0)
    .map((name) => {
      const estimateAt: EstimateAt = (setting) => {
        if (!summaries.has(setting)) summaries.set(setting, summaryOf(outcomes, setting).values);
        return summaries.get(setting)?.get(name);
      };
      return [
        others.length === 1 ? heatMap(name, estimateAt, dimensions) : undefined,
        curves(swept, name, estimateAt, along, others),
      ];
    });
  const summary = summaryTable(swept, { rows: MOST.rows, values: MOST.columns });
  return page(`A sweep of ${basename(fileOf(conditions.job))}`, [
    command(experimentArguments(conditions)),
    lead(sweepSentences(swept)),
    figures.length > 0 ? section('The recorded values, after the last step', figures) : undefined,
    figures.length > 0 && outcomes.columns.size > MOST.values
      ? note(`Only the first ${MOST.values} values are drawn.`)
      : undefined,
    figures.length > 0 ? foldedTable(summary) : section(summary.title, table(summary)),
  ]);
}
