// Reads a CSV file of numbers in one pass, and in bounded memory.
import { createHash } from 'node:crypto';
import { InputError, type Source } from '../../model/errors.js';
import { MAX_EMBEDDED_CHARACTERS } from '../../model/limits.js';
import type { Problems } from '../problems.js';
import type { CsvFile, CsvRequest } from './csv-file.js';
import { headerOf } from './header.js';
import { layoutOf } from './layout.js';
import { RowReader } from './row-reader.js';
import { batchesOf } from './rows.js';

/** The header is looked for in so much. */
const SAMPLED_CHARACTERS = 2 ** 16;

function readRows(path: string, texts: Iterator<string>, request: CsvRequest, problems: Problems): RowReader {
  let start = '';
  for (let next; start.length < SAMPLED_CHARACTERS && !(next = texts.next()).done;) start += next.value;
  const lines = start.split('\n');
  const from = (line: number): Source => ({
    name: path,
    text: lines.slice(line).join('\n'),
    linesBefore: line,
  });
  const layout = layoutOf(lines, request);
  if (!layout) {
    const why = start.trim()
      ? 'the file has no header: its first row must name the columns'
      : 'the file is empty';
    throw new InputError(why, { source: from(0), offset: 0 });
  }
  const { delimiter, headerLine, oddLine } = layout;
  if (oddLine !== undefined) {
    const message = `row ${oddLine + 1} is skipped, since row ${headerLine + 1} is taken for the header`;
    problems.warn({ message, place: { source: from(oddLine), offset: 0 } });
  }

  let reader: RowReader | undefined;
  for (const batch of batchesOf(from(headerLine), texts, delimiter)) {
    const firstRow = reader ? 0 : 1;
    reader ??= new RowReader(headerOf(batch, request, problems), delimiter, request, problems);
    reader.take(batch, firstRow);
  }
  reader?.finish();
  if (reader?.hasRows) return reader;
  throw new InputError('the file has no rows of numbers below its header', {
    source: from(headerLine),
    offset: 0,
  });
}

export function readCsv(
  path: string,
  texts: Iterable<string>,
  request: CsvRequest,
  problems: Problems,
): CsvFile {
  const hash = createHash('sha256');
  let kept: string | undefined = '';
  function* noted(): Generator<string> {
    for (const text of texts) {
      hash.update(text);
      kept =
        kept !== undefined && kept.length + text.length <= MAX_EMBEDDED_CHARACTERS ? kept + text : undefined;
      yield text;
    }
  }
  const stream = noted();
  try {
    const { header, spool } = readRows(path, stream, request, problems);
    const { owner, use } = request;
    return {
      owner,
      use,
      path,
      sha256: hash.digest('hex'),
      text: kept,
      columns: header.columns,
      rowCount: spool.rowCount,
      values: spool,
    };
  } finally {
    // This closes the file.
    stream.return(undefined);
  }
}
