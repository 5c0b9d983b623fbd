// report.html: a run's records, its final state and its phases.
import { basename } from 'node:path';
import type { AnyResult, RunResult, StatePiece, SwarmResult } from '../../../coordinator/result.js';
import type { Table } from '../../base/tables.js';
import { meanOf } from '../../base/timing/breakdown.js';
import { counted, formatCount } from '../../base/words.js';
import { populationHistograms, valuesHistogram } from '../numerical/histograms.js';
import { nonFiniteWarnings } from '../numerical/non-finite.js';
import { MOST_ROWS, objectTables, phaseTable, populationTable, summaryLines, valueTable } from '../text.js';
import { phaseChart, SIZES, valueChart } from './charts.js';
import { figure, foldedTable, grid, lead, note, page, section, table, type Content } from './page.js';
import type { RecordChart, RecordSeries } from './record-series.js';

const MOST_BARS = 32;
/** A few values are read sooner than a chart of them. */
const FEW_VALUES = 20;

function recordSection(title: string, charts: readonly RecordChart[]): Content {
  if (charts.length === 0) return undefined;
  const size = charts.length === 1 ? SIZES.full : SIZES.small;
  const figures = charts.map(({ name, lines }) => {
    const nonFinite = lines.reduce((sum, { envelope }) => sum + envelope.nonFinite, 0);
    const drawn = lines.map(({ id, envelope: { points } }) => ({ name: id?.toString(), points }));
    const chart = valueChart(
      drawn,
      { name: 'step', isTight: true, isWhole: true, format: formatCount },
      size,
    );
    return figure(
      nonFinite > 0 ? `${name} (${formatCount(nonFinite)} not finite, and not drawn)` : name,
      chart,
    );
  });
  const legend =
    charts[0].lines.at(0)?.id === undefined ? undefined : note('A line for each replica, by its id.');
  return section(title, legend, size === SIZES.full ? figures : grid(figures));
}

function shortened(content: Table): Table {
  const more = content.rows.length - MOST_ROWS;
  return {
    ...content,
    rows: content.rows.slice(0, MOST_ROWS),
    notes: more > 0 ? [`run.json has the other ${formatCount(more)}.`] : [],
  };
}

function valuesSection(result: SwarmResult): Content {
  const [{ values, populations }, content] = [result, shortened(valueTable(result))];
  if (values.size === 0) return undefined;
  if (values.size <= FEW_VALUES) return section(content.title, table(content));
  return section(
    content.title,
    populations.length === 0 ? valuesHistogram([...values.values()]) : undefined,
    foldedTable({ ...content, title: 'The values' }),
  );
}

function swarmSections(result: SwarmResult, samples: readonly (readonly StatePiece[])[]): Content {
  return [
    valuesSection(result),
    result.populations.map((population, index) => {
      const content = shortened(populationTable(population));
      return section(
        `Final state of ${content.title}`,
        populationHistograms(population, samples[index]),
        foldedTable({ ...content, title: 'Least, mean and greatest, over all replicas' }),
      );
    }),
  ];
}

function timeSection(result: RunResult): Content {
  const { agents, names, firstStep } = result.time;
  if (result.steps <= firstStep) return undefined;
  const bars =
    agents.length > MOST_BARS
      ? [{ name: `the mean of ${counted(agents.length, 'agent')}`, phases: meanOf(agents) }]
      : agents.map((phases, rank) => ({ name: names[rank], phases }));
  return section('Where the time went', phaseChart(bars, 'time while stepping'), table(phaseTable(result)));
}

/** `samples` are by population. */
export function runPage(
  file: string,
  result: AnyResult,
  totalSeconds: number,
  records: RecordSeries,
  samples: readonly (readonly StatePiece[])[],
): string {
  return page(
    `Run of ${basename(file)}`,
    lead([
      ...summaryLines(result, totalSeconds),
      ...nonFiniteWarnings(result).map((warning) => `Warning: ${warning}.`),
    ]),
    recordSection('Recorded values', records.values),
    recordSection('Traces', records.traces),
    records.isPartial ? note('record.csv and traces.csv hold more series than are drawn.') : undefined,
    'membranes' in result
      ? objectTables(result)
          .toReversed()
          .map((content) => section(content.title, table(shortened(content))))
      : swarmSections(result, samples),
    timeSection(result),
  );
}
