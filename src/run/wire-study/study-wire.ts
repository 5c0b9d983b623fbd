// The ping-pong of every link, type, shape, size and codec.
import { randomFillSync, randomInt } from 'node:crypto';
import { capability } from 'zeromq';
import { median, randomFloats } from '../../../coordinator/profile/statistics.js';
import { InterruptError } from '../../base/errors.js';
import { CODEC_NAMES, type CodecName } from '../../wire/codecs.js';
import { PingPong, type Trip } from './ping-pong.js';
import { fitOf } from './wire-fit.js';
import {
  ELEMENT_TYPES,
  isOf,
  linkName,
  type ElementType,
  type Fit,
  type Point,
  type Series,
  type WireLink,
  type WireStudy,
} from './wire-study.js';

const WIRE_SIZES = [3, 6, 9, 12, 15, 18, 20, 23, 26].map((power) => 2 ** power);

const PAGE_BYTES = 4096;
const USUAL_LIMIT_SECONDS = 0.5;
const USUAL_LEAST_TRIPS = 3;
const USUAL_POINT_SECONDS = 0.03;
/** A warm-up lasts as long as this many points, since JavaScript is optimised only after thousands of calls. */
const WARM_UP_POINTS = 10;

export interface WireOptions {
  readonly codecs?: readonly CodecName[];
  readonly links?: readonly WireLink[];
  readonly sizes?: readonly number[];
  /** The least number of timed trips for a point. */
  readonly repeats?: number;
  /** Short trips are repeated for this long. */
  readonly pointSeconds?: number;
  readonly limitSeconds?: number;
  readonly signal?: AbortSignal;
  readonly onStatus?: (what: string) => void;
}

type Elements = InstanceType<(typeof ELEMENT_TYPES)[ElementType]>;

const allLinks = (): WireLink[] =>
  (capability.ipc && process.platform !== 'win32' ? (['ipc', 'tcp'] as const) : (['tcp'] as const)).flatMap(
    (transport) => [false, true].map((curve) => ({ transport, curve })),
  );

function randomElements(type: ElementType, count: number): Elements {
  const elements = new ELEMENT_TYPES[type](count);
  return elements instanceof Uint8Array ? randomFillSync(elements) : randomFloats(elements);
}

/** The arrays start at a random offset in a page, since some CPUs copy at half speed from certain offsets. */
function arraysOf(data: Elements, bytes: number, shape: Point['shape']): Elements[] {
  const all = data.subarray((8 * randomInt(PAGE_BYTES / 8)) / data.BYTES_PER_ELEMENT);
  const count = bytes / all.BYTES_PER_ELEMENT;
  if (shape === 'array') return [all.subarray(0, count)];
  const side = Math.floor(Math.sqrt(count));
  return Array.from({ length: side }, (_, row) => all.subarray(row * side, (row + 1) * side));
}

/** The codecs take turns, so that a drift in speed affects all alike. The first trip of each is not counted. */
async function tripsOf(
  pingPong: PingPong,
  nextArrays: () => Elements[],
  codecs: readonly Series['codec'][],
  leastTrips: number,
  leastSeconds: number,
): Promise<Trip[][]> {
  let seconds = 0;
  for (let turn = 0; turn <= leastTrips || seconds < leastSeconds * codecs.length; turn++)
    for (const codec of codecs) seconds += (await pingPong.bounce(nextArrays(), codec)) * Math.min(1, turn);
  const trips = (await pingPong.trips()).slice(codecs.length);
  return codecs.map((_, rank) => trips.filter((_, trip) => trip % codecs.length === rank));
}

function summaryOf(trips: readonly Trip[]): Trip & { trips: number } {
  const of = (figure: keyof Trip): number => median(trips.map((trip) => trip[figure]));
  return {
    wireBytes: of('wireBytes'),
    trips: trips.length,
    seconds: of('seconds'),
    serialize: of('serialize'),
    deserialize: of('deserialize'),
    send: of('send'),
  };
}

/** Extrapolates from the last two sizes. Scaling up the last alone would multiply the latency too. */
export function expectedTripSeconds(
  smaller: readonly Pick<Point, 'bytes' | 'seconds'>[],
  bytes: number,
): number {
  const [last, before] = [smaller.at(-1), smaller.at(-2)];
  if (!last) return 0;
  const perByte = before ? Math.max(0, last.seconds - before.seconds) / (last.bytes - before.bytes) : 0;
  return 2 * (last.seconds + perByte * (bytes - last.bytes));
}

async function studyLink(
  link: WireLink,
  data: Record<ElementType, Elements>,
  options: WireOptions & { sizes: readonly number[]; limitSeconds: number },
): Promise<Point[]> {
  const { sizes, limitSeconds } = options;
  const { codecs = CODEC_NAMES, repeats = USUAL_LEAST_TRIPS, pointSeconds = USUAL_POINT_SECONDS } = options;
  // The garbage that msgpack and json make would slow the others down, so each of them is timed alone.
  const groups: Series['codec'][][] = [
    ['raw', ...codecs.filter((codec) => codec === 'typed')],
    ...codecs.filter((codec) => codec !== 'typed').map((codec) => [codec]),
  ];
  const points: Point[] = [];
  const pingPong = await PingPong.open(link);
  try {
    for (const group of groups) {
      await tripsOf(pingPong, () => [data.f64.subarray(0, 1)], group, 1, WARM_UP_POINTS * pointSeconds);
      for (const type of Object.keys(data) as ElementType[]) {
        for (const shape of ['array', 'rows'] as const) {
          options.onStatus?.(
            `${linkName(link)}: ${group.join(' and ')}, ${type} as ${shape === 'array' ? 'one array' : shape}`,
          );
          const ofLastCodec = isOf<Point>({ codec: group[group.length - 1], type, shape });
          for (const bytes of sizes) {
            if (options.signal?.aborted) throw new InterruptError();
            if (expectedTripSeconds(points.filter(ofLastCodec), bytes) > limitSeconds) break;
            const nextArrays = (): Elements[] => arraysOf(data[type], bytes, shape);
            const arrays = nextArrays();
            const size = { bytes, elements: arrays.length * arrays[0].length, arrays: arrays.length };
            (await tripsOf(pingPong, nextArrays, group, repeats, pointSeconds)).forEach((trips, rank) =>
              points.push({ ...link, codec: group[rank], type, shape, ...size, ...summaryOf(trips) }),
            );
          }
        }
      }
    }
  } finally {
    await pingPong.close();
  }
  return points;
}

export async function studyWire(options: WireOptions = {}): Promise<WireStudy> {
  const { links = allLinks(), sizes = WIRE_SIZES, limitSeconds = USUAL_LIMIT_SECONDS } = options;
  const fill = (type: ElementType): Elements =>
    randomElements(type, (Math.max(...sizes) + PAGE_BYTES) / ELEMENT_TYPES[type].BYTES_PER_ELEMENT);
  const data = { bytes: fill('bytes'), f32: fill('f32'), f64: fill('f64') };
  const points: Point[] = [];
  for (const link of links)
    points.push(...(await studyLink(link, data, { ...options, sizes, limitSeconds })));

  const series = points.filter(({ bytes, shape }) => bytes === sizes[0] && shape === 'array');
  const found = series.map(({ transport, curve, codec, type }) =>
    fitOf(points.filter(isOf<Point>({ transport, curve, codec, type }))),
  );
  return {
    limitSeconds,
    leftOut: 2 * series.length * sizes.length - points.length,
    points,
    fits: found.filter((each): each is Fit => 'error' in each),
    unfitted: found.filter((each) => !('error' in each)),
  };
}
