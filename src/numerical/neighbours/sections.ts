// A section is a part of a partition that fits one memory or one buffer, with all that its replicas sense.
// Nearly every partition is one section.
import { CapacityError } from '../../base/errors.js';
import { formatBytes } from '../../base/words.js';
import type { AgentPlan, PopulationPlan } from '../compiler/plan.js';
import { BLOCK_SIZE, blockCountIn, replicasIn, sizeOf, type BlockRange } from '../engines/blocks.js';
import type { PartitionSetup } from '../engines/engine.js';
import { runsWithin, stretchAround, unionOf, without, type Run, type Runs } from './id-runs.js';
import { NO_LINKS, partOf, type HeldLinks, type LinkPart } from './links/lists.js';
import { publishedOf, touchedBy } from './plan.js';

/** The ids of one population that have a place in the planes: the section's own, those that it senses, and all between. */
export interface Window {
  /** After the last id of the population it goes on from 0. */
  readonly start: number;
  readonly length: number;
  /** Where its first plane begins, and how far apart the planes are. */
  readonly at: number;
  readonly stride: number;
}

/** Where a list's arrays begin, among the section's words and its values of links. */
interface ListPlace {
  readonly part: LinkPart;
  readonly startsAt: number;
  readonly membersAt: number;
  readonly valuesAt: number;
}

/** Lists are by population. */
export interface Section {
  readonly ranges: readonly BlockRange[];
  readonly windows: readonly Window[];
  /** The ids that it senses and does not hold. */
  readonly halo: readonly Runs[];
  readonly lists: readonly (readonly ListPlace[])[];
  /** Of all planes together. There are two such sides: a step reads one, and writes the other. */
  readonly planeLength: number;
  readonly linkWords: number;
  readonly linkValues: number;
}

/** A vector of replicas may reach past the last one. */
const PADDING = 4;

/** Cutting finer than so many times what the sizes ask for does not help: the windows themselves are too large. */
const MOST_EXTRA_CUTS = 8;

export const idsOf = (range: BlockRange, count: number): Run => ({
  first: range.first * BLOCK_SIZE,
  end: range.first * BLOCK_SIZE + replicasIn(range, count),
});

/** The ids that a partition may have to step. A roaming replica may come to any that has bands. */
export const steppedIdsOf = (
  { count, roaming }: PopulationPlan,
  range: BlockRange,
  { bands }: Pick<PartitionSetup, 'bands'>,
): Run => (roaming && bands ? { first: 0, end: roaming.idCount } : idsOf(range, count));

export const slotOf = ({ start }: Window, id: number, count: number): number =>
  id - start + (id < start ? count : 0);

/** Where these ids lie in one of the window's planes. */
export function indicesIn(window: Window, plane: number, ids: Uint32Array, count: number): Uint32Array {
  const indices = new Uint32Array(ids.length);
  const first = window.at + plane * window.stride;
  for (let rank = 0; rank < ids.length; rank++) indices[rank] = first + slotOf(window, ids[rank], count);
  return indices;
}

const wholeBlocks = (length: number): number => Math.ceil(length / BLOCK_SIZE) * BLOCK_SIZE;

/** What the section's replicas sense of one population, and what its window must hold besides. */
function sensedOf(
  { populations }: AgentPlan,
  of: number,
  ids: readonly Run[],
  links: HeldLinks,
  band: readonly Run[] = [],
): Record<'sensed' | 'inWindow', Runs> {
  const [{ count }, own] = [populations[of], ids[of]];
  const [sensed, besides, linked]: [Run[], Run[], Uint32Array[]] = [
    [...band],
    own.first < own.end ? [own] : [],
    [],
  ];
  populations.forEach(({ sensing }, population) => {
    if (!sensing || ids[population].first === ids[population].end) return;
    for (const reach of sensing.reaches.filter((each) => each.of === of)) {
      sensed.push(...runsWithin(reach, ids[population], count));
      // The interior finds a member by its shift from one place in the window, so no gap may lie between them.
      if (!reach.layers || !sensing.interior) continue;
      const { least, most } = sensing.interior;
      besides.push(...runsWithin({ of, slope: 1, least, most, isCyclic: false }, ids[population], count));
    }
    sensing.lists.forEach((list, rank) => {
      if (list.of !== of || !list.readsMembers || own.end - own.first === count) return;
      linked.push(links[population][rank].members.filter((id) => id < own.first || id >= own.end));
    });
  });
  const union = unionOf(sensed, linked);
  return { sensed: union, inWindow: unionOf(besides, [], union) };
}

function sectionOf(setup: PartitionSetup, ranges: readonly BlockRange[]): Section {
  const { plan, links: held = [], bands } = setup;
  const { populations } = plan;
  const ids = populations.map((own, population) => steppedIdsOf(own, ranges[population], setup));
  let [planeLength, linkWords, linkValues] = [0, 0, 0];
  const lists = populations.map(({ sensing }, population) =>
    (sensing?.lists ?? []).map(({ columnCount }, rank): ListPlace => {
      const { first, end } = ids[population];
      const part = partOf(held.at(population)?.at(rank) ?? NO_LINKS, columnCount, first, end - first);
      const place = {
        part,
        startsAt: linkWords,
        membersAt: linkWords + part.starts.length + PADDING,
        valuesAt: linkValues,
      };
      linkWords = place.membersAt + part.members.length;
      linkValues += part.values.length;
      return place;
    }),
  );
  const parts = lists.map((places) => places.map(({ part }) => part));
  const halo: Runs[] = [];
  const windows = populations.map(({ count }, of): Window => {
    const planeCount = publishedOf(populations, of).length;
    const { sensed, inWindow } = sensedOf(
      plan,
      of,
      planeCount > 0 ? ids : ids.map(() => ({ first: 0, end: 0 })),
      parts,
      bands?.at(of),
    );
    halo.push(without(sensed, ids[of]));
    const stretch = stretchAround(inWindow, count);
    // A window that begins with a block keeps the blocks aligned.
    const [start, length] = [
      stretch.start - (stretch.start % BLOCK_SIZE),
      stretch.length + (stretch.start % BLOCK_SIZE),
    ];
    const window = length < count ? { start, length } : { start: 0, length: count };
    const [at, stride] = [planeLength, wholeBlocks(window.length + PADDING)];
    planeLength += planeCount * stride;
    return { ...window, at, stride };
  });
  return { ranges, windows, halo, lists, planeLength, linkWords, linkValues };
}

/** As few as there can be, if `bytesOf` each must be at most `mostBytes`. `holder` completes "... holds 2 GB". */
export function sectionsOf(
  setup: PartitionSetup,
  limit?: {
    readonly bytesOf: (section: Section) => number;
    readonly mostBytes: number;
    readonly holder: string;
  },
): Section[] {
  const [{ ranges, bands }, whole] = [setup, sectionOf(setup, setup.ranges)];
  if (!limit || limit.bytesOf(whole) <= limit.mostBytes) return [whole];
  const least = Math.ceil(limit.bytesOf(whole) / limit.mostBytes);
  let largest = limit.bytesOf(whole);
  // Roaming replicas may sense any section, so there can be only one.
  for (let cuts = least; !bands && cuts <= MOST_EXTRA_CUTS * least; cuts = Math.ceil(1.25 * cuts)) {
    const sections = Array.from({ length: cuts }, (_, cut) =>
      ranges.map((range) => {
        const [first, end] = [cut, cut + 1].map(
          (each) => range.first + Math.floor((sizeOf(range) * each) / cuts),
        );
        return { first, end };
      }),
    )
      .filter((some) => blockCountIn(some) > 0)
      .map((some) => sectionOf(setup, some));
    largest = Math.max(...sections.map(limit.bytesOf));
    if (largest <= limit.mostBytes) return sections;
  }
  throw new CapacityError(
    `some replicas and all that they may sense need ${formatBytes(largest)} in one piece, and ${limit.holder} holds ${formatBytes(limit.mostBytes)}`,
  );
}

/** How many words a frame has for each window and for each list. */
export const FRAME_WORDS = 3;

/** All that a population's kernel must know of the section: [at, start, stride] of its windows, then [starts, members, values] of its lists. */
export const frameOf = (
  { populations }: AgentPlan,
  { windows, lists }: Section,
  population: number,
): number[] => [
  ...touchedBy(populations, population).flatMap((of) => [
    windows[of].at,
    windows[of].start,
    windows[of].stride,
  ]),
  // A replica's id is then the index of its start.
  ...lists[population].flatMap(({ part, startsAt, membersAt, valuesAt }) => [
    (startsAt - part.firstId) >>> 0,
    membersAt,
    valuesAt,
  ]),
];

export function writeLinks(
  { lists }: Section,
  words: Uint32Array,
  values: Float32Array | Float64Array,
): void {
  for (const { part, startsAt, membersAt, valuesAt } of lists.flat()) {
    words.fill(part.members.length, startsAt, membersAt).set(part.starts, startsAt);
    words.set(part.members, membersAt);
    values.set(part.values, valuesAt);
  }
}
