// The result of a run, for a person.
import type { Pauses, PopulationResult, RunResult } from '../model/result.js';
import { PHASES } from '../timing/phases.js';
import {
  counted,
  formatBytes,
  formatCount,
  formatNumber,
  formatRate,
  formatSeconds,
  formatTable,
  printable,
} from './format.js';
import { programsPerSecond } from './json.js';

const MOST_ROWS = 200;

const ENDINGS = {
  steps: '',
  stop: ', until the stop condition held',
  interrupted: ', until it was interrupted',
};

function section(title: string, rows: readonly (readonly string[])[], header?: readonly string[]): string[] {
  if (rows.length === 0) return [];
  const table = formatTable([...(header ? [header] : []), ...rows.slice(0, MOST_ROWS)]);
  const more =
    rows.length > MOST_ROWS ? [`  and ${formatCount(rows.length - MOST_ROWS)} more, which --json lists`] : [];
  return [printable(title), ...table, ...more, ''];
}

function populationSection({ name, count, variables }: PopulationResult): string[] {
  const width = [...variables.values()].some(({ nonFinite }) => nonFinite > 0) ? 5 : 4;
  const rows = [...variables].map(([variable, { min, mean, max, nonFinite }]) =>
    [variable, ...[min, mean, max].map((value) => formatNumber(value)), formatCount(nonFinite)].slice(
      0,
      width,
    ),
  );
  return section(
    `${name}: ${counted(count, 'replica')}`,
    rows,
    ['variable', 'min', 'mean', 'max', 'not finite'].slice(0, width),
  );
}

function phaseSection({ time }: RunResult): string[] {
  const rows = PHASES.map((phase) => {
    const seconds = time.agents.map((agent) => agent[phase]);
    return {
      phase,
      min: Math.min(...seconds),
      mean: seconds.reduce((a, b) => a + b) / seconds.length,
      max: Math.max(...seconds),
    };
  });
  const total = rows.reduce((sum, { mean }) => sum + mean, 0);
  return section(
    `Where the time went, over ${counted(time.agents.length, 'agent')}`,
    rows.map(({ phase, min, mean, max }) => [
      phase,
      ...[min, mean, max].map(formatSeconds),
      `${((100 * mean) / total).toFixed(1)}%`,
    ]),
    ['phase', 'min', 'mean', 'max', 'share'],
  );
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

export function formatResult(result: RunResult, totalSeconds: number): string {
  const { steps, time, precision } = result;
  const valueRows = (values: ReadonlyMap<string, number>): string[][] =>
    [...values].map(([name, value]) => [name, formatNumber(value, precision === 'f64' ? 15 : 7)]);
  const devices = printable([...new Set(result.devices)].join('; '));
  const resumed = time.firstStep > 0 ? ` (resumed at step ${formatCount(time.firstStep)})` : '';
  return [
    ...section(result.populations.length > 0 ? 'The skin' : 'Final values', valueRows(result.values)),
    ...result.populations.flatMap(populationSection),
    ...section(`Recorded after step ${formatCount(steps)}`, valueRows(result.recorded)),
    ...(steps > time.firstStep ? phaseSection(result) : []),
    `Ran ${counted(steps, 'step')}${resumed}${ENDINGS[result.ended]}, in ${precision} on ${result.backend} (${devices}).`,
    `Stepping took ${formatSeconds(time.seconds)} of ${formatSeconds(totalSeconds)}: ${formatRate(programsPerSecond(result))} programs a second.`,
    `In ${counted(time.rounds, 'round')}, ${formatBytes(time.bytesUp)} went up to the skin and ${formatBytes(time.bytesDown)} down.`,
    ...upkeepLines(result),
    ...(result.digest ? [`Digest: ${result.digest}`] : []),
    '',
  ].join('\n');
}

/** Infinity and NaN are never silent. */
export function nonFiniteWarnings({ values, populations }: RunResult): string[] {
  const others = ({ length }: unknown[]): string =>
    length > 0 ? `; ${counted(length, 'other variable')} too` : '';
  const warnings: string[] = [];
  const [first, ...rest] = [...values].filter(([, value]) => !Number.isFinite(value));
  if (first)
    warnings.push(
      `${first[0]} ended as ${first[1]}${rest.length > 0 ? `, and ${formatCount(rest.length)} more are not finite` : ''}`,
    );
  for (const { name, variables } of populations) {
    const [worst, ...more] = [...variables].filter(([, { nonFinite }]) => nonFinite > 0);
    if (!worst) continue;
    const [variable, { nonFinite, firstNonFiniteId }] = worst;
    warnings.push(
      `${variable} ended as NaN or Infinity in ${counted(nonFinite, 'replica')} of ${name}, first in replica ${firstNonFiniteId}${others(more)}`,
    );
  }
  return warnings;
}
