// Errors of the file system, in words.
import { getSystemErrorMap } from 'node:util';
import { messageOf } from '../errors.js';

/** A file system error in words, without its code, call and path. */
export function describeFileError(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}
