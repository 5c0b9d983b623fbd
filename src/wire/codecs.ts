// How a message becomes frames. `typed` is the product's codec; the other two are there to be compared with it.
import { createRequire } from 'node:module';
import type * as Msgpackr from 'msgpackr';
import { FrameReader, framesOf, WRONG_LENGTH } from './frames.js';

export const CODEC_NAMES = ['typed', 'msgpack', 'json'] as const;

export type CodecName = (typeof CODEC_NAMES)[number];

export type Frames = readonly Uint8Array[];

export const MAX_MESSAGE_BYTES = 2 ** 30;

export const bytesIn = (frames: Frames): number => frames.reduce((sum, frame) => sum + frame.byteLength, 0);

const { Packr } = createRequire(import.meta.url)('#programs/msgpackr') as typeof Msgpackr;

// Records would be decoded by generated code, and without copies a result would point into a reused buffer.
const packr = new Packr({ useRecords: false, variableMapSize: true, copyBuffers: true });

/** Short headers are copied here, which is faster than letting msgpackr set up for a new buffer. */
const headerBuffer = Buffer.alloc(256);

const ARRAY_TYPES = [Float64Array, Float32Array, Uint32Array, Uint8Array];

type NumberArray = Float64Array | Float32Array | Uint32Array | Uint8Array;

/** Stands for an array in the header. With `typed` the elements follow in frames, and otherwise they are here. */
interface Proxy {
  /** The array's length and type as one number, which decodes faster than named fields do. */
  readonly $: number;
  readonly elements?: readonly (number | string)[];
}

const typeOf = (array: NumberArray): number =>
  array instanceof Float64Array
    ? 0
    : array instanceof Float32Array
      ? 1
      : array instanceof Uint32Array
        ? 2
        : 3;

/** Copies a message, with proxies for its arrays. Their data goes into `bytes` if given, or else into the proxies. */
function headerOf(value: unknown, bytes?: Uint8Array[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => headerOf(item, bytes));
  if (ArrayBuffer.isView(value)) {
    const array = value as NumberArray;
    const $ = array.length * ARRAY_TYPES.length + typeOf(array);
    if (!bytes) return { $, elements: elementsOf(array) } satisfies Proxy;
    if (array.length > 0) bytes.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    return { $ } satisfies Proxy;
  }
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = headerOf((value as Record<string, unknown>)[key], bytes);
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
  const header = headerOf(message, codec === 'typed' ? arrays : undefined);
  const body = codec === 'json' ? Buffer.from(JSON.stringify(header)) : packr.pack(header);
  // The first byte names the codec. The copy also takes the header out of msgpackr's shared buffer.
  const first = Buffer.allocUnsafe(1 + body.length);
  first[0] = CODEC_NAMES.indexOf(codec);
  first.set(body, 1);
  return [first as Uint8Array].concat(framesOf(arrays));
}

function arrayOf({ $, elements }: Proxy, reader?: FrameReader): NumberArray {
  if (!Number.isSafeInteger($) || $ < 0) throw new Error('an array is of an unknown type');
  const type = ARRAY_TYPES[$ % ARRAY_TYPES.length];
  const length = Math.floor($ / ARRAY_TYPES.length);
  if (reader) return length === 0 ? new type(0) : reader.next<NumberArray>(type, length);
  if (!Array.isArray(elements) || elements.length !== length) throw new Error(WRONG_LENGTH);
  const array = new type(length);
  for (let index = 0; index < length; index++) array[index] = Number(elements[index]);
  return array;
}

/** Puts the arrays in the places of their proxies, in the header itself. */
function restore(value: unknown, reader?: FrameReader): unknown {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((item) => restore(item, reader));
  if ('$' in value) return arrayOf(value as Proxy, reader);
  const fields = value as Record<string, unknown>;
  for (const key in fields) if (typeof fields[key] === 'object') fields[key] = restore(fields[key], reader);
  return fields;
}

function unpackHeader(first: Uint8Array): unknown {
  const fits = first.length <= headerBuffer.length;
  if (fits) headerBuffer.set(first);
  return packr.unpack(fits ? headerBuffer : first, { start: 1, end: first.length });
}

/** Throws if the frames are malformed. The message's shape is still to be checked. */
export function decode(frames: Frames): { message: unknown; codec: CodecName } {
  const first = frames[0] as Uint8Array | undefined;
  if (!first || !(first[0] < CODEC_NAMES.length)) throw new Error('a message is in an unknown codec');
  const codec = CODEC_NAMES[first[0]];
  const header: unknown =
    codec === 'json'
      ? JSON.parse(Buffer.from(first.buffer, first.byteOffset + 1, first.length - 1).toString())
      : unpackHeader(first);
  const reader = new FrameReader(frames);
  const message = restore(header, codec === 'typed' ? reader : undefined);
  reader.finish();
  return { message, codec };
}
