// The system of an experiment. Its files are read once, and then built anew for each setting that needs it.
import type { Subject, Variant } from '../../../coordinator/experiments/subject.js';
import { InputError, type Notice, type Warn } from '../../base/errors.js';
import type { Text } from '../../base/text.js';
import { fileOf } from '../../formats/job.js';
import { settingFor, type Overrides } from '../../formats/overrides.js';
import type { Precision } from '../api.js';
import type { LoadedSystem, Origin } from '../family.js';
import { loadSystem } from '../load-system.js';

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

/** The system under the first of some settings that it takes. If it takes none, the fault is likely the file's or a name's. */
export async function probe(
  source: Source,
  names: readonly Text[],
  tried: readonly Float64Array[],
  warn: Warn,
): Promise<LoadedSystem> {
  const errors: InputError[] = [];
  for (const values of tried) {
    const notices: Notice[] = [];
    try {
      const system = await load(source, names, values, false, (notice) => notices.push(notice));
      notices.forEach(warn);
      return system;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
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

/** Of the settings that it takes, the one with the largest system. That decides on the backend. */
export async function largestOf(
  subject: Subject,
  tried: readonly Float64Array[],
): Promise<[Variant, Float64Array]> {
  const [found, errors] = [new Array<[Variant, Float64Array]>(), new Array<InputError>()];
  for (const values of tried) {
    try {
      found.push([await subject.variantFor(values), values]);
      if (found[0][0].decisions?.name === '') break;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
    }
  }
  if (found.length === 0) throw errors[0];
  return found.reduce((largest, each) => (each[0].size > largest[0].size ? each : largest));
}
