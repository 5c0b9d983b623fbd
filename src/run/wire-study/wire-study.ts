// What a profile of the wire finds. `--json` prints these as they are, so their fields must stay stable.
import type { CodecName } from '../../wire/codecs.js';

export const ELEMENT_TYPES = { bytes: Uint8Array, f32: Float32Array, f64: Float64Array };

export type ElementType = keyof typeof ELEMENT_TYPES;

export interface WireLink {
  readonly transport: 'ipc' | 'tcp';
  readonly curve: boolean;
}

export interface Series extends WireLink {
  /** `raw` is the arrays as bare ZeroMQ frames. */
  readonly codec: CodecName | 'raw';
  readonly type: ElementType;
}

/** In seconds, one way. */
export interface Legs<Value> {
  readonly serialize: Value;
  readonly deserialize: Value;
  readonly send: Value;
}

export interface Point extends Series, Legs<number> {
  readonly shape: 'array' | 'rows';
  /** The size that was aimed at. N x N rows come as near as a whole N allows. */
  readonly bytes: number;
  readonly elements: number;
  readonly arrays: number;
  readonly wireBytes: number;
  readonly trips: number;
  /** Half of the median round trip. */
  readonly seconds: number;
}

/** Seconds are `fixed + perElement * elements + perArray * arrays`. */
export interface Cost {
  readonly fixed: number;
  readonly perElement: number;
  readonly perArray: number;
}

/** What was measured of a series. */
export interface Extent extends Series {
  /** The number of sizes that were measured as one array. */
  readonly sizes: number;
  readonly largestBytes: number;
}

export interface Fit extends Extent, Legs<Cost> {
  /** The median, over its points, of the fitted time's relative error. */
  readonly error: number;
}

export interface WireStudy {
  readonly limitSeconds: number;
  /** How many points are missing, since a round trip would have taken longer than that. */
  readonly leftOut: number;
  readonly points: readonly Point[];
  readonly fits: readonly Fit[];
  /** The series that have too few sizes for a fit. */
  readonly unfitted: readonly Extent[];
}

export const linkName = ({ transport, curve }: WireLink): string => `${transport}${curve ? ' + CURVE' : ''}`;

export const isOf =
  <Item extends object>(wanted: Partial<Item>) =>
  (item: Item): boolean =>
    Object.entries(wanted).every(([key, value]) => item[key as keyof Item] === value);
