// What a path that is to be written stands for: the file behind its links, a device, or one of our own streams.
import { fstatSync, lstatSync, readlinkSync, realpathSync, statSync, type BigIntStats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export interface Destination {
  /** As the user gave it. */
  readonly path: string;
  /** With every link followed. */
  readonly target: string;
  /** Of what is there now. */
  readonly stats?: BigIntStats;
}

/** A link may point at a file that does not exist yet, in a folder that does not either. */
function targetOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || dirname(path) === path) throw error;
    const folder = targetOf(dirname(path));
    const own = join(folder, basename(path));
    const isLink = lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? targetOf(resolve(folder, readlinkSync(own))) : own;
  }
}

export function destinationOf(path: string): Destination {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return { path, target: !stats || stats.isFile() ? targetOf(path) : resolve(path), stats };
}

/** A device or a pipe is written in place, since it cannot be replaced. */
export const isDevice = ({ stats }: Destination): boolean => stats !== undefined && !stats.isFile();

/** Such as /dev/stdout, or the file that the shell has sent our output to. */
export function ownStreamOf({ stats }: Destination): 'stdout' | 'stderr' | undefined {
  const isOpenAs = (descriptor: number): boolean => {
    const { dev, ino } = fstatSync(descriptor, { bigint: true });
    return ino > 0 && dev === stats?.dev && ino === stats.ino;
  };
  if (!stats || stats.isCharacterDevice()) return undefined;
  return isOpenAs(1) ? 'stdout' : isOpenAs(2) ? 'stderr' : undefined;
}

/** All names of one file or folder give the same. */
export function identityOf(path: string): string {
  try {
    const { target, stats } = destinationOf(path);
    return stats?.ino ? `${stats.dev} ${stats.ino}` : target;
  } catch {
    return resolve(path);
  }
}
