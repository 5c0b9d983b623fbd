// The profile of the wire, in tables and in a sentence.
import {
  ELEMENT_TYPES,
  isOf,
  linkName,
  type Fit,
  type Point,
  type WireLink,
  type WireStudy,
} from '../profile/wire-study.js';
import { counted, formatPercent, formatRatio, formatSeconds, formatSize } from './format.js';
import { tableLines, wrapped, type Table } from './tables.js';

/** The link of `--agents`. */
export const USUAL_LINK: WireLink = { transport: 'tcp', curve: false };

export const SHAPE_NAMES = { array: 'one array', rows: 'N x N rows' };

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

export const codecTable = ({ fits }: WireStudy): Table => ({
  title: `Fitted costs of the codecs, over ${linkName(USUAL_LINK)}`,
  header: [
    '',
    'serialize: an element',
    'an array',
    'deserialize: an element',
    'an array',
    'send: an element',
    'an array',
    'error',
  ],
  rows: fits
    .filter(isOf<Fit>(USUAL_LINK))
    .map(({ codec, type, serialize, deserialize, send, error }) => [
      `${codec}, ${type}`,
      ...[serialize, deserialize, send].flatMap(({ perElement, perArray }) =>
        [perElement, perArray].map(formatSeconds),
      ),
      formatPercent(error),
    ]),
});

export const linkTable = ({ fits }: WireStudy): Table => ({
  title: 'Fitted costs of sending f64',
  header: ['', 'latency', 'an element', 'an array', 'error'],
  rows: fits
    .filter(isOf<Fit>({ type: 'f64' }))
    .map((fit) => [
      `${linkName(fit)}, ${fit.codec}`,
      ...[fit.send.fixed + fit.send.perArray, fit.send.perElement, fit.send.perArray].map(formatSeconds),
      formatPercent(fit.error),
    ]),
});

export function wireVerdict({ fits }: WireStudy): string {
  const [raw, ...codecs] = fits.filter(isOf<Fit>({ ...USUAL_LINK, type: 'f64' }));
  // On a busy machine the fit can find no cost, and nothing is a multiple of that.
  if (raw.send.perElement === 0)
    return `The cost of sending an f64 over ${linkName(USUAL_LINK)} was lost in the noise, so the codecs cannot be set against it.`;
  const against = codecs.map(({ codec, serialize, deserialize }) => {
    const ratio = (serialize.perElement + deserialize.perElement) / raw.send.perElement;
    return `${ratio < 0.01 ? 'next to nothing' : `${formatRatio(ratio)} as much`} with ${codec}`;
  });
  return `Sending an f64 over ${linkName(USUAL_LINK)} costs ${formatSeconds(raw.send.perElement)}. Serializing and deserializing it costs ${against.join(', ')}.`;
}

export const wireHeading = ({ points }: WireStudy): string =>
  `Ping-pong between two processes on this machine: ${counted(points.length, 'point')}, for ${Object.keys(ELEMENT_TYPES).join(', ')}. "raw" is bare ZeroMQ frames.`;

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
