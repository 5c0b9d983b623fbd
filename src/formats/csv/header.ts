// Which columns of a CSV file are read.
import { InputError } from '../../model/errors.js';
import { LEAVES_GAP, MissingError, type Problems } from '../problems.js';
import { suggest } from '../suggest.js';
import { quote, type Text } from '../text.js';
import type { CsvRequest } from './csv-file.js';
import { isUnnamed, namesOf } from './layout.js';
import type { Batch } from './rows.js';

export interface Column extends Text {
  /** Its rank in a row. */
  readonly cell: number;
}

export interface Header {
  readonly width: number;
  readonly named: readonly Column[];
  /** Those that are read. */
  readonly columns: readonly Column[];
  /** Those that have no name, and so must have no values. */
  readonly nameless: readonly number[];
  /** It numbers the rows, as in the files that a run writes. */
  readonly counter?: Column;
}

const COUNTERS = { table: 'id', series: 'step' };

/** It is the batch's first row. */
export function headerOf(batch: Batch, { use, columns: wanted }: CsvRequest, problems: Problems): Header {
  const all = namesOf(batch.rows[0]).map((text, cell) => ({
    text,
    cell,
    at: () => batch.placeOf(0, cell),
  }));
  const named = all.filter(({ text }) => !isUnnamed(text));
  const counter = wanted ? undefined : named.find(({ text }) => text === COUNTERS[use]);
  const names = new Set(named.map(({ text }) => text));
  for (const { text, at } of wanted?.filter((name) => !names.has(name.text)) ?? [])
    problems.add(
      new InputError(`${batch.source.name} has no column ${quote(text)}`, at(), suggest(text, names)),
      LEAVES_GAP,
    );

  const columns = new Map<string, Column>();
  for (const column of named) {
    if (column === counter || wanted?.every(({ text }) => text !== column.text)) continue;
    if (columns.has(column.text))
      problems.add(new InputError(`there are two columns ${quote(column.text)}`, column.at()));
    else columns.set(column.text, column);
  }
  if (columns.size === 0) throw new MissingError('the header names no variable', batch.placeOf(0));
  // Those before the first name are an index.
  const nameless = wanted
    ? []
    : all.flatMap(({ text, cell }) => (isUnnamed(text) && cell > named[0].cell ? cell : []));
  return { width: all.length, named, columns: [...columns.values()], nameless, counter };
}
