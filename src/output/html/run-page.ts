// A run's page: its player, its records, its final state and its phases. It is report.html, and what `--watch` serves.
import { basename, parse } from 'node:path';
import type { Standing } from '../../../coordinator/audience.js';
import type { Footage } from '../../../coordinator/film.js';
import type { Table } from '../../base/tables.js';
import { meanOf, totalOf } from '../../base/timing/breakdown.js';
import { MAX_COUNT } from '../../base/limits.js';
import { counted, formatCount, formatNumber, formatPercent, formatSeconds } from '../../base/words.js';
import { fileOf, stepsOf, type Job } from '../../formats/job.js';
import type { Precision } from '../../kernel/precision.js';
import { modelArguments, repeatArguments } from '../arguments.js';
import type { Outcome } from '../outcome.js';
import { digestLines, endingLines, MOST_ROWS, phaseTable, timeLines } from '../text.js';
import { lineChart, phaseChart } from './charts.js';
import { Markup, markup, render, type Content } from './markup.js';
import { command, figure, foldedTable, grid, lead, note, page, section, table } from './page.js';
import { player } from './player.js';
import type { RecordChart, RecordSeries } from './record-series.js';

const MOST_BARS = 32;

/** With room to spare for the script and the player's controls. */
const MOST_BYTES = 19_000_000;

/** All but the player, by the id of its place. A live page gets them anew as the run goes. */
export type Parts = Record<'lead' | 'records' | 'state' | 'time', string>;

export interface Unfinished {
  readonly job: Job;
  readonly precision: Precision;
  readonly records: RecordSeries;
}

function figures(charts: readonly RecordChart[]): Content {
  const all = charts.map(({ name, lines }) => {
    const nonFinite = lines.reduce((sum, { envelope }) => sum + envelope.nonFinite, 0);
    const drawn = lines.map(({ id, envelope: { points } }) => ({
      name: id === undefined ? undefined : `id ${id}`,
      points,
    }));
    return figure(
      name,
      lineChart(drawn, { name: 'step', isTight: true, format: 'count' }, {}, name),
      nonFinite > 0 ? `${formatCount(nonFinite)} not finite, and not drawn` : undefined,
    );
  });
  return all.length > 1 ? grid(all) : all;
}

export function shortened(content: Table): Table {
  const more = content.rows.length - MOST_ROWS;
  return more > 0
    ? {
        ...content,
        rows: content.rows.slice(0, MOST_ROWS),
        notes: [`run.json has the other ${formatCount(more)}.`],
      }
    : content;
}

export const tableSection = (content: Table): Content => section(content.title, table(shortened(content)));

function recordSections({ recorded }: Job, { values, traces, lastRow, isPartial }: RecordSeries): Content {
  const names = recorded.record?.values.map(({ name }) => name) ?? [];
  const last = lastRow && {
    title: 'Recorded values',
    header: ['', `after step ${formatCount(lastRow.step)}`],
    rows: names.map((name, rank) => [name, formatNumber(lastRow.values[rank], 10)]),
  };
  return [
    last && values.length > 0 ? section(last.title, table(shortened(last)), figures(values)) : undefined,
    traces.map(({ population, charts }) => section(`Traces of ${population}`, figures(charts))),
    isPartial ? note('record.csv and traces.csv hold more series than are drawn.') : undefined,
  ];
}

function timeSection(
  { step, time, devices }: Omit<Standing, 'lost'>,
  sentences: readonly string[],
  tables: readonly Table[] = [],
): Content {
  const { agents, names, firstStep } = time;
  if (step <= firstStep) return undefined;
  const bars =
    agents.length > MOST_BARS
      ? [{ name: `the mean of ${counted(agents.length, 'agent')}`, phases: meanOf(agents) }]
      : agents.map((phases, rank) => ({ name: names[rank], phases }));
  const rows = agents
    .slice(0, MOST_ROWS)
    .map((phases, rank) => [
      `${names[rank]}: ${devices[rank]}`,
      formatSeconds(phases.compute),
      formatPercent(phases.compute / totalOf(phases) || 0),
    ]);
  return section(
    'Where the time went',
    note(sentences.join(' ')),
    phaseChart(bars, 'time while stepping'),
    table(phaseTable({ time })),
    tables.map((each) => [note(`${each.title}:`), table(each)]),
    foldedTable({
      title: agents.length > 1 ? 'The agents' : 'The agent',
      header: ['agent', 'compute', 'of its time'],
      rows,
    }),
  );
}

export async function finalParts(outcome: Outcome, records: RecordSeries): Promise<Parts> {
  const { job, result, warnings } = outcome;
  const sentences = [
    ...endingLines(outcome),
    ...digestLines(outcome),
    ...warnings.map((warning) => `Warning: ${warning}.`),
  ];
  return {
    lead: render([command(repeatArguments(job, result)), lead(sentences)]),
    records: render(recordSections(job, records)),
    state: render(await outcome.sections()),
    time: render(timeSection({ ...result, step: result.steps }, timeLines(outcome), outcome.timeTables)),
  };
}

/** Of a run that has no result. Without a standing, it has no phases to show. */
function unfinishedParts(
  { job, precision, records }: Unfinished,
  sentences: readonly string[],
  standing?: Standing,
): Parts {
  const steps = stepsOf(job);
  const words = [
    'run',
    fileOf(job),
    ...modelArguments(job, precision),
    ...(steps < MAX_COUNT ? ['--steps', String(steps)] : []),
  ];
  return {
    lead: render([command(words), lead(sentences)]),
    records: render(recordSections(job, records)),
    state: '',
    time: render(standing && timeSection(standing, [`Up to step ${formatCount(standing.step)}.`])),
  };
}

export function liveParts(run: Unfinished, standing?: Standing): Parts {
  if (!standing) return unfinishedParts(run, ['The run is starting.']);
  const [{ step, devices, lost, time }, steps] = [standing, stepsOf(run.job)];
  const sentences = [
    `Running: step ${formatCount(step)}${steps < MAX_COUNT ? ` of ${formatCount(steps)}` : ''}, after ${formatSeconds(time.seconds)}, on ${counted(devices.length, 'agent')}.`,
    ...(lost.length > 0 ? [`Lost on the way: ${lost.join(', ')}.`] : []),
  ];
  return unfinishedParts(run, sentences, standing);
}

export const failedParts = (run: Unfinished, why: string): Parts =>
  unfinishedParts(run, [`The run failed: ${why}.`, 'This is what it had recorded by then.']);

/** A live page gets its frames later. */
export function runPage(job: Job, parts: Parts, film: Footage | undefined, isLive = false): string {
  const place = (id: keyof Parts): Markup => markup`<div id="${id}">${new Markup(parts[id])}</div>`;
  const room = MOST_BYTES - Buffer.byteLength(Object.values(parts).join(''));
  return page(
    `Run of ${basename(fileOf(job))}`,
    [
      place('lead'),
      film && player(parse(fileOf(job)).name, film.scene, isLive ? [] : film.stills, room),
      (['records', 'state', 'time'] as const).map(place),
    ],
    isLive,
  );
}
