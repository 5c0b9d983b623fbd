// What the tests of checkpoints share.
import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, scratchFolder } from './run.js';

/** Checkpoints of steps 5 and 7, and the digest of the same run's step 12. Never make these again. */
export const FIXTURE = 'test/checkpoints/format-1/swarm';
export const digest = 'db9850ca4faf0d156160865b2c7a99af';

export const warn = () => undefined;
export const freshPath = () => join(scratchFolder(), 'kept');
export const namesIn = (path) => readdirSync(path).sort();

export function resume(path, ...flags) {
  const { status, stdout, stderr } = cli(['resume', path, '--json', '--digest', ...flags]);
  return { status, stderr: stderr.replaceAll(`${dirname(path)}/`, ''), ...(stdout && JSON.parse(stdout)) };
}

export function copyOf(path) {
  const copy = freshPath();
  cpSync(path, copy, { recursive: true });
  return copy;
}
