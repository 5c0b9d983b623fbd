// How a table's time and memory grow with its rows.
import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { formatBytes, formatCount, formatSeconds } from '../src/base/words.js';
import { printTable, scratchPath, times, verdict, vesicle } from './harness.js';

const COLUMNS = [...'abcdefgh'];
const ROWS = 1_000_000;
const ROWS_AT_ONCE = 10_000;

/** With all the digits of f64, as pandas writes them. Gives their mean. */
function writeTable(path: string, rows: number): number {
  let sum = 0;
  const cell = (): number => {
    const value = 200 * Math.random() - 50;
    sum += value;
    return value;
  };
  writeFileSync(path, `${COLUMNS.join()}\n`);
  for (let done = 0; done < rows; done += ROWS_AT_ONCE)
    appendFileSync(
      path,
      Array.from({ length: ROWS_AT_ONCE }, () => `${COLUMNS.map(cell).join()}\n`).join(''),
    );
  return sum / rows / COLUMNS.length;
}

export function csvTables(): void {
  let firstSeconds: number | undefined;
  const rows = [ROWS, 10 * ROWS].map((count) => {
    const [table, scenario] = [scratchPath('table.csv'), scratchPath('table.yaml')];
    const written = writeTable(table, count);
    writeFileSync(scenario, JSON.stringify({ populations: { p: { table } } }));
    const {
      timing: { totalSeconds },
      peakBytes,
      mean,
    } = vesicle(scenario, '--steps', 0, '--backend', 'cpu', '--agents', 2);
    if (!(Math.abs(mean / written - 1) < 1e-9))
      throw new Error(`the table's mean is ${written}, and the run's ${mean}`);
    const [bytes, growth] = [statSync(table).size, totalSeconds / (firstSeconds ??= totalSeconds)];
    rmSync(table);
    const isMet = count === ROWS ? totalSeconds <= 5 : growth <= 12;
    return [
      formatCount(count),
      formatBytes(bytes),
      formatSeconds(totalSeconds),
      times(growth),
      formatBytes(peakBytes),
      verdict(isMet),
    ];
  });
  printTable('A table of eight columns, onto two agents (targets: 5 s, then at most 12x that)', [
    ['rows', 'file', 'whole run', 'against the first', "the coordinator's peak", ''],
    ...rows,
  ]);
}
