// The tables, series, links and images in a checkpoint. A table's values are left out, since they were only the first state.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../src/base/errors.js';
import { rowPiecesOf } from '../../src/base/number-table.js';
import { Problems } from '../../src/base/problems.js';
import { textAt, type Text } from '../../src/base/text.js';
import type { CsvFile, CsvRequest } from '../../src/formats/numerical/csv/csv-file.js';
import { readCsv } from '../../src/formats/numerical/csv/read-csv.js';
import { readLinks } from '../../src/formats/numerical/csv/read-links.js';
import { Spool } from '../../src/formats/numerical/csv/spool.js';
import type { SwarmJob } from '../../src/formats/numerical/load.js';
import { readExtent, storedState, type Append, type Checkpoint } from '../checkpoints/file.js';
import { STORED_DATA, type StoredSwarm } from './checkpoint-format.js';

type StoredCsv = NonNullable<StoredSwarm['csvFiles']>[number];

/** An experiment begins many times, and so keeps its tables. */
export const saveData = (
  { csvFiles, images }: Pick<SwarmJob, 'csvFiles' | 'images'>,
  append: Append,
  keepsTables = false,
): Pick<StoredSwarm, 'csvFiles' | 'images'> => ({
  csvFiles: csvFiles.map(({ owner, use, path, sha256, text, columns, rowCount, values }) => ({
    ...{ owner, use, path, sha256, rowCount },
    text: text === undefined ? undefined : append(Buffer.from(text)),
    columns: columns.map((column) => column.text),
    rows:
      (keepsTables || use !== 'table') && values
        ? Array.from(rowPiecesOf(values), (piece) => append(piece))
        : [],
  })),
  images:
    images.size > 0 ? Array.from(images, ([path, { bytes }]) => ({ path, bytes: append(bytes) })) : undefined,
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
    const read = (request.use === 'links' ? readLinks : readCsv)(
      stored.path,
      [text],
      request,
      new Problems(() => undefined, errors),
    );
    const names = read.columns.map((column) => column.text);
    if (errors.length === 0 && read.rowCount === stored.rowCount && isDeepStrictEqual(names, stored.columns))
      return { text: read.text, delimiter: read.delimiter };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return {};
}

export function csvFileOf(checkpoint: Checkpoint, request: CsvRequest): CsvFile {
  const { owner, use, file } = request;
  const stored = storedState(checkpoint, STORED_DATA).csvFiles?.find(
    (each) => each.owner === owner && each.use === use,
  );
  const values =
    stored && (use !== 'table' || stored.rows.length > 0) ? new Spool(stored.columns.length) : undefined;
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

export function imageOf(checkpoint: Checkpoint, name: Text): Buffer {
  const stored = storedState(checkpoint, STORED_DATA).images?.find(({ path }) => path === name.text);
  if (stored) return readExtent(checkpoint, stored.bytes);
  throw new InputError(`${checkpoint.path} does not hold ${name.text}, which its scenario names`);
}
