// The job of a checkpoint: the texts and flags in it.
import { InputError } from '../../src/base/errors.js';
import type { Job, StoredTexts } from '../../src/formats/job.js';
import { flagsOfOverrides, overridesOfFlags, type Overrides } from '../../src/formats/overrides.js';
import { readExtent, type Append, type Checkpoint } from './file.js';
import type { Manifest } from './manifest.js';

/** A run may be resumed on another system than it began on. */
const portable = (path: string): string => path.replaceAll('\\', '/');

export const saveJob = (
  { overrides, sources }: Pick<Job, 'overrides' | 'sources'>,
  append: Append,
): Pick<Manifest, 'flags' | 'files'> => ({
  flags: flagsOfOverrides(overrides),
  files: sources.map((pages) => ({
    path: pages[0].name,
    text: pages.map(({ text }) => append(Buffer.from(text))),
  })),
});

/** All that it takes to load the job again. */
export function storedJob(checkpoint: Checkpoint): {
  path: string;
  overrides: Overrides;
  texts: StoredTexts;
} {
  const { files, flags } = checkpoint.manifest;
  function* texts(wanted: string): Generator<string> {
    const file = files.find(({ path }) => portable(path) === portable(wanted));
    if (!file) throw new InputError(`${checkpoint.path} does not hold ${wanted}, which its model names`);
    for (const extent of file.text) yield readExtent(checkpoint, extent).toString();
  }
  return { path: portable(files[0].path), overrides: overridesOfFlags(flags), texts };
}
