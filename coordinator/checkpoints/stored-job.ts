// The job of a checkpoint, from the texts and flags in it.
import { loadJob, stepsOf, type Job } from '../../src/formats/load.js';
import { flagPlace, InputError } from '../../src/model/errors.js';
import { formatCount } from '../../src/report/format.js';
import { readExtent, type Checkpoint } from './file.js';

/** A run may be resumed on another system than it began on. */
const portable = (path: string): string => path.replaceAll('\\', '/');

/** `steps` is a new total. The files' warnings were heard when the run began. */
export async function jobOf(checkpoint: Checkpoint, steps?: number): Promise<Job> {
  const { files, flags, step } = checkpoint.manifest;
  function* textsOf(wanted: string): Generator<string> {
    const file = files.find(({ path }) => portable(path) === portable(wanted));
    if (!file) throw new InputError(`${checkpoint.path} does not hold ${wanted}, which its model names`);
    for (const extent of file.text) yield readExtent(checkpoint, extent).toString();
  }
  const overrides = { ...flags, steps: steps ?? flags.steps };
  const job = await loadJob(portable(files[0].path), overrides, () => undefined, textsOf);
  if (stepsOf(job) >= step) return job;
  const fix = '--steps is the new total, not the number of further steps.';
  throw new InputError(
    `the checkpoint is at step ${formatCount(step)} already`,
    flagPlace('--steps', String(steps)),
    fix,
  );
}
