// Reads and hashes stretches of a file.
import { createHash } from 'node:crypto';
import { readSync } from 'node:fs';
import { withFile } from '../../src/base/files/with-file.js';

/** The message completes "the checkpoint is damaged: ...". */
export class DamageError extends Error {}

export const sha256 = (bytes: Uint8Array): Buffer => createHash('sha256').update(bytes).digest();

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The buffer is all its own, so any typed array can be laid over it. */
export function readBytes(path: string, offset: number, length: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  return withFile(path, 'r', (descriptor) => {
    for (let done = 0, count; done < length; done += count) {
      count = readSync(descriptor, bytes, done, Math.min(length - done, 2 ** 30), offset + done);
      if (count === 0) throw new DamageError('it is cut short');
    }
    return bytes;
  });
}

const CHUNK_BYTES = 2 ** 20;

/** Each chunk is whole items. */
export function* chunksOf(
  path: string,
  offset: number,
  length: number,
  itemBytes = 1,
): Generator<Buffer<ArrayBuffer>> {
  const mostBytes = Math.ceil(CHUNK_BYTES / itemBytes) * itemBytes;
  for (let done = 0; done < length; done += mostBytes)
    yield readBytes(path, offset + done, Math.min(mostBytes, length - done));
}

export function hasHash(
  path: string,
  offset: number,
  { bytes, sha256 }: { bytes: number; sha256: string },
): boolean {
  const hash = createHash('sha256');
  for (const chunk of chunksOf(path, offset, bytes)) hash.update(chunk);
  return hash.digest('hex') === sha256;
}
