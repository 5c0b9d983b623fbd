// Which replicas `--trace` follows.
import type { Partitions } from '../../../coordinator/numerical/split-swarm.js';
import { readReplicas } from '../../../coordinator/numerical/values.js';
import { concatenated, counting } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { sum } from '../../base/sum.js';
import { flagText, sliceText } from '../../base/text.js';
import { counted, formatCount } from '../../base/words.js';
import { markColumnOf } from '../../numerical/compiler/nan-watch.js';
import { firstColumns } from '../../numerical/engines/blocks.js';
import { populationOfFlag } from '../../numerical/model/names.js';
import {
  idCountOf,
  lastTracedIdOf,
  programCountOf,
  type Population,
  type Swarm,
} from '../../numerical/model/swarm.js';
import { unionOf } from '../../numerical/neighbours/id-runs.js';
import { parseRanges, type Range } from '../trace-choice.js';

const MOST_TRACED = 10_000;

/** Of one population. */
export interface Followed {
  /** They ascend, and do not overlap. */
  readonly ranges: readonly Range[];
  /** Of the living in those, the lowest so many are traced. */
  readonly most: number;
}

export interface Seen {
  /** The columns of each, in ascending order of id. */
  readonly replicas: ReadonlyMap<number, Float64Array>;
  /** Whether more live than can be traced. */
  readonly isCut?: boolean;
}

function merged(ranges: readonly Range[]): Range[] {
  const runs = unionOf(
    ranges.map(([first, last]) => ({ first, end: last + 1 })),
    [],
  );
  return Array.from({ length: runs.length / 2 }, (_, rank) => [runs[2 * rank], runs[2 * rank + 1] - 1]);
}

/** By population. Without a choice, all that will ever live. */
function rangesOf({ plain, populations }: Swarm, chosen?: readonly string[]): Range[][] {
  if (!chosen) return populations.map((own) => [[0, idCountOf(own) - 1]]);
  const [names, ranges] = [populations.map(({ name }) => name), populations.map((): Range[] => [])];
  for (const text of chosen) {
    const [whole, equals] = [flagText('--trace-replicas', text), text.indexOf('=')];
    if (plain) throw new InputError('a model that is not replicated is traced whole', whole.at());
    const population = populationOfFlag(whole, equals < 0 ? undefined : sliceText(whole, 0, equals), names);
    const lastId = lastTracedIdOf(populations[population]);
    ranges[population].push(
      ...parseRanges(sliceText(whole, equals + 1), `a replica of ${names[population]}`, lastId),
    );
  }
  return ranges.map(merged);
}

/** By population. It refuses too many at the start, and shares the room that is left among those that can grow. */
export function followedIn(swarm: Swarm, chosen?: readonly string[]): Followed[] {
  const [{ plain, skin }, ranges] = [swarm, rangesOf(swarm, chosen)];
  const populations = swarm.populations.map((each, population) => ({
    ...each,
    count: sum(
      ranges[population].map(([first, last]) => Math.max(0, Math.min(last + 1, each.count) - first)),
    ),
    canGrow: idCountOf(each) > each.count && ranges[population].some(([, last]) => last >= each.count),
  }));
  const variables =
    skin.variables.length + sum(populations.map((each) => each.count * each.variables.length));
  const programs = programCountOf({ ...swarm, populations });
  if (variables + programs > MOST_TRACED || populations.some(({ count }) => count > MOST_TRACED))
    throw new InputError(
      `--trace is for up to ${formatCount(MOST_TRACED)} variables and programs, and this has ${counted(variables, 'variable')} and ${counted(programs, 'program')}`,
      undefined,
      plain ? undefined : 'Follow a few replicas: --trace-replicas 0-2.',
    );
  const room = (MOST_TRACED - variables - programs) / populations.filter(({ canGrow }) => canGrow).length;
  return populations.map((own, population) => ({
    ranges: ranges[population],
    most:
      own.count +
      (own.canGrow ? Math.floor(room / Math.max(1, own.variables.length + own.programs.length)) : 0),
  }));
}

export async function readFollowed(
  partitions: Partitions,
  population: number,
  own: Population,
  { ranges, most }: Followed,
): Promise<Seen> {
  if (!own.life) {
    const ids = ranges.flatMap(([first, last]) =>
      Array.from({ length: last - first + 1 }, (_, rank) => first + rank),
    );
    return { replicas: await readReplicas(partitions, population, ids, markColumnOf(own)) };
  }
  const [{ roamers }, columns] = [partitions, firstColumns(markColumnOf(own))];
  const replicas = new Map<number, Float64Array>();
  for (const [first, last] of ranges) {
    const end = Math.min(last + 1, roamers.nextIds[population]);
    for (let firstId = first; firstId < end;) {
      const { ids, values, endId } = await roamers.pieceFrom(population, firstId, {
        columns,
        mostIds: end - firstId,
      });
      for (const [rank, id] of ids.entries()) {
        if (replicas.size === most) return { replicas, isCut: true };
        replicas.set(
          id,
          Float64Array.from(columns, (column) => values[column * ids.length + rank]),
        );
      }
      firstId = endId;
    }
  }
  return { replicas };
}

/** The columns of these replicas, with the forces that the last step put there before it began. It may have ended some. */
export async function withForces(
  { roamers }: Partitions,
  population: number,
  own: Population,
  [{ replicas }, now]: readonly [before: Seen, after: Seen],
): Promise<Seen> {
  const [first, pulled] = [own.forces?.at(0)?.firstColumn, new Map<number, Float64Array>()];
  if (first === undefined) return { replicas };
  const columns = counting(first, markColumnOf(own));
  for (const [id, before] of replicas) {
    const parts =
      now.replicas.get(id)?.subarray(first) ??
      (await roamers.pieceFrom(population, id, { columns, mostIds: 1, isPast: true })).values;
    pulled.set(id, concatenated(Float64Array, [before.subarray(0, first), parts]));
  }
  return { replicas: pulled };
}
