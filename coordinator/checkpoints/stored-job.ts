// The job of a checkpoint: the texts and flags in it.
import { isDeepStrictEqual } from 'node:util';
import { flagPlace, InputError } from '../../src/base/errors.js';
import { rowPiecesOf } from '../../src/base/number-table.js';
import { Problems } from '../../src/base/problems.js';
import { textAt } from '../../src/base/text.js';
import { formatCount } from '../../src/base/words.js';
import type { CsvFile, CsvRequest } from '../../src/formats/numerical/csv/csv-file.js';
import { readCsv } from '../../src/formats/numerical/csv/read-csv.js';
import { Spool } from '../../src/formats/numerical/csv/spool.js';
import { loadJob, stepsOf, type Job } from '../../src/formats/numerical/load.js';
import { readExtent, type Append, type Checkpoint } from './file.js';
import type { Manifest } from './manifest.js';

type StoredCsv = NonNullable<Manifest['csvFiles']>[number];

/** A run may be resumed on another system than it began on. */
const portable = (path: string): string => path.replaceAll('\\', '/');

/** A table's values are left out: they were only the first state. */
export const saveJob = (
  { overrides, sources, csvFiles }: Job,
  append: Append,
): Pick<Manifest, 'flags' | 'files' | 'csvFiles'> => ({
  flags: overrides,
  files: sources.map((pages) => ({
    path: pages[0].name,
    text: pages.map(({ text }) => append(Buffer.from(text))),
  })),
  csvFiles: csvFiles.map(({ owner, use, path, sha256, text, columns, rowCount, values }) => ({
    ...{ owner, use, path, sha256, rowCount },
    text: text === undefined ? undefined : append(Buffer.from(text)),
    columns: columns.map((column) => column.text),
    rows: use === 'series' && values ? Array.from(rowPiecesOf(values), (piece) => append(piece)) : [],
  })),
});

/**
 * An earlier release stored the whole file, so only the cells that are read go on. A text that no longer reads
 * as it did is dropped: the run does not need it.
 */
function excerptOf(
  text: string,
  stored: StoredCsv,
  request: CsvRequest,
): Pick<CsvFile, 'text' | 'delimiter'> {
  const errors: InputError[] = [];
  try {
    const read = readCsv(stored.path, [text], request, new Problems(() => undefined, errors));
    const names = read.columns.map((column) => column.text);
    if (errors.length === 0 && read.rowCount === stored.rowCount && isDeepStrictEqual(names, stored.columns))
      return { text: read.text, delimiter: read.delimiter };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return {};
}

function csvFileOf(checkpoint: Checkpoint, request: CsvRequest): CsvFile {
  const { owner, use, file } = request;
  const stored = checkpoint.manifest.csvFiles?.find((each) => each.owner === owner && each.use === use);
  const values = stored && use === 'series' ? new Spool(stored.columns.length) : undefined;
  for (const extent of stored?.rows ?? [])
    values?.append(new Float64Array(readExtent(checkpoint, extent).buffer));
  if (!stored || (values && values.rowCount !== stored.rowCount))
    throw new InputError(`${checkpoint.path} does not hold ${file.text}, which its scenario names`);
  return {
    ...stored,
    text: undefined,
    ...(stored.text && excerptOf(readExtent(checkpoint, stored.text).toString(), stored, request)),
    columns: stored.columns.map((name) => textAt(name, file.at())),
    values,
  };
}

/** The files' warnings were heard when the run began. `steps` is a new total. */
export async function jobOf(
  checkpoint: Checkpoint,
  { steps, fold }: Pick<Job['overrides'], 'steps' | 'fold'> = {},
): Promise<Job> {
  const { files, flags, step } = checkpoint.manifest;
  function* textsOf(wanted: string): Generator<string> {
    const file = files.find(({ path }) => portable(path) === portable(wanted));
    if (!file) throw new InputError(`${checkpoint.path} does not hold ${wanted}, which its model names`);
    for (const extent of file.text) yield readExtent(checkpoint, extent).toString();
  }
  const overrides = { ...flags, steps: steps ?? flags.steps, fold: fold ?? flags.fold };
  const job = await loadJob(portable(files[0].path), overrides, () => undefined, {
    texts: textsOf,
    csv: (request) => csvFileOf(checkpoint, request),
  });
  if (stepsOf(job) >= step) return job;
  const fix = '--steps is the new total, not the number of further steps.';
  throw new InputError(
    `the checkpoint is at step ${formatCount(step)} already`,
    flagPlace('--steps', String(steps)),
    fix,
  );
}
