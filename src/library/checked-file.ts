// All that is wrong with a file, or looks it.
import { InputErrors, type Warn } from '../base/errors.js';
import { loadJob } from '../formats/numerical/load.js';
import type { Overrides } from '../formats/overrides.js';
import { allTraps } from './find-traps.js';

/** Gives the errors, if there are any. Only a file without them is searched for traps. */
export async function checkFile(
  path: string,
  overrides: Overrides,
  warn: Warn,
): Promise<InputErrors | undefined> {
  try {
    return void (await allTraps(await loadJob(path, { ...overrides, fold: false }, warn))).forEach((trap) =>
      warn(trap),
    );
  } catch (error) {
    if (error instanceof InputErrors) return error;
    throw error;
  }
}
