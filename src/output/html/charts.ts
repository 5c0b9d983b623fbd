// A chart's place in a page: its data, its legend, and a text that says what it shows.
import { PARTS, totalOf, type Breakdown, type Part } from '../../base/timing/breakdown.js';
import { counted, formatPercent, formatSeconds, printable } from '../../base/words.js';
import {
  colourOf,
  FORMATS,
  type Axis,
  type Bin,
  type Cells,
  type Chart,
  type Colour,
  type Line,
} from './chart-data.js';
import { Markup, markup } from './markup.js';

export const CODEC_COLOURS = { raw: 'grey', typed: 'blue', msgpack: 'orange', json: 'red' } as const;

const PART_COLOURS: Record<Part, Colour> = {
  compute: 'blue',
  transfer: 'sky',
  serialize: 'red',
  deserialize: 'orange',
  network: 'green',
  slowest: 'grey',
  skin: 'pink',
};

const PHASE_HEIGHTS = { axis: 60, bar: 36 };

/** `look` are classes of the style. */
const key = (name: string, colour: Colour, look: string): Markup =>
  markup`<li><span class="swatch ${look}" style="color:var(--${colour})"></span>${name}</li>`;

function placed(
  chart: Chart,
  sentences: readonly string[],
  keys: readonly Markup[] = [],
  height?: number,
): Markup {
  const legend = keys.length > 0 ? markup`<ul class="legend">${keys}</ul>` : undefined;
  const style = height === undefined ? undefined : new Markup(` style="height:${height}px"`);
  const data = JSON.stringify(chart, (_, value: unknown) =>
    typeof value === 'string' ? printable(value) : value,
  );
  return markup`<div class="plot">${legend}<div class="chart" role="img"${style} aria-label="${sentences.join(' ')}" data-chart="${data}"></div></div>`;
}

function describeLine({ name, points }: Line, x: Axis, y: Axis): string {
  const finite = points.filter(([, value]) => Number.isFinite(value));
  const [formatX, formatY] = [x, y].map(({ format = 'number' }) => FORMATS[format]);
  const [subject, values] = [name ?? 'The line', finite.map(([, value]) => value)];
  if (finite.length === 0) return `${subject} has no finite value.`;
  const [first, last] = [finite[0], finite[finite.length - 1]].map(
    ([at, value]) => `${formatY(value)} at ${formatX(at)}`,
  );
  return `${subject} goes from ${first} to ${last}, between ${formatY(Math.min(...values))} and ${formatY(Math.max(...values))}.`;
}

/** `subject` is for a chart whose caption names its values, and whose axis does not. */
export function lineChart(lines: readonly Line[], x: Axis, y: Axis, subject = y.name): Markup {
  return placed(
    { kind: 'lines', lines, x, y },
    [`A chart of ${subject} against ${x.name}.`, ...lines.map((line) => describeLine(line, x, y))],
    lines.flatMap((line, rank) =>
      line.name ? key(line.name, colourOf(line, rank), line.marks ?? line.style ?? 'solid') : [],
    ),
  );
}

export function phaseChart(
  bars: readonly { name: string; phases: Breakdown }[],
  axisName: string,
  labels: Partial<Record<Part, string>> = {},
): Markup {
  const parts = PARTS.filter((part) => bars.some(({ phases }) => phases[part] > 0)).map((part) => ({
    name: labels[part] ?? part,
    colour: PART_COLOURS[part],
    seconds: bars.map(({ phases }) => phases[part]),
  }));
  const sentences = bars.map(({ name, phases }, rank) => {
    const largest = parts.toSorted((a, b) => b.seconds[rank] - a.seconds[rank]).at(0);
    const share = largest
      ? `, of which ${formatPercent(largest.seconds[rank] / totalOf(phases) || 0)} is ${largest.name}`
      : '';
    return `${name}: ${formatSeconds(totalOf(phases))}${share}.`;
  });
  return placed(
    { kind: 'phases', names: bars.map(({ name }) => name), parts, x: { name: axisName, format: 'seconds' } },
    [`Bars of the ${axisName}.`, ...sentences],
    parts.map(({ name, colour }) => key(name, colour, 'block')),
    PHASE_HEIGHTS.axis + PHASE_HEIGHTS.bar * bars.length,
  );
}

/** `noun` is what is counted. */
export function histogramChart(bins: readonly Bin[], name: string, noun: string): Markup {
  const byHeight = bins.toSorted((a, b) => a.count - b.count);
  const [emptiest, fullest] = [byHeight[0], byHeight[bins.length - 1]].map(
    ({ count, label }) => `${counted(count, noun)}, at ${label}`,
  );
  return placed({ kind: 'histogram', bins, name, noun }, [
    `A histogram of ${name}, in ${counted(bins.length, 'bar')}.`,
    `The highest has ${fullest}, and the lowest ${emptiest}.`,
  ]);
}

export function heatChart(name: string, x: Cells, y: Cells, rows: readonly (readonly number[])[]): Markup {
  const cells = rows
    .flatMap((row, up) =>
      row.map((value, across) => ({
        value,
        where: `${x.name} ${FORMATS.number(x.values[across])} and ${y.name} ${FORMATS.number(y.values[up])}`,
      })),
    )
    .filter(({ value }) => Number.isFinite(value))
    .sort((a, b) => a.value - b.value);
  const [least, greatest] = [cells.at(0), cells.at(-1)].map(
    (cell) => cell && `${FORMATS.number(cell.value)}, at ${cell.where}`,
  );
  const range = least ? `The least is ${least}. The greatest is ${greatest}.` : 'It has no finite value.';
  return placed({ kind: 'heat', name, x, y, rows }, [
    `A heat map of ${name}, by ${x.name} and ${y.name}.`,
    range,
  ]);
}
