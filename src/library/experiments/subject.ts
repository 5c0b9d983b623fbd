// The system of an experiment. Its files are read once, and then built anew for each setting that needs it.
import type { Subject, Variant } from '../../../coordinator/experiments/subject.js';
import { InputError, type Notice, type Warn } from '../../base/errors.js';
import type { Text } from '../../base/text.js';
import { fileOf } from '../../formats/job.js';
import { settingFor, type Overrides } from '../../formats/overrides.js';
import type { Precision } from '../api.js';
import type { LoadedSystem, Origin } from '../family.js';
import { loadSystem } from '../load-system.js';

/** An error that so many settings share has nothing to do with them. */
const ALIKE_ERRORS = 8;

const COMPARED_COUNT = 3;

/** Where a system comes from. */
export interface Source {
  readonly path: string;
  readonly overrides: Overrides;
  readonly origin?: Origin;
}

export function sourceOf({ job }: LoadedSystem, overrides: Overrides): Source {
  const texts: Origin['texts'] = (path) =>
    job.sources.find(([{ name }]) => name === path)?.map(({ text }) => text);
  return { path: fileOf(job), overrides, origin: { texts, earlier: job } };
}

function load(
  { path, overrides, origin }: Source,
  names: readonly Text[],
  values: ArrayLike<number>,
  isVaried: boolean,
  warn: Warn = () => undefined,
): Promise<LoadedSystem> {
  const set = [
    ...(overrides.set ?? []),
    ...names.map((name, rank) => settingFor(name, values[rank], isVaried ? rank : undefined)),
  ];
  return loadSystem(path, { ...overrides, set }, warn, origin);
}

/** Gives what the first few settings that the system takes come to. If it takes none, the fault is likely the file's or a name's. */
async function firstTaken<T>(
  sample: readonly Float64Array[],
  isEnough: (found: readonly T[]) => boolean,
  read: (values: Float64Array) => Promise<T>,
): Promise<T[]> {
  const [found, errors] = [new Array<T>(), new Array<InputError>()];
  for (const values of sample) {
    try {
      found.push(await read(values));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
    const isHopeless =
      errors.length === ALIKE_ERRORS && errors.every(({ message }) => message === errors[0].message);
    if (found.length > 0 ? isEnough(found) : isHopeless) break;
  }
  if (found.length === 0) throw errors[0];
  return found;
}

/** The system under some setting, with the warnings of reading it. */
export async function probe(
  source: Source,
  names: readonly Text[],
  sample: readonly Float64Array[],
): Promise<[LoadedSystem, Notice[]]> {
  const [first] = await firstTaken<[LoadedSystem, Notice[]]>(
    sample,
    () => true,
    async (values) => {
      const notices: Notice[] = [];
      return [await load(source, names, values, false, (notice) => notices.push(notice)), notices];
    },
  );
  return first;
}

export const subjectOf = (
  source: Source,
  names: readonly Text[],
  precision: Precision,
  objective?: Text,
): Subject => ({
  valueCount: names.length,
  variantFor: async (values) =>
    (await load(source, names, values, true)).variant(precision, names.length, objective),
  loneRunFor: async (values, seed) =>
    (await load({ ...source, overrides: { ...source.overrides, seed } }, names, values, false)).loneRun(
      precision,
      objective,
    ),
});

/** Of a few settings, the one with the largest system. That decides on the backend. */
export async function largestOf(
  subject: Subject,
  sample: readonly Float64Array[],
): Promise<[Variant, Float64Array]> {
  const found = await firstTaken<[Variant, Float64Array]>(
    sample,
    (some) => some.length === COMPARED_COUNT || some[0][0].decisions?.name === '',
    async (values) => [await subject.variantFor(values), values],
  );
  return found.reduce((largest, each) => (each[0].size > largest[0].size ? each : largest));
}
