// What is told of a run's forces: their errors, and where their time went.
import type { ForceResult, SwarmResult } from '../../../coordinator/numerical/result.js';
import { sum } from '../../base/sum.js';
import type { Table } from '../../base/tables.js';
import { formatCount, formatSeconds } from '../../base/words.js';
import { STAGES } from '../../numerical/forces/stages.js';

const format = (share?: number): string =>
  share === undefined || share === 0 ? String(share ?? '-') : share.toExponential(1);

export const forceErrorTable = ({ forces }: SwarmResult): Table => ({
  title: 'Errors of the forces in the last step, against a direct sum in f64',
  header: ['force', 'summed', 'sample', 'allowed', 'pull: RMS', 'largest', 'potential: RMS', 'largest'],
  rows: forces.flatMap(({ name, error, measured }) => {
    if (!measured) return [];
    const { isDirect, sampled, pull, potential } = measured;
    const errors = [error, pull.rms, pull.largest, potential?.rms, potential?.largest];
    return [[name, isDirect ? 'directly' : 'by a tree', formatCount(sampled), ...errors.map(format)]];
  }),
});

const secondsIn = ({ forceSeconds }: SwarmResult, stage: number): number[] =>
  forceSeconds.map((own) => own[stage]);

const meanOf = (seconds: readonly number[]): number => sum(seconds) / seconds.length;

export function forceTimeTables(result: SwarmResult): Table[] {
  const rows = STAGES.map((name, stage) => {
    const seconds = secondsIn(result, stage);
    return [
      name,
      ...[Math.min(...seconds), meanOf(seconds), Math.max(...seconds)].map(formatSeconds),
      `${((100 * meanOf(seconds)) / result.time.seconds).toFixed(1)}%`,
    ];
  });
  return result.forces.length > 0
    ? [{ title: 'Of that, the forces took', header: ['stage', 'min', 'mean', 'max', 'share'], rows }]
    : [];
}

export function forceFields(result: SwarmResult): { fields: object; timing: object } {
  const described = ({ name, error, measured }: ForceResult): [string, object] => {
    const { isDirect, ...errors } = measured ?? {};
    return [name, { error, measured: measured && { method: isDirect ? 'direct' : 'tree', ...errors } }];
  };
  const stages = STAGES.map((name, stage): [string, number] => [name, meanOf(secondsIn(result, stage))]);
  return result.forces.length > 0
    ? {
        fields: { forces: Object.fromEntries(result.forces.map(described)) },
        timing: { forces: Object.fromEntries(stages) },
      }
    : { fields: {}, timing: {} };
}

export const forceWarnings = ({ forces, precision }: SwarmResult): string[] =>
  forces.flatMap(({ name, error, measured }) =>
    (['pull', 'potential'] as const).flatMap((part) =>
      !measured?.[part] || measured[part].rms <= error
        ? []
        : `the ${part} of ${name} had an error of ${format(measured[part].rms)} in the last step, and ${format(error)} was allowed${precision === 'f32' ? '; f64 rounds less, and holds larger and smaller numbers' : ''}`,
    ),
  );
