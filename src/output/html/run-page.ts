// report.html: a run's records, its final state and its phases.
import { basename } from 'node:path';
import type { RunResult } from '../../../coordinator/result.js';
import type { Table } from '../../base/tables.js';
import { meanOf } from '../../base/timing/breakdown.js';
import { counted, formatCount } from '../../base/words.js';
import { fileOf } from '../../formats/job.js';
import type { Outcome } from '../outcome.js';
import { MOST_ROWS, phaseTable, summaryLines } from '../text.js';
import { phaseChart, SIZES, valueChart } from './charts.js';
import { figure, grid, lead, note, page, section, table, type Content } from './page.js';
import type { RecordChart, RecordSeries } from './record-series.js';

const MOST_BARS = 32;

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

export function shortened(content: Table): Table {
  const more = content.rows.length - MOST_ROWS;
  return {
    ...content,
    rows: content.rows.slice(0, MOST_ROWS),
    notes: more > 0 ? [`run.json has the other ${formatCount(more)}.`] : [],
  };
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

export const tableSection = (content: Table): Content => section(content.title, table(shortened(content)));

export const runPage = async (outcome: Outcome, records: RecordSeries): Promise<string> =>
  page(
    `Run of ${basename(fileOf(outcome.job))}`,
    lead([...summaryLines(outcome), ...outcome.warnings.map((warning) => `Warning: ${warning}.`)]),
    recordSection('Recorded values', records.values),
    recordSection('Traces', records.traces),
    records.isPartial ? note('record.csv and traces.csv hold more series than are drawn.') : undefined,
    await outcome.sections(),
    timeSection(outcome.result),
  );
