// Writing files, with errors that name the file.
import {
  accessSync,
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { formatOf } from '../formats/files.js';
import { describeFileError } from '../formats/source.js';
import { flagPlace, InputError, RunError, type Place } from '../model/errors.js';
import { Flusher, syncFolder } from './durable.js';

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
    accessSync(dirname(path), constants.W_OK);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    removePartials(path);
  } catch (error) {
    const isInTheWay = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(
      `cannot write ${path}: ${isInTheWay ? `${dirname(path)} is a file` : describeFileError(error)}`,
      askedAt,
    );
  }
}

/** A flag that is left without its file takes the next word, which may well be the model's. */
export function prepareToWriteReport(path: string, flag: string): void {
  const place = flagPlace(flag, path);
  if (formatOf(path))
    throw new InputError('that is the name of a model or a scenario, which would be replaced', place);
  prepareToWrite(path, place);
}

export function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new RunError(`cannot write ${path}: ${describeFileError(error)}`);
  }
}

/** Until `fill` has written the last piece, whatever was at the path stays there. */
export async function writeWhole(
  path: string,
  fill: (write: (piece: string | Uint8Array) => void) => Promise<void> | void,
  { isDurable = false } = {},
): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  const discard = (): void => rmSync(partial, { force: true });
  const descriptor = writing(path, () => openSync(partial, 'w'));
  const flusher = isDurable ? new Flusher(descriptor) : undefined;
  process.on('exit', discard);
  try {
    try {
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
    writing(path, () => renameSync(partial, path));
    if (isDurable) syncFolder(dirname(path));
  } finally {
    process.off('exit', discard);
    discard();
  }
}
