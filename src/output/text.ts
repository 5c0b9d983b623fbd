// The result of a run, for a person.
import type {
  ActiveResult,
  AnyResult,
  Pauses,
  PopulationResult,
  RunResult,
  SwarmResult,
} from '../../coordinator/result.js';
import { tableLines, type Table } from '../base/tables.js';
import { meanOf, PARTS, totalOf } from '../base/timing/breakdown.js';
import {
  counted,
  formatBytes,
  formatCount,
  formatNumber,
  formatRate,
  formatSeconds,
  printable,
} from '../base/words.js';
import { programsPerSecond, replicaStepsPerSecond } from './json.js';

export const MOST_ROWS = 200;

const ENDINGS = {
  steps: '',
  stop: ', until the stop condition held',
  halted: ', until it halted',
  interrupted: ', until it was interrupted',
};

function section(table: Table): string[] {
  const more = table.rows.length - MOST_ROWS;
  const notes = more > 0 ? [`and ${formatCount(more)} more, which --json lists`] : [];
  return table.rows.length === 0 ? [] : tableLines({ ...table, rows: table.rows.slice(0, MOST_ROWS), notes });
}

const valueRows = (values: ReadonlyMap<string, number>, { precision }: RunResult): string[][] =>
  [...values].map(([name, value]) => [name, formatNumber(value, precision === 'f64' ? 15 : 7)]);

export const valueTable = (result: SwarmResult): Table => ({
  title: result.populations.length > 0 ? 'The skin' : 'Final values',
  rows: valueRows(result.values, result),
});

export function populationTable({ name, count, variables }: PopulationResult): Table {
  const width = [...variables.values()].some(({ nonFinite }) => nonFinite > 0) ? 5 : 4;
  const rows = [...variables].map(([variable, { min, mean, max, nonFinite }]) =>
    [variable, ...[min, mean, max].map((value) => formatNumber(value)), formatCount(nonFinite)].slice(
      0,
      width,
    ),
  );
  const header = ['variable', 'min', 'mean', 'max', 'not finite'].slice(0, width);
  return { title: `${name}: ${counted(count, 'replica')}`, header, rows };
}

export const objectTables = ({ environment, skin }: ActiveResult): Table[] =>
  Object.entries({ 'The skin': skin, 'The environment': environment }).map(([title, counts]) => ({
    title,
    rows: counts.size > 0 ? [...counts].map(([name, count]) => [name, formatCount(count)]) : [['(empty)']],
  }));

export function phaseTable({ time: { agents } }: RunResult): Table {
  const means = meanOf(agents);
  const rows = PARTS.map((part) => {
    const seconds = agents.map((agent) => agent[part]);
    return [
      part === 'network' || part === 'slowest' ? `wait: ${part}` : part,
      ...[Math.min(...seconds), means[part], Math.max(...seconds)].map(formatSeconds),
      `${((100 * means[part]) / totalOf(means)).toFixed(1)}%`,
    ];
  });
  const header = ['phase', 'min', 'mean', 'max', 'share'];
  return { title: `Where the time went, over ${counted(agents.length, 'agent')}`, header, rows };
}

function upkeepLines({ time: { checkpoints, moves }, lost, isMixed }: RunResult): string[] {
  const took = (noun: string, { count, seconds }: Pauses): string[] =>
    count > 0 ? [`${counted(count, noun)} took ${formatSeconds(seconds)}.`] : [];
  return [
    ...took('checkpoint', checkpoints),
    ...took('rebalancing', moves),
    ...(lost.length > 0 ? [printable(`Lost on the way: ${lost.join(', ')}.`)] : []),
    ...(isMixed ? ['Devices that round differently ran it, so it cannot be repeated to the bit.'] : []),
  ];
}

function ratesOf(result: SwarmResult): string {
  const rates = Object.entries({
    programs: programsPerSecond(result),
    'replica steps': replicaStepsPerSecond(result),
  })
    .filter(([, rate]) => rate > 0)
    .map(([what, rate]) => `${formatRate(rate)} ${what}`);
  return rates.length > 0 ? `: ${rates.join(' and ')} a second` : '';
}

export function summaryLines(result: AnyResult, totalSeconds: number): string[] {
  const { steps, time, precision } = result;
  const devices = printable([...new Set(result.devices)].join('; '));
  const resumed = time.firstStep > 0 ? ` (resumed at step ${formatCount(time.firstStep)})` : '';
  const [ran, where] = [
    `Ran ${counted(steps, 'step')}${resumed}${ENDINGS[result.ended]}`,
    `on ${result.backend} (${devices})`,
  ];
  const took = `Stepping took ${formatSeconds(time.seconds)} of ${formatSeconds(totalSeconds)}`;
  return [
    ...('membranes' in result
      ? [
          `${ran}, ${where}.`,
          `It ended with ${counted(result.membranes, 'membrane')}, the skin counted, after a peak of ${formatCount(result.peakMembranes)}.`,
          `${took}.`,
        ]
      : [`${ran}, in ${precision} ${where}.`, `${took}${ratesOf(result)}.`]),
    `In ${counted(time.rounds, 'round')}, ${formatBytes(time.bytesUp)} went up to the skin and ${formatBytes(time.bytesDown)} down.`,
    ...upkeepLines(result),
    ...(result.digest ? [`Digest: ${result.digest}`] : []),
  ];
}

const swarmTables = (result: SwarmResult): Table[] => [
  valueTable(result),
  ...result.populations.map(populationTable),
  { title: `Recorded after step ${formatCount(result.steps)}`, rows: valueRows(result.recorded, result) },
];

export function formatResult(result: AnyResult, totalSeconds: number): string {
  const tables = [
    ...('membranes' in result ? objectTables(result) : swarmTables(result)),
    ...(result.steps > result.time.firstStep ? [phaseTable(result)] : []),
  ];
  return [...tables.flatMap(section), ...summaryLines(result, totalSeconds), ''].join('\n');
}
