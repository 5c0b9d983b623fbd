// What ECharts is told to draw for a chart.
import { interpolateViridis } from 'd3-scale-chromatic';
import type { EChartsOption, LineSeriesOption, TooltipComponentFormatterCallbackParams } from 'echarts';
import { counted, formatNumber, formatSeconds } from '../../base/words.js';
import { colourOf, FORMATS, type Axis, type Chart, type Line } from '../html/chart-data.js';
import { axisScale, type AxisScale } from './axis-scale.js';
import { element } from './elements.js';

type Of<Kind> = Extract<Chart, { kind: Kind }>;

/** A colour of the style, by its name. */
const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** In pixels. */
const ROOM = { forATick: 110, forALetter: 7, forALabel: 260 };

const GRID = {
  left: 4,
  right: 12,
  top: 10,
  bottom: 4,
  outerBoundsMode: 'same',
  outerBoundsContain: 'all',
} as const;

const UNSCALED: AxisScale = { apply: (value) => value };

const cut = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

function axisOf({ name, base, format = 'number', isTight, ticks }: Axis, length: number): object {
  return {
    ...(base ? { type: 'log', logBase: base } : { type: 'value', scale: true }),
    ...(isTight && { min: 'dataMin', max: 'dataMax' }),
    minInterval: format === 'count' && !base ? 1 : undefined,
    name,
    nameLocation: 'middle',
    nameGap: 26,
    nameTextStyle: { color: colour('faint') },
    splitNumber: base ? 10 : Math.max(3, Math.floor(length / ROOM.forATick)),
    axisLine: { onZero: false, lineStyle: { color: colour('faint') } },
    axisTick: { customValues: ticks },
    splitLine: { show: !ticks, lineStyle: { color: colour('rule') } },
    axisLabel: {
      formatter: FORMATS[format],
      hideOverlap: true,
      customValues: ticks,
      color: colour('faint'),
      textMargin: [0, 4],
    },
  };
}

/** `lines` gives the text for the points under the pointer. */
function tooltipOf(
  lines: (points: readonly { seriesIndex: number; dataIndex: number }[]) => string[],
): EChartsOption['tooltip'] {
  return {
    trigger: 'axis',
    confine: true,
    className: 'tooltip',
    backgroundColor: colour('tint'),
    borderColor: colour('rule'),
    textStyle: { color: colour('ink'), fontSize: 13 },
    extraCssText: 'white-space: normal; width: max-content; max-width: 16rem',
    formatter: (points: TooltipComponentFormatterCallbackParams) =>
      lines([points].flat().map(({ seriesIndex = 0, dataIndex }) => ({ seriesIndex, dataIndex }))).map(
        (line) => element('div', '', line),
      ),
  };
}

function seriesOf(line: Line, rank: number, { apply }: AxisScale): LineSeriesOption {
  const { points, style = 'solid', marks } = line;
  const isDrawn = (at: number): boolean => Number.isFinite(points[at]?.[1]);
  // A point between two gaps has no line to show it.
  const sizeAt = (at: number): number => (marks ? 7 : isDrawn(at - 1) || isDrawn(at + 1) ? 0 : 4);
  const hasMarks = points.some((_, at) => isDrawn(at) && sizeAt(at) > 0);
  return {
    type: 'line',
    data: points.map(([x, y], at) => [x, isDrawn(at) ? apply(y) : '-']),
    color: colour(colourOf(line, rank)),
    lineStyle: { type: style, width: marks === 'hollow' ? 0 : marks ? 2 : style === 'dotted' ? 3 : 1.5 },
    symbol: marks === 'hollow' ? 'emptyCircle' : 'circle',
    showSymbol: hasMarks,
    symbolSize: hasMarks ? (_: unknown, { dataIndex }: { dataIndex: number }) => sizeAt(dataIndex) : 6,
    clip: false,
  };
}

/** An unseen line along the low ends, and the band's height stacked on that. */
function bandOf(line: Line, rank: number, { apply }: AxisScale): LineSeriesOption[] {
  const { points, intervals } = line;
  return (intervals ? [0, 1] : []).map((end) => ({
    type: 'line',
    data: intervals?.map(([low, high], at) => [
      points[at][0],
      Number.isFinite(low) && Number.isFinite(high)
        ? end === 0
          ? apply(low)
          : apply(high) - apply(low)
        : '-',
    ]),
    stack: `band ${rank}`,
    stackStrategy: 'all',
    symbol: 'none',
    lineStyle: { width: 0 },
    areaStyle: { color: colour(colourOf(line, rank)), opacity: end * 0.25 },
    tooltip: { show: false },
    silent: true,
  }));
}

function heatOption({ name, x, y, rows }: Of<'heat'>): EChartsOption {
  const data = rows.flatMap((row, up) =>
    row.flatMap((value, across) => (Number.isFinite(value) ? [[across, up, value]] : [])),
  );
  const [min, max] = [Math.min, Math.max].map((pick) =>
    data.length > 0 ? pick(...data.map(([, , value]) => value)) : 0,
  );
  const [xAxis, yAxis] = [x, y].map(({ name: own, values }) => ({
    ...axisOf({ name: own }, 0),
    type: 'category' as const,
    data: values.map((value) => formatNumber(value)),
    axisLabel: { hideOverlap: true, color: colour('faint') },
    splitLine: { show: false },
  }));
  return {
    ...{ xAxis, yAxis },
    grid: { ...GRID, top: 34 },
    series: { type: 'heatmap', data, progressive: 0 },
    visualMap: {
      ...{
        min,
        max,
        orient: 'horizontal',
        top: 0,
        right: GRID.right,
        itemHeight: 120,
        itemWidth: 12,
        hoverLink: false,
      },
      text: [max, min].map((value) => formatNumber(value, 4)),
      textStyle: { color: colour('faint') },
      inRange: { color: Array.from({ length: 17 }, (_, rank) => interpolateViridis(rank / 16)) },
    },
    tooltip: {
      ...tooltipOf(([{ dataIndex }]) => {
        const [across, up, value] = data[dataIndex];
        return [
          `${x.name}: ${xAxis.data[across]}`,
          `${y.name}: ${yAxis.data[up]}`,
          `${name}: ${formatNumber(value, 7)}`,
        ];
      }),
      trigger: 'item',
    },
  };
}

function linesOption({ lines, x, y }: Of<'lines'>, width: number): EChartsOption {
  const values = lines.flatMap(({ points }) => points.map(([, value]) => value)).filter(Number.isFinite);
  const scale = y.format ? UNSCALED : axisScale(Math.min(...values), Math.max(...values));
  const formatY = y.format
    ? FORMATS[y.format]
    : (value: number): string => formatNumber(value, scale.name ? 15 : 7);
  return {
    xAxis: axisOf(x, width),
    yAxis: axisOf({ name: scale.name, ...y }, 4 * ROOM.forATick),
    series: [
      ...lines.map((line, rank) => seriesOf(line, rank, scale)),
      ...lines.flatMap((line, rank) => bandOf(line, rank, scale)),
    ],
    tooltip: tooltipOf((hit) => {
      const points = hit.map(({ seriesIndex, dataIndex }) => ({
        name: lines[seriesIndex].name,
        point: lines[seriesIndex].points[dataIndex],
        interval: lines[seriesIndex].intervals?.[dataIndex],
      }));
      return [
        `${x.name}: ${FORMATS[x.format ?? 'number'](points[0].point[0])}`,
        ...points.map(
          ({ name = 'value', point: [, value], interval }) =>
            `${name}: ${Number.isFinite(value) ? formatY(value) : 'not finite'}${interval?.every(Number.isFinite) ? ` (${interval.map(formatY).join(' to ')})` : ''}`,
        ),
      ];
    }),
  };
}

function phasesOption({ names, parts, x }: Of<'phases'>, width: number): EChartsOption {
  const labelWidth = Math.min(ROOM.forALabel, 0.36 * width);
  const formatter = (name: string): string => cut(name, Math.floor((2 * labelWidth) / ROOM.forALetter));
  return {
    xAxis: { ...axisOf(x, width - labelWidth), scale: false },
    yAxis: {
      type: 'category',
      inverse: true,
      data: [...names],
      axisLine: { lineStyle: { color: colour('faint') } },
      axisLabel: { interval: 0, width: labelWidth, overflow: 'break', formatter, color: colour('ink') },
    },
    series: parts.map((part) => ({
      type: 'bar',
      stack: 'all',
      color: colour(part.colour),
      data: [...part.seconds],
    })),
    tooltip: tooltipOf(([{ dataIndex }]) => [
      names[dataIndex],
      ...parts.map(({ name, seconds }) => `${name}: ${formatSeconds(seconds[dataIndex])}`),
    ]),
  };
}

function histogramOption({ bins, name, noun }: Of<'histogram'>, width: number): EChartsOption {
  const scale = axisScale(bins[0].middle, bins[bins.length - 1].middle, cut(name, 28));
  const middles = bins.map(({ middle }) => scale.apply(middle));
  const axis = axisOf({ name: scale.name ?? cut(name, 40) }, 1.3 * width);
  return {
    xAxis: {
      ...axis,
      minInterval: middles.every(Number.isInteger) ? 1 : undefined,
    },
    yAxis: { ...axisOf({ name: `${noun}s`, format: 'count' }, 0), scale: false },
    series: {
      type: 'bar',
      barWidth: '90%',
      color: colour('blue'),
      data: bins.map(({ count }, rank) => [middles[rank], count]),
    },
    tooltip: tooltipOf(([{ dataIndex }]) => [bins[dataIndex].label, counted(bins[dataIndex].count, noun)]),
  };
}

export function optionOf(chart: Chart, width: number): EChartsOption {
  return {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: GRID,
    ...(chart.kind === 'lines'
      ? linesOption(chart, width)
      : chart.kind === 'phases'
        ? phasesOption(chart, width)
        : chart.kind === 'heat'
          ? heatOption(chart)
          : histogramOption(chart, width)),
  };
}
