// Whether the results in a folder are those of the run that is resumed, which it will only write again and add to.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { counted } from '../base/words.js';
import { stepsOf, type Job, type RecordRow } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';
import { csvHeader, csvLine } from './csv.js';
import { recordTablesOf, type RecordTable } from './record-table.js';
import { stepsOfSameRun } from './repeat.js';

/** What a checkpoint knows of its run. */
export interface ResumedRun {
  readonly precision: Precision;
  /** Up to its step. */
  readonly records: () => Iterable<readonly RecordRow[]>;
}

export const RESULT_NAME = 'run.json';

export function holdsData(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && stats.size > 0;
}

const OF_ANOTHER_RUN = 'the folder holds the results of another run';

function objectionToResult(path: string, job: Job, { precision }: ResumedRun): string | undefined {
  let stored: unknown;
  try {
    stored = JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return OF_ANOTHER_RUN;
  }
  const steps = stepsOfSameRun(stored, job, precision);
  if (steps === undefined) return OF_ANOTHER_RUN;
  return steps > stepsOf(job)
    ? `the folder holds the results of a longer run, of ${counted(steps, 'step')}`
    : undefined;
}

function* linesOf({ rowsOf }: RecordTable, { records }: ResumedRun): Generator<string, undefined> {
  for (const rows of records()) yield* rows.flatMap(rowsOf).map(csvLine);
}

/** Earlier releases spelt it out. */
const withInf = (line: string): string => line.replaceAll('Infinity', 'inf');

/** A killed run leaves no run.json, so its rows are all there is to know it by. */
async function objectionToRows(
  path: string,
  table: RecordTable,
  job: Job,
  resumed: ResumedRun,
): Promise<string | undefined> {
  const [input, own] = [createReadStream(path), linesOf(table, resumed)];
  let header = csvHeader(table.header);
  let isFirstRow = true;
  /** A file may end with a row that was cut short, or with those of a last step that was not due for a record. */
  let lastStep: number | undefined;
  try {
    for await (const text of createInterface({ input })) {
      if (header) {
        if (!header.startsWith(text)) return OF_ANOTHER_RUN;
        header = header.slice(text.length + 1);
        continue;
      }
      const [line, step] = [own.next().value, parseInt(text)];
      if (isFirstRow && step === 0 && !line?.startsWith('0'))
        return 'the checkpoint lacks its first records, and those in this folder would be lost';
      isFirstRow = false;
      if (step > stepsOf(job)) return 'the folder holds the results of a longer run';
      if (lastStep !== undefined && step !== lastStep) return OF_ANOTHER_RUN;
      if (lastStep !== undefined || line === undefined || withInf(line) === withInf(`${text}\n`)) continue;
      if (!line.startsWith(text) && !(step < parseInt(line))) return OF_ANOTHER_RUN;
      lastStep = step;
    }
    return undefined;
  } finally {
    input.destroy();
  }
}

/** Says what would be lost, if anything would. */
export async function objectionToResuming(
  folder: string,
  job: Job,
  resumed: ResumedRun,
): Promise<string | undefined> {
  const resultPath = join(folder, RESULT_NAME);
  let objection = holdsData(resultPath) ? objectionToResult(resultPath, job, resumed) : undefined;
  for (const table of recordTablesOf(job.recorded)) {
    const path = join(folder, table.name);
    if (holdsData(path)) objection ??= await objectionToRows(path, table, job, resumed);
  }
  return objection;
}
