// Writing files, with errors that name the file.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError, RunError, type Place } from '../errors.js';
import { destinationOf, isDevice, ownStreamOf, type Destination } from './destination.js';
import { Flusher, syncFolder } from './durable.js';
import { describeFileError } from './errors.js';

function isAlive(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Those that a run which was killed has left of this file. */
function removePartials(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    const [, of, processId] = /^(.*)\.(\d+)\.partial$/.exec(name) ?? [];
    if (of === basename(path) && !isAlive(Number(processId)))
      rmSync(join(dirname(path), name), { force: true });
  }
}

/** Makes the file's folder. It is better to learn now than after the run that a file cannot be written. */
export function prepareToWrite(path: string, askedAt?: Place): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const destination = destinationOf(path);
    const { target, stats } = destination;
    if (stats?.isDirectory() || /[/\\]$/.test(path)) throw new Error('it is a folder');
    if (ownStreamOf(destination)) return;
    if (stats) accessSync(target, constants.W_OK);
    if (isDevice(destination)) return;
    accessSync(dirname(target), constants.W_OK);
    removePartials(target);
  } catch (error) {
    const isInTheWay = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(
      `cannot write ${path}: ${isInTheWay ? `${dirname(path)} is a file` : describeFileError(error)}`,
      askedAt,
    );
  }
}

export function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new RunError(`cannot write ${path}: ${describeFileError(error)}`);
  }
}

type Fill = (write: (piece: string | Uint8Array) => void) => Promise<void> | void;

interface WriteOptions {
  readonly isDurable?: boolean;
  /** The last moment at which an error leaves the old file in its place. */
  readonly beforeReplacing?: () => void;
}

/** The new file is open to those who could read the old one, and to no one else. */
function inheritAccess(descriptor: number, { mode, uid, gid }: BigIntStats): void {
  let permissions = Number(mode) & 0o777;
  try {
    fchownSync(descriptor, process.geteuid?.() === 0 ? Number(uid) : -1, Number(gid));
  } catch {
    // It has our group now, which must not get the rights of the old one.
    permissions = (permissions & 0o707) | ((permissions & 0o007) << 3);
  }
  try {
    fchmodSync(descriptor, permissions);
  } catch {
    // Some file systems have no modes.
  }
}

async function replace(
  { path, target, stats }: Destination,
  fill: Fill,
  options: WriteOptions,
): Promise<void> {
  const partial = `${target}.${process.pid}.partial`;
  const discard = (): void => rmSync(partial, { force: true });
  const descriptor = writing(path, () => (discard(), openSync(partial, 'wx', stats ? 0o600 : 0o666)));
  const flusher = options.isDurable ? new Flusher(descriptor) : undefined;
  process.on('exit', discard);
  try {
    try {
      if (stats) inheritAccess(descriptor, stats);
      await fill((piece) => {
        writing(path, () => writeFileSync(descriptor, piece));
        flusher?.wrote(piece.length);
      });
      await flusher?.idle;
      writing(path, () => flusher?.finish());
    } finally {
      await flusher?.idle;
      writing(path, () => closeSync(descriptor));
    }
    options.beforeReplacing?.();
    writing(path, () => renameSync(partial, target));
    if (flusher) syncFolder(dirname(target));
  } finally {
    process.off('exit', discard);
    discard();
  }
}

async function writeToDevice(path: string, fill: Fill): Promise<void> {
  const descriptor = writing(path, () => openSync(path, 'w'));
  try {
    await fill((piece) => writing(path, () => writeFileSync(descriptor, piece)));
  } finally {
    closeSync(descriptor);
  }
}

/** Until `fill` has written the last piece, whatever file was at the path stays there. */
export async function writeWhole(
  to: string | Destination,
  fill: Fill,
  options: WriteOptions = {},
): Promise<void> {
  const destination = typeof to === 'string' ? writing(to, () => destinationOf(to)) : to;
  const stream = ownStreamOf(destination);
  // A stream keeps what it is given for a while, and a writer may use its buffer again.
  if (stream) return fill((piece) => process[stream].write(Buffer.from(piece)));
  return isDevice(destination) ? writeToDevice(destination.path, fill) : replace(destination, fill, options);
}
