// The frames of a view, as checkpoints keep them and as a page gets them. docs/checkpoints.md describes their bytes, and
// later releases must read those. The browser runs this file too.

/** What stays the same in all frames of a layer. */
export interface SceneLayer {
  readonly population: string;
  /** Only of a grid, along each axis. */
  readonly sites?: readonly number[];
  /** The bounds are those of the space, where it has any. */
  readonly axes: readonly {
    readonly name: string;
    readonly bounds?: readonly [number, number];
    /** Left out where the axis is not one of a space. */
    readonly wraps?: boolean;
  }[];
  /** These three say what each shows. */
  readonly colour?: string;
  readonly heading?: string;
  readonly size?: string;
  readonly range?: readonly [number, number];
  readonly hasPaths?: boolean;
  /** How many of the traced replicas have none. */
  readonly pathsLeftOut?: number;
}

/** As the first layer of dots has it, or else the first grid. */
export function nameOfAxis(scene: readonly SceneLayer[], axis: number): string | undefined {
  const having = scene.filter(({ axes }) => axis < axes.length);
  return (having.find(({ sites }) => !sites) ?? having.at(0))?.axes[axis].name;
}

export const AXES = ['x', 'y', 'z'] as const;

export type ChannelName = (typeof AXES)[number] | 'colour' | 'heading' | 'size';

/** A value for each replica that is shown: `low`, and `step` for each unit of its code. */
export interface Channel {
  readonly low: number;
  /** The largest. It is below `low` where there is no value. */
  readonly high: number;
  readonly step: number;
  /** Left out where all are 0. The largest code that fits stands for no value. */
  readonly codes?: Uint8Array | Uint16Array;
}

export const noValueIn = (codes: Uint8Array | Uint16Array): number => 2 ** (8 * codes.BYTES_PER_ELEMENT) - 1;

/** NaN where there is none. */
export function valueIn({ low, step, codes }: Channel, rank: number): number {
  if (!codes) return low;
  const half = codes[rank] * (step / 2);
  return codes[rank] === noValueIn(codes) ? NaN : low + half + half;
}

export interface LayerFrame<Values = Channel> {
  /** Of the living, and of those that the channels have. */
  readonly count: number;
  readonly shown: number;
  /** Of an image: how many sites it took along each axis. Its pixels run along the first, and are means over the third. */
  readonly raster?: readonly number[];
  /** Of a population that roams: the share that was asked for. */
  readonly share?: number;
  readonly channels: Partial<Record<ChannelName, Values>>;
  readonly traced: readonly { readonly id: number; readonly at: readonly number[] }[];
}

export interface Frame<Values = Channel> {
  readonly step: number;
  readonly layers: readonly LayerFrame<Values>[];
}

/** In the header. `width` is the bytes of a code. */
type Described = Omit<Channel, 'codes'> & { readonly width: number };

/** A frame begins with its own length, and that of its header. */
export const LENGTHS_BYTES = 8;

function withChannels<From, To>(frame: Frame<From>, change: (channel: From, shown: number) => To): Frame<To> {
  const layers = frame.layers.map((layer) => ({
    ...layer,
    channels: Object.fromEntries(
      Object.entries(layer.channels).map(([name, each]) => [name, change(each, layer.shown)]),
    ),
  }));
  return { ...frame, layers };
}

export function encodeFrame(frame: Frame): Uint8Array {
  const parts: Uint8Array[] = [];
  const header = withChannels(frame, ({ codes, ...scale }): Described => {
    if (codes) parts.push(new Uint8Array(codes.buffer, codes.byteOffset, codes.byteLength));
    return { ...scale, width: codes?.BYTES_PER_ELEMENT ?? 0 };
  });
  parts.unshift(new TextEncoder().encode(JSON.stringify(header)));
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.length, LENGTHS_BYTES));
  new Uint32Array(bytes.buffer, 0, 2).set([bytes.length, parts[0].length]);
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), LENGTHS_BYTES);
  return bytes;
}

/** The two that a frame begins with. */
export const lengthsOf = (bytes: Uint8Array): Uint32Array =>
  new Uint32Array(Uint8Array.from(bytes.subarray(0, LENGTHS_BYTES)).buffer);

export function decodeFrame(bytes: Uint8Array): Frame {
  let at = LENGTHS_BYTES;
  const take = (length: number): ArrayBuffer => new Uint8Array(bytes.subarray(at, (at += length))).buffer;
  const header = JSON.parse(new TextDecoder().decode(take(lengthsOf(bytes)[1]))) as Frame<Described>;
  return withChannels(header, ({ width, ...scale }, shown) =>
    width === 0
      ? scale
      : { ...scale, codes: new (width === 1 ? Uint8Array : Uint16Array)(take(width * shown)) },
  );
}

/** Of frames that lie one after another. */
export function* framesIn(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length;) yield bytes.subarray(at, (at += lengthsOf(bytes.subarray(at))[0]));
}
