// Reads a text file in whatever encoding it was saved.
import { isAscii, isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { getHeapStatistics } from 'node:v8';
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

/** Enough for a flat file that folds, and for one that runs from tables. */
const HEAP_PER_BYTE = 3.4;

/** Node.js would end the process with a dump when its heap is full. */
function checkHeap(path: string, bytes: number, namedAt?: Place): void {
  const [neededMiB, limitMiB] = [bytes * HEAP_PER_BYTE, getHeapStatistics().heap_size_limit].map((each) =>
    Math.ceil(each / 2 ** 20),
  );
  if (neededMiB <= limitMiB) return;
  const message = `cannot read ${path}: it takes some ${neededMiB} MiB of memory, and Node.js allows itself ${limitMiB}`;
  throw new InputError(message, namedAt, `Set NODE_OPTIONS=--max-old-space-size=${2 * neededMiB}`);
}

function decoderFor(bytes: Buffer): (chunk: Buffer, isLast: boolean) => string {
  const isLittle = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0);
  const isBig = (bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0);
  if (!isLittle && !isBig && (isAscii(bytes) || !isUtf8(bytes))) return (chunk) => chunk.toString('latin1');
  const decoder = new TextDecoder(isLittle ? 'utf-16le' : isBig ? 'utf-16be' : 'utf-8');
  return (chunk, isLast) => decoder.decode(chunk, { stream: !isLast });
}

/** A file's text in chunks, since a string holds only 512 MiB. `namedAt` is where another file asked for it. */
export function* readTexts(
  path: string,
  maxBytes: number,
  namedAt?: Place,
  chunkBytes = 16 * 2 ** 20,
): Generator<string> {
  const refuse = (why: string): InputError => new InputError(`cannot read ${path}: ${why}`, namedAt);
  let bytes: Buffer;
  try {
    bytes = readBytes(path, maxBytes);
  } catch (error) {
    throw refuse(describeFileError(error));
  }
  checkHeap(path, bytes.length, namedAt);
  const decode = decoderFor(bytes);
  let endsInReturn = false;
  for (let start = 0; start < bytes.length; start += chunkBytes) {
    const text = decode(bytes.subarray(start, start + chunkBytes), start + chunkBytes >= bytes.length);
    if (text.includes('\0')) throw refuse('it is not a text file');
    const lines = endsInReturn && text.startsWith('\n') ? text.slice(1) : text;
    if (text) endsInReturn = text.endsWith('\r');
    // Unlike replace, this makes one flat string of it.
    yield lines.includes('\r') ? lines.split(/\r\n?/).join('\n') : lines;
  }
}

export const readSource = (path: string, maxBytes: number, namedAt?: Place): Source => ({
  name: path,
  text: [...readTexts(path, maxBytes, namedAt)].join(''),
});
