// The profile of the wire, as a page.
import {
  ELEMENT_TYPES,
  isOf,
  linkName,
  type ElementType,
  type Point,
  type WireStudy,
} from '../../run/wire-study/wire-study.js';
import {
  codecTable,
  distinct,
  linkTable,
  SHAPE_NAMES,
  sizeTable,
  USUAL_LINK,
  wireHeading,
  wireVerdict,
} from '../wire-text.js';
import type { Line } from './chart-data.js';
import { CODEC_COLOURS, lineChart } from './charts.js';
import type { Markup } from './markup.js';
import { figure, foldedTable, grid, lead, note, page, section, table } from './page.js';

const SMALL_TICKS = [4, 10, 15, 20, 25].map((power) => 2 ** power);

const SHAPES = ['array', 'rows'] as const;

const costChart = (lines: readonly Line[], isSmall = false): Markup =>
  lineChart(
    lines,
    {
      name: 'size of the message',
      base: 8,
      ticks: isSmall ? SMALL_TICKS : undefined,
      format: 'size',
      isTight: true,
    },
    { name: 'time, one way', base: 10, format: 'seconds' },
  );

const linesOf = (points: readonly Point[], nameOf: (point: Point) => string): Line[] =>
  distinct(points, nameOf).map((name) => ({
    name,
    points: points
      .filter((point) => nameOf(point) === name)
      .map(({ elements, type, seconds }) => [elements * ELEMENT_TYPES[type].BYTES_PER_ELEMENT, seconds]),
  }));

function codecChart(
  points: readonly Point[],
  type: ElementType,
  shape: Point['shape'],
  isSmall = false,
): Markup {
  const lines = linesOf(points.filter(isOf<Point>({ ...USUAL_LINK, type, shape })), ({ codec }) => codec).map(
    (line): Line => ({
      ...line,
      colour: CODEC_COLOURS[line.name as Point['codec']],
      // The raw line nearly coincides with the typed one, so it is dashed and drawn on top.
      ...(line.name === 'raw'
        ? { style: 'dashed', colour: 'ink' }
        : { marks: isSmall ? undefined : 'filled' }),
    }),
  );
  return costChart([...lines.slice(1), lines[0]], isSmall);
}

export function wirePage(study: WireStudy): string {
  const { points } = study;
  const small = SHAPES.flatMap((shape) =>
    (Object.keys(ELEMENT_TYPES) as ElementType[]).map((type) =>
      figure(`${type} as ${SHAPE_NAMES[shape]}`, codecChart(points, type, shape, true)),
    ),
  );
  const links = linesOf(points.filter(isOf<Point>({ codec: 'raw', type: 'f64', shape: 'array' })), linkName);
  const [codecCosts, linkCosts] = [codecTable(study), linkTable(study)];
  return page('Profile of the wire', [
    note(wireHeading(study)),
    lead([wireVerdict(study)]),
    section(
      `Cost against message size, over ${linkName(USUAL_LINK)}`,
      figure('f64 as one array', codecChart(points, 'f64', 'array')),
      SHAPES.map((shape) => foldedTable(sizeTable(study, shape))),
    ),
    section('By type and shape', grid(small)),
    section(codecCosts.title, table(codecCosts)),
    section(
      'By link',
      figure('Raw frames, as one array', costChart(links.map((line) => ({ ...line, marks: 'filled' })))),
      foldedTable(linkCosts),
    ),
  ]);
}
