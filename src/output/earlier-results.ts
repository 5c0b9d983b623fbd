// Whether a resumed run may write to a folder: only if the results there are its own.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { counted } from '../base/words.js';
import { stepsOf, type Job, type RecordRow } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';
import { csvHeader, csvLine, csvNumber } from './csv.js';
import { REPORT_NAME, RESULT_NAME } from './file-names.js';
import { recordTablesOf, type RecordTable } from './record-table.js';
import { identityOf, stepsOfSameRun } from './repeat.js';

/** What a checkpoint knows of its run. */
export interface ResumedRun {
  readonly precision: Precision;
  /** The rows up to the checkpoint's step. */
  readonly records: () => Iterable<readonly RecordRow[]>;
  /** The step of its first frame. */
  readonly firstFrame: number;
}

/** Stands in a folder until run.json does, so that a killed run's rows can be told from another's. */
export const UNFINISHED_NAME = '.unfinished';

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

/** Run folders of release 0.1 spell these numbers in another way. */
const respelled = (line: string): string =>
  line.replace(/Infinity|(?<![.\d])\d{19,}/g, (text) => csvNumber(Number(text)));

/** The rows in the file must be those that the checkpoint holds. */
async function objectionToRows(
  path: string,
  table: RecordTable,
  job: Job,
  resumed: ResumedRun,
): Promise<string | undefined> {
  const [input, own] = [createReadStream(path), linesOf(table, resumed)];
  let header = csvHeader(table.header);
  let isFirstRow = true;
  // The rows of the file's last step may differ: they were cut short, or that step was not due for a record.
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
      if (lastStep !== undefined || line === undefined || line === respelled(`${text}\n`)) continue;
      if (!line.startsWith(text) && !(step < parseInt(line))) return OF_ANOTHER_RUN;
      lastStep = step;
    }
    return undefined;
  } finally {
    input.destroy();
  }
}

function objectionToPage(path: string, { firstFrame }: ResumedRun): string | undefined {
  const first = holdsData(path)
    ? /<figure class="player" data-first="(\d+)"/.exec(readFileSync(path, 'utf8'))?.[1]
    : undefined;
  return Number(first) < firstFrame
    ? 'the checkpoint lacks its first frames, and those in report.html would be lost'
    : undefined;
}

/** Says what would be lost, if anything would. */
export async function objectionToResuming(
  folder: string,
  job: Job,
  resumed: ResumedRun,
): Promise<string | undefined> {
  const resultPath = join(folder, RESULT_NAME);
  const unfinished = join(folder, UNFINISHED_NAME);
  if (holdsData(unfinished) && readFileSync(unfinished, 'utf8') !== identityOf(job, resumed.precision))
    return OF_ANOTHER_RUN;
  let objection = holdsData(resultPath) ? objectionToResult(resultPath, job, resumed) : undefined;
  for (const table of recordTablesOf(job.recorded)) {
    const path = join(folder, table.name);
    if (holdsData(path)) objection ??= await objectionToRows(path, table, job, resumed);
  }
  return objection ?? objectionToPage(join(folder, REPORT_NAME), resumed);
}
