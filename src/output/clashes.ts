// No file is written twice, none that was read is replaced, and nor is a checkpoint.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CHECKPOINT_NAME, JOURNAL_NAMES } from '../../coordinator/checkpoints/names.js';
import { flagPlace, InputError } from '../base/errors.js';
import { destinationOf, identityOf, isDevice, type Destination } from '../base/files/destination.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import type { Job } from '../formats/job.js';

export interface Inputs {
  readonly job?: Job;
  readonly cluster?: Cluster;
  /** The folder that the run's checkpoints will go to. */
  readonly checkpoint?: string;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function filesRead({ job, cluster }: Inputs): string[] {
  const keys = cluster?.keys?.folder;
  return [
    ...(job?.sources.map(([{ name }]) => name) ?? []),
    ...(job?.dataFiles.map(({ path }) => path) ?? []),
    ...(cluster ? [cluster.path] : []),
    ...(keys === undefined
      ? []
      : namesIn(keys).flatMap((name) => (name.endsWith('.key') ? join(keys, name) : []))),
  ];
}

function belongsToCheckpoints({ target }: Destination, { checkpoint }: Inputs): boolean {
  const [folder, name] = [dirname(target), basename(target)];
  if (!Object.values(JOURNAL_NAMES).includes(name)) return CHECKPOINT_NAME.test(name);
  const isOurs = checkpoint !== undefined && identityOf(checkpoint) === identityOf(folder);
  return isOurs || namesIn(folder).some((each) => CHECKPOINT_NAME.test(each));
}

/** `written` are flags and their paths, which are known to be writable. */
export function refuseClashes(inputs: Inputs, written: readonly (readonly [string, string])[]): void {
  const taken = new Map(
    filesRead(inputs).map((path) => [identityOf(path), 'that file is read too, and would be replaced']),
  );
  if (inputs.checkpoint !== undefined) taken.set(identityOf(inputs.checkpoint), '--checkpoint names it too');
  for (const [flag, path] of written) {
    const destination = destinationOf(path);
    if (isDevice(destination)) continue;
    const why = belongsToCheckpoints(destination, inputs)
      ? 'that is a file of checkpoints, which would be replaced'
      : taken.get(identityOf(path));
    if (why) throw new InputError(why, flagPlace(flag, path));
    taken.set(identityOf(path), `${flag} writes that file too`);
  }
}
