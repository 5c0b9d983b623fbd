// The tables of a numerical run's result.
import type { PopulationResult, SwarmResult } from '../../../coordinator/numerical/result.js';
import type { RunResult } from '../../../coordinator/result.js';
import type { Table } from '../../base/tables.js';
import { counted, formatCount, formatNumber } from '../../base/words.js';
import { forceErrorTable } from './forces.js';

const valueRows = (values: ReadonlyMap<string, number>, { precision }: RunResult): string[][] =>
  [...values].map(([name, value]) => [name, formatNumber(value, precision === 'f64' ? 15 : 7)]);

export const valueTable = (result: SwarmResult): Table => ({
  title: result.populations.length > 0 ? 'The skin' : 'Final values',
  rows: valueRows(result.values, result),
});

/** `kinds` says what a variable is that has no finite value, where that is known. */
export function populationTable(
  { name, count, variables }: PopulationResult,
  kinds?: ReadonlyMap<string, string>,
): Table {
  if (count === 0)
    return { title: `${name}: 0 replicas`, rows: [], notes: ['None lives, so it has no values.'] };
  const width = [...variables.values()].some(({ nonFinite }) => nonFinite > 0) ? 5 : 4;
  const rows = [...variables].map(([variable, { min, mean, max, nonFinite }]) =>
    [
      variable,
      ...[min, mean, max].map((value) =>
        nonFinite < count ? formatNumber(value) : (kinds?.get(variable) ?? '-'),
      ),
      formatCount(nonFinite),
    ].slice(0, width),
  );
  const header = ['variable', 'min', 'mean', 'max', 'not finite'].slice(0, width);
  return { title: `${name}: ${counted(count, 'replica')}`, header, rows };
}

export const swarmTables = (result: SwarmResult): Table[] => [
  valueTable(result),
  ...result.populations.map((population) => populationTable(population)),
  { title: `Recorded after step ${formatCount(result.steps)}`, rows: valueRows(result.recorded, result) },
  forceErrorTable(result),
];
