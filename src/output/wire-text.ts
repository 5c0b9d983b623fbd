// The profile of the wire, in tables and in a sentence.
import { tableLines, wrapped, type Table } from '../base/tables.js';
import { counted, formatPercent, formatRatio, formatSeconds, formatSize } from '../base/words.js';
import {
  ELEMENT_TYPES,
  isOf,
  linkName,
  type Extent,
  type Fit,
  type Point,
  type Series,
  type WireLink,
  type WireStudy,
} from '../run/wire-study/wire-study.js';

/** The link of `--agents`. */
export const USUAL_LINK: WireLink = { transport: 'tcp', curve: false };

export const SHAPE_NAMES = { array: 'one array', rows: 'N x N rows' };

const MORE_SIZES = 'A longer --limit gives more.';

export const distinct = <Item, Value>(items: readonly Item[], value: (item: Item) => Value): Value[] => [
  ...new Set(items.map(value)),
];

/** Of f64 over one link. */
export function sizeTable({ points, leftOut, limitSeconds }: WireStudy, shape: Point['shape']): Table {
  const own = points.filter(isOf<Point>({ ...USUAL_LINK, type: 'f64', shape }));
  const codecs = distinct(own, ({ codec }) => codec);
  const rows = distinct(own, ({ bytes }) => bytes).map((bytes) => {
    const seconds = codecs.map((codec) => own.find(isOf<Point>({ bytes, codec }))?.seconds);
    const [raw, typed] = [seconds[0], seconds[codecs.indexOf('typed')]];
    return [
      formatSize(bytes),
      ...seconds.map((each) => (each === undefined ? '-' : formatSeconds(each))),
      raw && typed ? formatRatio(raw / typed) : '',
    ];
  });
  return {
    title: `One way, for f64 as ${SHAPE_NAMES[shape]}, over ${linkName(USUAL_LINK)}`,
    header: ['size', ...codecs, codecs.includes('typed') ? "typed's speed against raw" : ''],
    rows,
    notes:
      leftOut > 0 && rows.flat().includes('-')
        ? [`- A round trip would take more than the --limit of ${formatSeconds(limitSeconds)}.`]
        : [],
  };
}

/** A row for each series that is wanted, with or without a fit. */
function fitTable(
  { points, fits, unfitted }: WireStudy,
  wanted: Partial<Series>,
  { title, header }: { title: string; header: readonly string[] },
  nameOf: (series: Series) => string,
  costsOf: (fit: Fit) => number[],
): Table {
  const [own, lacking] = [fits.filter(isOf<Fit>(wanted)), unfitted.filter(isOf<Extent>(wanted))];
  const extentCells = (extent: Extent): string[] => [
    nameOf(extent),
    String(extent.sizes),
    formatSize(extent.largestBytes),
  ];
  const order = distinct(points.filter(isOf<Point>(wanted)), nameOf);
  return {
    title,
    header: ['', 'sizes', 'up to', ...header, 'error'],
    rows: [
      ...own.map((fit) => [
        ...extentCells(fit),
        ...costsOf(fit).map(formatSeconds),
        formatPercent(fit.error),
      ]),
      ...lacking.map((extent) => [...extentCells(extent), ...header.map(() => '-'), '-']),
    ].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b)),
    notes:
      lacking.length > 0
        ? [`- No fit: there are too few sizes to tell an element's cost from the latency. ${MORE_SIZES}`]
        : [],
  };
}

export const codecTable = (study: WireStudy): Table =>
  fitTable(
    study,
    USUAL_LINK,
    {
      title: `Fitted costs of the codecs, over ${linkName(USUAL_LINK)}`,
      header: ['serialize', 'deserialize', 'send'].flatMap((leg) => [`${leg}: an element`, 'an array']),
    },
    ({ codec, type }) => `${codec}, ${type}`,
    ({ serialize, deserialize, send }) =>
      [serialize, deserialize, send].flatMap(({ perElement, perArray }) => [perElement, perArray]),
  );

export const linkTable = (study: WireStudy): Table =>
  fitTable(
    study,
    { type: 'f64' },
    { title: 'Fitted costs of sending f64', header: ['latency', 'an element', 'an array'] },
    (series) => `${linkName(series)}, ${series.codec}`,
    ({ send }) => [send.fixed + send.perArray, send.perElement, send.perArray],
  );

export function wireVerdict({ fits, unfitted }: WireStudy): string {
  const [usual, link] = [{ ...USUAL_LINK, type: 'f64' } as const, linkName(USUAL_LINK)];
  const [own, lacking] = [fits.filter(isOf<Fit>(usual)), unfitted.filter(isOf<Extent>(usual))];
  const raw = own.find(({ codec }) => codec === 'raw');
  if (!raw)
    return `There are too few sizes to fit the cost of sending an f64 over ${link}, so the codecs cannot be set against it. ${MORE_SIZES}`;
  // On a busy machine the fit can find no cost, and nothing is a multiple of that.
  if (raw.send.perElement === 0)
    return `The cost of sending an f64 over ${link} was lost in the noise, so the codecs cannot be set against it.`;
  const against = own
    .filter((fit) => fit !== raw)
    .map(({ codec, serialize, deserialize }) => {
      const ratio = (serialize.perElement + deserialize.perElement) / raw.send.perElement;
      return `${ratio < 0.01 ? 'next to nothing' : `${formatRatio(ratio)} as much`} with ${codec}`;
    });
  return [
    `Sending an f64 over ${link} costs ${formatSeconds(raw.send.perElement)}, in messages of up to ${formatSize(raw.largestBytes)}.`,
    ...(against.length > 0 ? [`Serializing and deserializing it costs ${against.join(', ')}.`] : []),
    ...(lacking.length > 0
      ? [`There are too few sizes to fit ${lacking.map(({ codec }) => codec).join(' or ')}. ${MORE_SIZES}`]
      : []),
  ].join(' ');
}

export function wireHeading({ points, leftOut, limitSeconds }: WireStudy): string {
  const others =
    leftOut > 0
      ? ` The --limit of ${formatSeconds(limitSeconds)} left out ${counted(leftOut, 'other')}.`
      : '';
  return `Ping-pong between two processes on this machine: ${counted(points.length, 'point')}, for ${Object.keys(ELEMENT_TYPES).join(', ')}.${others} "raw" is bare ZeroMQ frames.`;
}

export function formatWireStudy(study: WireStudy): string {
  const tables = [sizeTable(study, 'array'), sizeTable(study, 'rows'), codecTable(study), linkTable(study)];
  return [
    ...wrapped(wireHeading(study)),
    '',
    ...tables.flatMap(tableLines),
    ...wrapped(wireVerdict(study)),
    '',
  ].join('\n');
}
