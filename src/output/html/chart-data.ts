// What a page holds of a chart, as JSON. src/output/browser draws it, at the reader's width and in the reader's theme.
import { formatCount, formatNumber, formatRatio, formatSeconds, formatSize } from '../../base/words.js';

/** The style gives each its value. */
export const COLOURS = ['blue', 'orange', 'green', 'red', 'pink', 'sky', 'grey', 'ink'] as const;

export type Colour = (typeof COLOURS)[number];

export const FORMATS = {
  number: (value: number): string => formatNumber(value),
  count: formatCount,
  seconds: formatSeconds,
  size: formatSize,
  ratio: formatRatio,
};

export interface Axis {
  readonly name?: string;
  /** The base of a logarithmic axis. Without it, the axis is linear. */
  readonly base?: number;
  /** Left out, the values are a model's, and may be of any magnitude. */
  readonly format?: keyof typeof FORMATS;
  /** The axis ends where the data does. */
  readonly isTight?: boolean;
  readonly ticks?: readonly number[];
}

export interface Line {
  readonly name?: string;
  /** A value that is not finite leaves a gap. JSON makes it null. */
  readonly points: readonly (readonly [number, number])[];
  /** For each point: a band from a low value to a high one. */
  readonly intervals?: readonly (readonly [number, number])[];
  readonly colour?: Colour;
  readonly style?: 'solid' | 'dashed' | 'dotted';
  readonly marks?: 'filled' | 'hollow';
}

export const colourOf = ({ colour }: Line, rank: number): Colour => colour ?? COLOURS[rank % COLOURS.length];

export interface Bin {
  /** The middles of all bins are evenly spaced, but where each bin is one value. */
  readonly middle: number;
  readonly count: number;
  /** Its values, in words. */
  readonly label: string;
}

/** The values of a heat map's columns, or of its rows. */
export interface Cells {
  readonly name: string;
  readonly values: readonly number[];
}

export type Chart =
  | {
      readonly kind: 'heat';
      readonly name: string;
      readonly x: Cells;
      readonly y: Cells;
      readonly rows: readonly (readonly number[])[];
    }
  | { readonly kind: 'lines'; readonly lines: readonly Line[]; readonly x: Axis; readonly y: Axis }
  | {
      readonly kind: 'phases';
      readonly names: readonly string[];
      readonly parts: readonly {
        readonly name: string;
        readonly colour: Colour;
        readonly seconds: readonly number[];
      }[];
      readonly x: Axis;
    }
  | {
      readonly kind: 'histogram';
      readonly bins: readonly Bin[];
      readonly name: string;
      readonly noun: string;
    };
