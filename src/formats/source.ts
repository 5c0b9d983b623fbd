// Reads a text file in whatever encoding it was saved.
import { isAscii, isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf, type Place, type Source } from '../model/errors.js';
import { checkHeap, HEAP_BYTES } from './heap.js';

/** A file system error in words, without its code, call and path. */
export function describeFileError(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}

const unreadable = (path: string, why: string, namedAt?: Place): InputError =>
  new InputError(`cannot read ${path}: ${why}`, namedAt);

function reading<T>(path: string, namedAt: Place | undefined, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw unreadable(path, describeFileError(error), namedAt);
  }
}

function openFile(path: string): number {
  if (statSync(path).isDirectory()) throw new Error('it is a folder');
  return openSync(path, 'r');
}

/** Gives the part that was filled, which is all of it until the file ends. */
function fill(descriptor: number, bytes: Buffer): Buffer {
  let length = 0;
  for (let count = -1; count !== 0 && length < bytes.length; length += count)
    count = readSync(descriptor, bytes, length, Math.min(bytes.length - length, 2 ** 30), null);
  return bytes.subarray(0, length);
}

function readBytes(path: string, maxBytes: number): Buffer {
  const descriptor = openFile(path);
  try {
    const stats = fstatSync(descriptor);
    const tooLarge = new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
    if (stats.size > maxBytes) throw tooLarge;
    // A pipe has no size, so read until the end or the limit.
    const bytes = fill(descriptor, Buffer.allocUnsafe((stats.isFile() ? stats.size : maxBytes) + 1));
    if (bytes.length > maxBytes) throw tooLarge;
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

type Decode = (chunk: Buffer, isLast: boolean) => string;

const streaming = (encoding: string): Decode => {
  const decoder = new TextDecoder(encoding);
  return (chunk, isLast) => decoder.decode(chunk, { stream: !isLast });
};

function utf16DecoderFor([first, second]: Buffer): Decode | undefined {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return streaming('utf-16le');
  return (first === 0xfe && second === 0xff) || (first === 0 && second > 0)
    ? streaming('utf-16be')
    : undefined;
}

const byteDecoderFor = (bytes: Buffer): Decode =>
  isAscii(bytes) || !isUtf8(bytes) ? (chunk) => chunk.toString('latin1') : streaming('utf-8');

/** With one kind of line ending. */
function* normalized(texts: Iterable<string>, path: string, namedAt?: Place): Generator<string> {
  let endsInReturn = false;
  for (const text of texts) {
    if (text.includes('\0')) throw unreadable(path, 'it is not a text file', namedAt);
    const lines = endsInReturn && text.startsWith('\n') ? text.slice(1) : text;
    if (text) endsInReturn = text.endsWith('\r');
    // Unlike replace, this makes one flat string of it.
    yield lines.includes('\r') ? lines.split(/\r\n?/).join('\n') : lines;
  }
}

/** A file's text in chunks, since a string holds only 512 MiB. `namedAt` is where another file asked for it. */
export function readTexts(
  path: string,
  maxBytes: number,
  namedAt?: Place,
  chunkBytes = 16 * 2 ** 20,
): Iterable<string> {
  const bytes = reading(path, namedAt, () => readBytes(path, maxBytes));
  checkHeap(`read ${path}`, bytes.length * HEAP_BYTES.perXmlByte, namedAt);
  const decode = utf16DecoderFor(bytes) ?? byteDecoderFor(bytes);
  function* decoded(): Generator<string> {
    for (let start = 0; start < bytes.length; start += chunkBytes)
      yield decode(bytes.subarray(start, start + chunkBytes), start + chunkBytes >= bytes.length);
  }
  return normalized(decoded(), path, namedAt);
}

/** Likewise, of a file that is never all in memory. */
export function streamTexts(path: string, namedAt?: Place, chunkBytes = 2 ** 16): Iterable<string> {
  function* decoded(): Generator<string> {
    const descriptor = reading(path, namedAt, () => openFile(path));
    try {
      let [rest, decodeUtf16]: [Buffer, Decode | undefined] = [Buffer.alloc(0), undefined];
      for (let isFirst = true, isLast = false; !isLast; isFirst = false) {
        const fresh = reading(path, namedAt, () => fill(descriptor, Buffer.allocUnsafe(chunkBytes)));
        const bytes = Buffer.concat([rest, fresh]);
        isLast = fresh.length < chunkBytes;
        if (isFirst) decodeUtf16 = utf16DecoderFor(bytes);
        // No character is cut after a byte of ASCII, so each chunk can be judged by itself.
        const end =
          (decodeUtf16 || isLast ? 0 : bytes.findLastIndex((byte) => byte < 0x80) + 1) || bytes.length;
        const whole = bytes.subarray(0, end);
        rest = bytes.subarray(end);
        yield decodeUtf16 ? decodeUtf16(whole, isLast) : byteDecoderFor(whole)(whole, true);
      }
    } finally {
      closeSync(descriptor);
    }
  }
  return normalized(decoded(), path, namedAt);
}

export const readSource = (path: string, maxBytes: number, namedAt?: Place): Source => ({
  name: path,
  text: [...readTexts(path, maxBytes, namedAt)].join(''),
});
