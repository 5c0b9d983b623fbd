// The profile of the wire, as a page.
import { formatSeconds, formatSize } from '../../base/words.js';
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
import { CODEC_COLOURS, lineChart, SIZES, type Line } from './charts.js';
import { figure, foldedTable, grid, lead, note, page, section, table, type Markup } from './page.js';

const SMALL_TICKS = [4, 10, 15, 20, 25].map((power) => 2 ** power);

const SHAPES = ['array', 'rows'] as const;

function costChart(lines: readonly Line[], size = SIZES.full): Markup {
  const isFull = size === SIZES.full;
  const x = {
    name: isFull ? 'size of the message' : undefined,
    base: 8,
    ticks: isFull ? undefined : SMALL_TICKS,
    format: formatSize,
    isTight: true,
  };
  return lineChart(
    lines,
    x,
    { name: isFull ? 'time, one way' : undefined, base: 10, format: formatSeconds },
    size,
  );
}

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
  size = SIZES.full,
): Markup {
  const lines = linesOf(points.filter(isOf<Point>({ ...USUAL_LINK, type, shape })), ({ codec }) => codec).map(
    (line): Line => ({
      ...line,
      colour: CODEC_COLOURS[line.name as Point['codec']],
      // The raw line nearly coincides with the typed one, so it is dashed and drawn on top.
      ...(line.name === 'raw'
        ? { style: 'dashed', colour: '#000' }
        : { marks: size === SIZES.full ? 'filled' : undefined }),
    }),
  );
  return costChart([...lines.slice(1), lines[0]], size);
}

export function wirePage(study: WireStudy): string {
  const { points } = study;
  const small = SHAPES.flatMap((shape) =>
    (Object.keys(ELEMENT_TYPES) as ElementType[]).map((type) =>
      figure(`${type} as ${SHAPE_NAMES[shape]}`, codecChart(points, type, shape, SIZES.small)),
    ),
  );
  const links = linesOf(points.filter(isOf<Point>({ codec: 'raw', type: 'f64', shape: 'array' })), linkName);
  const [codecCosts, linkCosts] = [codecTable(study), linkTable(study)];
  return page(
    'Profile of the wire',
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
  );
}
