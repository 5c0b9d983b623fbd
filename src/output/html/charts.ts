// Charts, as SVG without scripts.
import type { EChartsOption, LineSeriesOption } from 'echarts';
import { messageOf } from '../../base/errors.js';
import { PARTS, type Breakdown, type Part } from '../../base/timing/breakdown.js';
import { formatNumber, formatSeconds, printable } from '../../base/words.js';
import { axisScale } from './axis-scale.js';
import { echarts } from './echarts.js';
import { Markup, note } from './page.js';

/** Okabe and Ito's palette, which readers who are colour-blind can tell apart. */
export const COLOURS = {
  blue: '#0072b2',
  orange: '#e69f00',
  green: '#009e73',
  red: '#d55e00',
  pink: '#cc79a7',
  sky: '#56b4e9',
  grey: '#8c959f',
  black: '#24292f',
};

export const CODEC_COLOURS = {
  raw: COLOURS.grey,
  typed: COLOURS.blue,
  msgpack: COLOURS.orange,
  json: COLOURS.red,
};

const PART_COLOURS: Record<Part, string> = {
  compute: COLOURS.blue,
  transfer: COLOURS.sky,
  serialize: COLOURS.red,
  deserialize: COLOURS.orange,
  network: COLOURS.green,
  slowest: COLOURS.grey,
  skin: COLOURS.pink,
};

export const SIZES = { full: { width: 920, height: 380 }, small: { width: 310, height: 210 } };

type Size = (typeof SIZES)['full'];

const GRID = {
  left: 4,
  right: 22,
  top: 10,
  bottom: 4,
  outerBoundsMode: 'same',
  outerBoundsContain: 'all',
} as const;
const LEGEND_HEIGHT = 30;
const LONGEST_LABEL = 260;

function svgOf(option: EChartsOption, { width, height }: Size): Markup {
  const chart = echarts.init(null, null, { renderer: 'svg', ssr: true, width, height });
  try {
    chart.setOption({
      animation: false,
      backgroundColor: '#fff',
      color: Object.values(COLOURS),
      grid: { ...GRID, top: GRID.top + (option.legend ? LEGEND_HEIGHT : 0) },
      ...option,
    });
    return new Markup(chart.renderToSVGString());
  } catch (error) {
    return note(`This chart could not be drawn: ${messageOf(error)}`);
  } finally {
    // The chart's timer would keep the process alive.
    chart.dispose();
  }
}

export interface Axis {
  readonly name?: string;
  /** The base of a logarithmic axis. Without it, the axis is linear. */
  readonly base?: number;
  readonly format?: (value: number) => string;
  /** The axis ends where the data does. */
  readonly isTight?: boolean;
  readonly isWhole?: boolean;
  readonly ticks?: readonly number[];
}

function axisOf({
  name,
  base,
  format = (value) => formatNumber(value),
  isTight,
  isWhole,
  ticks,
}: Axis): object {
  return {
    ...(base ? { type: 'log', logBase: base } : { type: 'value', scale: true }),
    ...(isTight && { min: 'dataMin', max: 'dataMax' }),
    minInterval: isWhole ? 1 : undefined,
    name,
    nameLocation: 'middle',
    nameGap: 28,
    splitNumber: base ? 10 : 4,
    axisLine: { onZero: false },
    axisTick: { customValues: ticks },
    splitLine: { show: !ticks },
    axisLabel: { formatter: format, hideOverlap: true, customValues: ticks },
  };
}

export interface Line {
  readonly name?: string;
  /** A value that is not finite leaves a gap. */
  readonly points: readonly (readonly [number, number])[];
  readonly colour?: string;
  readonly style?: 'solid' | 'dashed' | 'dotted';
  readonly marks?: 'filled' | 'hollow';
}

function seriesOf({ name, points, colour, style = 'solid', marks }: Line): LineSeriesOption {
  // With so few points there may be no line to see, so they get markers.
  const isSparse = points.filter(([, y]) => Number.isFinite(y)).length < 3;
  return {
    type: 'line',
    name: name && printable(name),
    data: points.map(([x, y]) => [x, Number.isFinite(y) ? y : '-']),
    color: colour,
    lineStyle: { type: style, width: marks === 'hollow' ? 0 : marks ? 2 : style === 'dotted' ? 3 : 1.5 },
    symbol: marks === 'hollow' ? 'emptyCircle' : marks || (isSparse && style === 'solid') ? 'circle' : 'none',
    symbolSize: 7,
    itemStyle: { opacity: marks || style === 'solid' ? 1 : 0 },
    clip: false,
  };
}

export function lineChart(lines: readonly Line[], x: Axis, y: Axis, size = SIZES.full): Markup {
  const legend = lines.some(({ name }) => name)
    ? { top: 0, itemWidth: size === SIZES.full ? 30 : 12, itemGap: size === SIZES.full ? 16 : 6 }
    : undefined;
  return svgOf({ legend, xAxis: axisOf(x), yAxis: axisOf(y), series: lines.map(seriesOf) }, size);
}

/** A line chart of a model's values, which may be of any magnitude. */
export function valueChart(lines: readonly Line[], x: Axis, size: Size): Markup {
  const values = lines.flatMap(({ points }) => points.map(([, y]) => y)).filter(Number.isFinite);
  const { apply, name } = axisScale(Math.min(...values), Math.max(...values));
  const scaled = lines.map((line): Line => ({
    ...line,
    points: line.points.map(([at, y]) => [at, apply(y)]),
  }));
  return lineChart(scaled, x, { name }, size);
}

export function phaseChart(
  bars: readonly { name: string; phases: Breakdown }[],
  axisName: string,
  labels: Partial<Record<Part, string>> = {},
): Markup {
  const parts = PARTS.filter((part) => bars.some(({ phases }) => phases[part] > 0));
  const axisLabel = { interval: 0, width: LONGEST_LABEL, overflow: 'truncate' } as const;
  return svgOf(
    {
      // ECharts guesses the widths of labels, and a reader's font may be wider.
      legend: { top: 0, itemGap: 22 },
      grid: { ...GRID, left: 32, top: GRID.top + LEGEND_HEIGHT },
      xAxis: { ...axisOf({ name: axisName, format: formatSeconds }), scale: false },
      yAxis: { type: 'category', inverse: true, data: bars.map(({ name }) => printable(name)), axisLabel },
      series: parts.map((part) => ({
        type: 'bar',
        stack: 'all',
        name: labels[part] ?? part,
        color: PART_COLOURS[part],
        data: bars.map(({ phases }) => phases[part]),
      })),
    },
    { width: SIZES.full.width, height: 100 + 26 * bars.length },
  );
}

/** The counts are of equal bins from `least` to `most`. */
export function histogramChart(counts: readonly number[], least: number, most: number): Markup {
  const { apply, name } = axisScale(least, most);
  const [min, max] = [apply(least), apply(most)];
  const edge = (bin: number): number => min * (1 - bin / counts.length) + max * (bin / counts.length);
  const data = [...counts, counts[counts.length - 1]].map((count, bin) => [edge(bin), count]);
  // Enough digits to tell the ends apart.
  const digits = Math.min(15, 3 + Math.max(0, Math.floor(Math.log10(Math.max(-min, max) / (max - min)))));
  return svgOf(
    {
      xAxis: axisOf({ name, isTight: true, format: (value) => formatNumber(value, digits) }),
      yAxis: { type: 'value', minInterval: 1, splitNumber: 3, axisLine: { onZero: false } },
      series: [
        {
          type: 'line',
          step: 'end',
          symbol: 'none',
          lineStyle: { width: 0 },
          areaStyle: { opacity: 0.85 },
          data,
        },
      ],
    },
    SIZES.small,
  );
}
