// The kernels of the cpu engine. A thread takes one launch at a time, and its membranes one by one.
import type { Work } from '../../../devices/threads/team.js';
import { addMembrane, addObject, type Hash } from '../../model/hashes.js';
import { childKey, type Key } from '../../model/random-choice.js';
import { rankOf } from '../engine.js';
import { FATE, GIVEN, HEADER, STATUS, WISH, type Chunk, type Kernel, type Launch } from '../flat/machine.js';
import { RULE, type RuleTable } from '../flat/rule-table.js';
import { grantedWish, wishAt } from '../flat/wishes.js';
import type { Block } from './arena.js';
import { Entries } from './entries.js';
import { launchAt } from './launches.js';
import { MembraneStep } from './step.js';
import { Tally } from './tally.js';

export const TILE = 32;

export interface ThreadSetup {
  readonly table: RuleTable;
  /** By thread. */
  readonly tallies: readonly SharedArrayBuffer[];
}

/** On the desk, the launches follow the given words. */
export interface Order {
  readonly kernel: Kernel;
  readonly givenWords: number;
}

interface Scene {
  readonly launch: Launch<Block>;
  readonly entries: Entries;
  readonly entriesOf: (chunk: Chunk<Block>) => Entries;
  readonly given: Uint32Array;
  readonly results: Float64Array;
  readonly tally: Tally;
  /** Of the chunk's membrane of this index, if choices are random. */
  readonly keyOf: (index: number) => Key | undefined;
}

function report({ launch, results }: Scene, { flags, pastLimit }: Entries, entryCount: number): void {
  results[launch.result + STATUS.flags] = flags;
  results[launch.result + STATUS.entries] = entryCount;
  results[launch.result + STATUS.object] = pastLimit;
}

function wishOf({ launch, entries, given }: Scene, index: number, key?: Key): number {
  const rank = rankOf(launch.position + index, given[GIVEN.firstServed], given[GIVEN.total]);
  return grantedWish(given, entries.header(HEADER.kind), entries.header(HEADER.best) >>> 0, rank, key);
}

function step(scene: Scene): void {
  const { launch, entries, given, keyOf } = scene;
  const membrane = new MembraneStep(entries, scene.tally);
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const key = keyOf(index);
    const wish = given[GIVEN.wishes] > 0 ? wishOf(scene, index, key) : -1;
    if (wish >= 0) membrane.run(given[wishAt(wish) + WISH.rule], key);
    else if (entries.header(HEADER.inert) < entries.header(HEADER.size))
      membrane.run(entries.header(HEADER.best), key);
  }
  report(scene, entries, membrane.entryCount);
}

function select(scene: Scene): void {
  const { launch, entries, keyOf } = scene;
  let entryCount = 0;
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const [kind, inert, size] = [HEADER.kind, HEADER.inert, HEADER.size].map((word) => entries.header(word));
    const end = entries.table.isDealt ? entries.merge(inert, size) : size;
    entries.key = keyOf(index);
    entries.begin(kind, inert);
    entries.placeFrom(inert, end);
    entries.finish(kind);
    entryCount += size - inert;
  }
  report(scene, entries, entryCount);
}

function measure({ launch, entries, results }: Scene): void {
  const { cells } = entries;
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const [kind, at] = [
      entries.header(HEADER.kind),
      launch.result + 2 * Math.floor((index - launch.first) / TILE),
    ];
    if (kind === FATE.dissolved) continue;
    const rule = entries.header(HEADER.best) * RULE.words;
    const products =
      kind === FATE.dividing ? (cells[rule + RULE.secondEnd] - cells[rule + RULE.products]) / 2 : 0;
    results[at] += kind === FATE.dividing ? 2 : 1;
    results[at + 1] = Math.max(results[at + 1], entries.header(HEADER.need) + products);
  }
}

function move(scene: Scene): void {
  const { launch, entries: from, given } = scene;
  const to = scene.entriesOf(launch.target ?? launch.chunk);
  let [next, entryCount] = [given[launch.indices ?? 0], 0];
  for (let index = launch.first; index < launch.end; index++) {
    from.open(index);
    const fate = from.header(HEADER.kind);
    const size = from.header(HEADER.size);
    const rule = from.header(HEADER.best);
    const copies = fate === FATE.dividing ? 2 : fate === FATE.dissolved ? 0 : 1;
    for (let daughter = 0; daughter < copies; daughter++) {
      const kind = copies === 2 ? from.cells[rule * RULE.words + RULE.kind + daughter] : fate;
      to.open(next++);
      to.begin(kind, 0);
      to.placeFrom(0, size, from);
      if (copies === 2) to.placeProducts(rule, daughter);
      to.setHeader(HEADER.limit, from.header(HEADER.limit));
      to.finish(kind);
      entryCount += size;
    }
  }
  report(scene, to, entryCount);
}

function demand(scene: Scene): void {
  const { launch, entries, given, tally, keyOf } = scene;
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const wish = wishOf(scene, index, keyOf(index));
    const segment = Math.floor((launch.position + index - given[GIVEN.origin]) / given[GIVEN.segment]);
    if (wish >= 0) tally.add(segment * given[GIVEN.wishes] + wish, 1);
  }
}

function prospects({ launch, entries, results }: Scene): void {
  for (let index = launch.first, at = launch.result; index < launch.end; index++) {
    entries.open(index);
    results[at++] = entries.header(HEADER.kind);
    results[at++] = entries.header(HEADER.best) >>> 0;
  }
}

function hash({ launch, entries, results }: Scene): void {
  const sum: Hash = [0, 0];
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const contents: Hash = [0, 0];
    for (let slot = 0; slot < entries.header(HEADER.size); slot++)
      addObject(contents, entries.objectAt(slot), entries.countAt(slot));
    addMembrane(sum, contents, entries.header(HEADER.kind), launch.position + index);
  }
  results.set(sum, launch.result + 1);
}

const KERNELS: Record<Kernel, (scene: Scene) => void> = {
  step,
  select,
  measure,
  move,
  demand,
  prospects,
  hash,
};

export function membraneWork({ table, tallies }: ThreadSetup, thread: number): Work<Order> {
  const tally = new Tally(tallies[thread]);
  const slabs: Int32Array[] = [];
  return ({ kernel, givenWords }, desk) => {
    for (const buffer of desk.buffers.shared.slice(slabs.length)) slabs.push(new Int32Array(buffer));
    const given = new Uint32Array(desk.given.subarray(0, givenWords));
    const skin: Key = [given[GIVEN.key], given[GIVEN.key + 1]];
    const entriesOf = (chunk: Chunk<Block>): Entries =>
      new Entries(table, slabs[chunk.memory.slab], chunk.memory.start, chunk);
    return (item) => {
      const launch = launchAt(desk.given, givenWords, item);
      const keyOf: Scene['keyOf'] = (index) =>
        table.isRandom ? childKey(skin, launch.position + index) : undefined;
      KERNELS[kernel]({
        launch,
        entries: entriesOf(launch.chunk),
        entriesOf,
        given,
        results: desk.results,
        tally,
        keyOf,
      });
    };
  };
}
