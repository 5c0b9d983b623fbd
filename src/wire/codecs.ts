// How a message becomes frames. `typed` is the product's codec; the other two are there to be compared with it.
import { createRequire } from 'node:module';
import type * as Msgpackr from 'msgpackr';
import { FrameReader, framesOf, WRONG_LENGTH } from './frames.js';

export const CODEC_NAMES = ['typed', 'msgpack', 'json'] as const;

export type CodecName = (typeof CODEC_NAMES)[number];

export type Frames = readonly Uint8Array[];

export const MAX_MESSAGE_BYTES = 2 ** 30;

export const bytesIn = (frames: Frames): number => frames.reduce((sum, frame) => sum + frame.byteLength, 0);

// This entry is the codec alone: without streams and the native add-on, it loads in a third of the time.
const { Packr } = createRequire(import.meta.url)('msgpackr/index-no-eval') as typeof Msgpackr;

// Records would be decoded by generated code.
const packr = new Packr({ useRecords: false, variableMapSize: true });

const ARRAY_TYPES = { f64: Float64Array, f32: Float32Array, u32: Uint32Array, u8: Uint8Array };

type ArrayTypeName = keyof typeof ARRAY_TYPES;
type NumberArray = Float64Array | Float32Array | Uint32Array | Uint8Array;

/** Stands for an array in the header. With `typed` the elements follow in frames, and otherwise they are here. */
interface Proxy {
  readonly $array: ArrayTypeName;
  readonly length: number;
  readonly elements?: readonly (number | string)[];
}

const typeNameOf = (array: NumberArray): ArrayTypeName =>
  array instanceof Float64Array
    ? 'f64'
    : array instanceof Float32Array
      ? 'f32'
      : array instanceof Uint32Array
        ? 'u32'
        : 'u8';

/** Copies a message, replacing the objects that `replace` has a replacement for. */
function rebuild(value: unknown, replace: (value: object) => object | undefined): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rebuild(item, replace));
  const replacement = replace(value);
  if (replacement) return replacement;
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    if (key !== '__proto__') copy[key] = typeof item === 'object' ? rebuild(item, replace) : item;
  }
  return copy;
}

/** JSON has no NaN or infinity, and neither format keeps -0, so those travel as text. */
function elementsOf(array: NumberArray): (number | string)[] {
  const elements = new Array<number | string>(array.length);
  for (let index = 0; index < array.length; index++) {
    const value = array[index];
    elements[index] = Object.is(value, -0) ? '-0' : Number.isFinite(value) ? value : String(value);
  }
  return elements;
}

/** The frames share memory with the message's arrays, which must not change afterwards. */
export function encode(message: object, codec: CodecName): Frames {
  const arrays: Uint8Array[] = [];
  const header = rebuild(message, (value): Proxy | undefined => {
    if (!ArrayBuffer.isView(value)) return undefined;
    const array = value as NumberArray;
    const proxy = { $array: typeNameOf(array), length: array.length };
    if (codec !== 'typed') return { ...proxy, elements: elementsOf(array) };
    if (array.length > 0) arrays.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    return proxy;
  });
  const body = codec === 'json' ? Buffer.from(JSON.stringify(header)) : packr.pack(header);
  // The first byte names the codec. The copy also takes the header out of msgpackr's shared buffer.
  const first = Buffer.allocUnsafe(1 + body.length);
  first[0] = CODEC_NAMES.indexOf(codec);
  first.set(body, 1);
  return [first, ...framesOf(arrays)];
}

function arrayOfFrames({ $array, length }: Proxy, reader: FrameReader): NumberArray {
  const type = ARRAY_TYPES[$array];
  if (!Number.isSafeInteger(length) || length < 0) throw new Error(WRONG_LENGTH);
  if (length === 0) return new type(0);
  const [buffer, offset] = reader.next(length * type.BYTES_PER_ELEMENT);
  return new type(buffer, offset, length);
}

function arrayOfElements({ $array, length, elements }: Proxy): NumberArray {
  if (!Array.isArray(elements) || elements.length !== length) throw new Error(WRONG_LENGTH);
  const array = new ARRAY_TYPES[$array](length);
  for (let index = 0; index < length; index++) array[index] = Number(elements[index]);
  return array;
}

/** Throws if the frames are malformed. The message's shape is still to be checked. */
export function decode(frames: Frames): { message: unknown; codec: CodecName } {
  const [first] = frames;
  const codec = CODEC_NAMES.at(frames.at(0)?.at(0) ?? CODEC_NAMES.length);
  if (!codec) throw new Error('a message is in an unknown codec');
  const body = Buffer.from(first.buffer, first.byteOffset + 1, first.byteLength - 1);
  const header: unknown = codec === 'json' ? JSON.parse(body.toString()) : packr.unpack(body);

  const reader = new FrameReader(frames.slice(1));
  const message = rebuild(header, (value) => {
    if (!('$array' in value)) return undefined;
    const proxy = value as Proxy;
    if (!Object.hasOwn(ARRAY_TYPES, proxy.$array)) throw new Error('an array is of an unknown type');
    return codec === 'typed' ? arrayOfFrames(proxy, reader) : arrayOfElements(proxy);
  });
  reader.finish();
  return { message, codec };
}
