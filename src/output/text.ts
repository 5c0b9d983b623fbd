// The result of a run, for a person.
import type { Pauses, RunResult } from '../../coordinator/result.js';
import { tableLines, type Table } from '../base/tables.js';
import { meanOf, PARTS, totalOf } from '../base/timing/breakdown.js';
import { counted, formatBytes, formatCount, formatRate, formatSeconds, printable } from '../base/words.js';
import { perSecond } from './json.js';
import type { Outcome } from './outcome.js';

export const MOST_ROWS = 200;

const ENDINGS = {
  steps: '',
  stop: ', until the stop condition held',
  halted: ', until it halted',
  interrupted: ', until it was interrupted',
};

function section(table: Table): string[] {
  const more = table.rows.length - MOST_ROWS;
  const notes = more > 0 ? [`and ${formatCount(more)} more, which --json lists`] : table.notes;
  return table.rows.length === 0 && !notes
    ? []
    : tableLines({ ...table, rows: table.rows.slice(0, MOST_ROWS), notes });
}

export function phaseTable({ time: { agents } }: Pick<RunResult, 'time'>): Table {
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

function ratesOf({ result, replicaCount }: Outcome): string {
  const rates = Object.entries({ programs: result.programCount, 'replica steps': replicaCount }).flatMap(
    ([what, count]) => {
      const rate = perSecond(count, result);
      return rate > 0 ? `${formatRate(rate)} ${what}` : [];
    },
  );
  return rates.length > 0 ? `: ${rates.join(' and ')} a second` : '';
}

export function endingLines({ job, result, remarks }: Outcome): string[] {
  const { steps, time, precision } = result;
  const devices = printable([...new Set(result.devices)].join('; '));
  const resumed = time.firstStep > 0 ? ` (resumed at step ${formatCount(time.firstStep)})` : '';
  return [
    `Ran ${counted(steps, 'step')}${resumed}${ENDINGS[result.ended]}, ${job.isExact ? '' : `in ${precision} `}on ${result.backend} (${devices}).`,
    ...remarks,
  ];
}

export function timeLines(outcome: Outcome): string[] {
  const { job, result, totalSeconds } = outcome;
  const { time } = result;
  const took = (noun: string, { count, seconds }: Pauses): string[] =>
    count > 0 ? [`${counted(count, noun)} took ${formatSeconds(seconds)}.`] : [];
  return [
    `Stepping took ${formatSeconds(time.seconds)} of ${formatSeconds(totalSeconds)}${job.isExact ? '' : ratesOf(outcome)}.`,
    `In ${counted(time.rounds, 'round')}, ${formatBytes(time.bytesUp)} went up to the skin and ${formatBytes(time.bytesDown)} down${time.peerTraffic.bytes > 0 ? `, and ${formatBytes(time.peerTraffic.bytes)} from agent to agent` : ''}.`,
    ...took('checkpoint', time.checkpoints),
    ...took('rebalancing', time.moves),
    ...(time.frames.count > 0
      ? [`Taking the frames of the view took ${formatSeconds(time.frames.seconds)}.`]
      : []),
  ];
}

/** What bears on repeating the run. */
export const digestLines = ({ result: { lost, isMixed, digest } }: Outcome): string[] => [
  ...(lost.length > 0 ? [printable(`Lost on the way: ${lost.join(', ')}.`)] : []),
  ...(isMixed ? ['Devices that round differently ran it, so it cannot be repeated to the bit.'] : []),
  ...(digest ? [`Digest: ${digest}`] : []),
];

export function formatResult(outcome: Outcome): string {
  const { result } = outcome;
  const tables = [
    ...outcome.tables,
    ...(result.steps > result.time.firstStep ? [phaseTable(result), ...(outcome.timeTables ?? [])] : []),
  ];
  return [
    ...tables.flatMap(section),
    ...[endingLines, timeLines, digestLines].flatMap((lines) => lines(outcome)),
    '',
  ].join('\n');
}
