// What is told of a run of a numerical system.
import type { SwarmReader } from '../../../coordinator/numerical/reader.js';
import type { PopulationResult, SwarmResult } from '../../../coordinator/numerical/result.js';
import type { RunResult } from '../../../coordinator/result.js';
import { sum } from '../../base/sum.js';
import type { Table } from '../../base/tables.js';
import { counted, formatCount, formatNumber } from '../../base/words.js';
import type { Report } from '../outcome.js';
import { nonFiniteWarnings } from './non-finite.js';
import type { StateFiles } from './state-files.js';

export const valueRows = (values: ReadonlyMap<string, number>, { precision }: RunResult): string[][] =>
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

export const swarmTables = (result: SwarmResult): Table[] => [
  valueTable(result),
  ...result.populations.map(populationTable),
  { title: `Recorded after step ${formatCount(result.steps)}`, rows: valueRows(result.recorded, result) },
];

function fieldsOf({ values, populations, recorded }: SwarmResult): object {
  const described = populations.map(({ name, count, variables }) => {
    const entries = [...variables].map(
      ([variable, { min, mean, max, nonFinite }]) => [variable, { min, mean, max, nonFinite }] as const,
    );
    return [name, { count, variables: Object.fromEntries(entries) }] as const;
  });
  return {
    values: Object.fromEntries(values),
    populations: Object.fromEntries(described),
    recorded: Object.fromEntries(recorded),
  };
}

export function swarmReport(reader: SwarmReader, stateFiles?: StateFiles): Report {
  const { result } = reader;
  return {
    fields: fieldsOf(result),
    get tables() {
      return swarmTables(result);
    },
    remarks: [],
    warnings: nonFiniteWarnings(result),
    replicaCount: sum(result.populations.map(({ count }) => count)),
    sections: async () => (await import('./page.js')).swarmSections(result, await reader.samples()),
    writeState: () =>
      stateFiles?.write(result.precision, (population, columns) => reader.readState(population, columns)),
  };
}
