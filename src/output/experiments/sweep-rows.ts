// The results of a sweep, a row for each run and for each setting.
import { ENDINGS, type Outcomes } from '../../../coordinator/experiments/outcomes.js';
import { summaryOf, type Estimate } from '../../../coordinator/experiments/statistics.js';
import type { Table } from '../../base/tables.js';
import { counted, formatCount, formatNumber } from '../../base/words.js';
import type { Varied } from '../../formats/experiment.js';
import { byName, type Conditions, type Effort } from './conditions.js';

export interface Sweeping {
  readonly conditions: Conditions;
  /** [setting][varied name] */
  readonly values: Float64Array;
  readonly outcomes: Outcomes;
}

export interface Swept extends Sweeping {
  /** Where the settings are all the combinations of these. */
  readonly varied?: readonly Varied[];
  readonly effort: Effort;
}

export const settingOf = ({ conditions: { names }, values }: Sweeping, setting: number): Float64Array =>
  values.subarray(setting * names.length, (setting + 1) * names.length);

export function* endedRunsOf({ outcomes: { endings } }: Sweeping): Generator<number> {
  for (let run = 0; run < endings.length; run++) if (endings[run] > 0) yield run;
}

export function runOf(
  sweeping: Sweeping,
  run: number,
): { setting: Float64Array; seed: number; steps: number; ended: string; cause?: string; values: number[] } {
  const { outcomes, conditions } = sweeping;
  const cause = outcomes.causeOf(run);
  return {
    setting: settingOf(sweeping, Math.floor(run / outcomes.seedCount)),
    seed: conditions.firstSeed + (run % outcomes.seedCount),
    steps: outcomes.steps[run],
    ended: cause === undefined ? ENDINGS[outcomes.endings[run]] : 'failed',
    cause,
    values: outcomes.valuesOf(run),
  };
}

export function summaryObject(
  sweeping: Sweeping,
  setting: number,
): { set: Record<string, number>; runs: number; failed: number; values: Record<string, Estimate> } {
  const { runs, failed, values } = summaryOf(sweeping.outcomes, setting);
  return {
    set: byName(sweeping.conditions, settingOf(sweeping, setting)),
    runs,
    failed,
    values: Object.fromEntries(values),
  };
}

/** How many runs failed, and the first of them. */
export function failuresOf(sweeping: Sweeping): { count: number; first?: number } {
  const found: { count: number; first?: number } = { count: 0 };
  for (const run of endedRunsOf(sweeping))
    if (sweeping.outcomes.causeOf(run) !== undefined && found.count++ === 0) found.first = run;
  return found;
}

export function sweepSentences(sweeping: Sweeping): string[] {
  const [{ settingCount, seedCount, finishedCount, count }, failures] = [
    sweeping.outcomes,
    failuresOf(sweeping),
  ];
  return [
    `${counted(settingCount, 'setting')}, with ${counted(seedCount, 'seed')} each.`,
    ...(finishedCount < count
      ? [`It was interrupted after ${formatCount(finishedCount)} of ${counted(count, 'run')}.`]
      : []),
    ...(failures.first === undefined
      ? []
      : [
          `${counted(failures.count, 'run')} failed, and no mean counts them. In the first, ${sweeping.outcomes.causeOf(failures.first)}.`,
        ]),
  ];
}

function formatEstimate({ mean, high }: Estimate): string {
  return Number.isFinite(high)
    ? `${formatNumber(mean)} ± ${formatNumber(high - mean, 2)}`
    : formatNumber(mean);
}

/** Of the first settings and values. */
export function summaryTable(sweeping: Sweeping, most: { rows: number; values: number }): Table {
  const { conditions, outcomes } = sweeping;
  const rows = Array.from({ length: Math.min(most.rows, outcomes.settingCount) }, (_, setting) => {
    const { runs, failed, values } = summaryOf(outcomes, setting);
    return [
      ...Array.from(settingOf(sweeping, setting), (value) => formatNumber(value, 10)),
      ...[runs, failed].map(formatCount),
      ...[...values.values()]
        .slice(0, most.values)
        .map((estimate) => (runs > failed ? formatEstimate(estimate) : '')),
    ];
  });
  const isCut = outcomes.settingCount > most.rows || outcomes.columns.size > most.values;
  return {
    title: outcomes.seedCount > 1 ? 'Means over the seeds, with their 95% intervals' : 'The recorded values',
    header: [...conditions.names, 'runs', 'failed', ...[...outcomes.columns.keys()].slice(0, most.values)],
    rows,
    notes: isCut ? ['These are only the first. All are in summary.csv of --out, and in --json.'] : [],
  };
}
