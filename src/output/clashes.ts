// No file is written twice, and none that was read is replaced.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Job } from '../formats/load.js';
import { flagPlace, InputError } from '../model/errors.js';

/** Two names of a file that exists have one of these. */
function identityOf(path: string): string {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return ino > 0 ? `${dev} ${ino}` : resolve(path);
  } catch {
    return resolve(path);
  }
}

/** `written` are flags and their paths. */
export function refuseClashes(
  { sources, csvFiles }: Job,
  written: readonly (readonly [string, string])[],
): void {
  const read = [...sources.map(([{ name }]) => name), ...csvFiles.map(({ path }) => path)];
  const taken = new Map(
    read.map((path) => [identityOf(path), 'that file is read too, and would be replaced']),
  );
  for (const [flag, path] of written) {
    const why = taken.get(identityOf(path));
    if (why) throw new InputError(why, flagPlace(flag, path));
    taken.set(identityOf(path), `${flag} writes that file too`);
  }
}
