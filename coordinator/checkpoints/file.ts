// A checkpoint's file: a mark, the data, the manifest, and the manifest's length and hash.
import { statSync } from 'node:fs';
import * as v from 'valibot';
import { InputError } from '../../src/base/errors.js';
import { writeWhole } from '../../src/base/files/write.js';
import { bytesOf, DamageError, hasHash, readBytes, sha256 } from './bytes.js';
import { extentsIn, FORMAT, manifestSchema, type Extent, type Manifest } from './manifest.js';

const MARK = Buffer.from('VESICLE\n');
const LENGTH_BYTES = 4;
const TRAILER_BYTES = LENGTH_BYTES + 32;
const MOST_MANIFEST_BYTES = 2 ** 28;

export interface Checkpoint {
  readonly path: string;
  readonly manifest: Manifest;
}

export type Append = (data: ArrayBufferView) => Extent;

export function writeCheckpoint(
  path: string,
  fill: (append: Append) => Promise<Manifest>,
  beforeReplacing: () => void,
): Promise<void> {
  return writeWhole(
    path,
    async (write) => {
      write(MARK);
      let offset = MARK.length;
      const manifest = await fill((data) => {
        const extent = { offset, bytes: data.byteLength, sha256: sha256(bytesOf(data)).toString('hex') };
        write(bytesOf(data));
        offset += data.byteLength;
        return extent;
      });
      const json = Buffer.from(JSON.stringify(manifest));
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32LE(json.length);
      write(Buffer.concat([json, length, sha256(json)]));
    },
    { isDurable: true, beforeReplacing },
  );
}

function readManifest(path: string): unknown {
  const end = statSync(path).size - TRAILER_BYTES;
  if (end < MARK.length) throw new DamageError('it is cut short');
  if (!readBytes(path, 0, MARK.length).equals(MARK))
    throw new DamageError('it does not begin as a checkpoint does');
  const trailer = readBytes(path, end, TRAILER_BYTES);
  const length = trailer.readUInt32LE();
  const json =
    length <= Math.min(end, MOST_MANIFEST_BYTES) ? readBytes(path, end - length, length) : undefined;
  if (!json || !sha256(json).equals(trailer.subarray(LENGTH_BYTES)))
    throw new DamageError('its end is missing or changed');
  try {
    return JSON.parse(json.toString());
  } catch {
    throw new DamageError('its manifest is not JSON');
  }
}

/** Checks every byte of it. */
export function openCheckpoint(path: string): Checkpoint {
  const given = readManifest(path);
  if (v.is(v.object({ format: v.pipe(v.number(), v.gtValue(FORMAT)), release: v.string() }), given)) {
    const fix = `Resume it with release ${given.release} of Vesicle, or a later one.`;
    throw new InputError(
      `${path} has format ${given.format}, and this release reads up to ${FORMAT}`,
      undefined,
      fix,
    );
  }
  const result = v.safeParse(manifestSchema, given);
  if (!result.success)
    throw new DamageError(`its manifest is malformed at ${v.getDotPath(result.issues[0]) ?? 'its root'}`);
  const changed = extentsIn(result.output).find((extent) => !hasHash(path, extent.offset, extent));
  if (changed)
    throw new DamageError(`the ${changed.bytes} bytes from byte ${changed.offset} on fail their checksum`);
  return { path, manifest: result.output };
}

export const readExtent = ({ path }: Checkpoint, { offset, bytes }: Extent): Buffer<ArrayBuffer> =>
  readBytes(path, offset, bytes);

export const foreignState = ({ path }: Checkpoint): InputError =>
  new InputError(`the state in ${path} is not that of the model in it`);

/** The fields that a family has put in the manifest. */
export function storedState<Stored>(
  checkpoint: Checkpoint,
  schema: v.GenericSchema<unknown, Stored>,
): Stored {
  const result = v.safeParse(schema, checkpoint.manifest);
  if (!result.success) throw foreignState(checkpoint);
  return result.output;
}
