// Reads a text file in whatever encoding it was saved.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf, type Place, type Source } from '../model/errors.js';

/** A file system error in words, without its code, call and path. */
export function describeFileError(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}

function readBytes(path: string, maxBytes: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const stats = fstatSync(descriptor);
    if (stats.isDirectory()) throw new Error('it is a folder');
    const tooLarge = new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
    if (stats.size > maxBytes) throw tooLarge;
    // A pipe has no size, so read until the end or the limit.
    const bytes = Buffer.allocUnsafe((stats.isFile() ? stats.size : maxBytes) + 1);
    let length = 0;
    for (let count = -1; count !== 0 && length < bytes.length; length += count) {
      count = readSync(descriptor, bytes, length, Math.min(bytes.length - length, 2 ** 30), null);
    }
    if (length > maxBytes) throw tooLarge;
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function decode(bytes: Buffer): string {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) {
    return new TextDecoder('utf-16le').decode(bytes);
  }
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0)) {
    return new TextDecoder('utf-16be').decode(bytes);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return bytes.toString('latin1');
  }
}

/** `namedAt` is where another file asked for this one. */
export function readSource(path: string, maxBytes: number, namedAt?: Place): Source {
  let text: string;
  try {
    text = decode(readBytes(path, maxBytes));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${describeFileError(error)}`, namedAt);
  }
  if (text.includes('\0')) throw new InputError(`cannot read ${path}: it is not a text file`, namedAt);
  return { name: path, text: text.replace(/\r\n?/g, '\n') };
}
