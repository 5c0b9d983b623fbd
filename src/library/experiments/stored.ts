// What is stored of an experiment, so that `resume` can go on with it and knows its files.
import { createHash } from 'node:crypto';
import type { Append } from '../../../coordinator/checkpoints/file.js';
import { EMPTY_JOURNAL } from '../../../coordinator/checkpoints/journal.js';
import type { Manifest } from '../../../coordinator/checkpoints/manifest.js';
import { saveJob } from '../../../coordinator/checkpoints/stored-job.js';
import type { Placement } from '../../../coordinator/placement.js';
import type { Warn } from '../../base/errors.js';
import { RELEASE } from '../../base/package.js';
import { describeRounding } from '../../devices/device-info.js';
import type { ExperimentFlags } from '../../formats/experiment.js';
import type { Job } from '../../formats/job.js';
import { flagsOfOverrides, type Overrides } from '../../formats/overrides.js';
import type { Precision } from '../api.js';
import type { LoadedSystem } from '../family.js';

/** A hash of all that decides its results. */
export function identityOf(
  { overrides, sources, dataFiles }: Job,
  flags: ExperimentFlags,
  precision: Precision,
): string {
  const given = Object.entries({ ...flagsOfOverrides(overrides), ...flags, precision }).filter(
    ([, value]) => value !== undefined,
  );
  const hash = createHash('sha256').update(
    given
      .map((entry) => JSON.stringify(entry))
      .sort()
      .join(),
  );
  for (const { sha256 } of dataFiles) hash.update(sha256);
  for (const { text } of sources.flat()) hash.update(text);
  return hash.digest('hex');
}

/** The system was read for one setting, which `overrides` lack. */
export async function manifestOf(
  system: LoadedSystem,
  { overrides, flags, precision }: { overrides: Overrides; flags: ExperimentFlags; precision: Precision },
  { backend, roundings }: Placement,
  append: Append,
): Promise<Manifest> {
  return {
    ...{ format: 4, release: RELEASE, step: 0, records: EMPTY_JOURNAL },
    ...{ experiment: flags, precision, backend, kinds: roundings },
    ...saveJob({ sources: system.job.sources, overrides }, append),
    ...(await system.saveData(append)),
  };
}

export function warnOfOtherRounding({ kinds }: Manifest, { roundings }: Placement, warn: Warn): void {
  if (roundings.every((each) => kinds.includes(each))) return;
  const [was, now] = [kinds, roundings].map((each) => each.map(describeRounding).join('; '));
  warn({
    message: `the experiment began on ${was} and continues on ${now}, so it cannot be repeated to the bit`,
  });
}
