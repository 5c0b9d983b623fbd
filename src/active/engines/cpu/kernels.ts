// The kernels of the cpu engine. A thread takes one launch at a time, and its membranes one by one.
import type { Work } from '../../../devices/threads/team.js';
import { addMembrane, addObject, type Hash } from '../../model/hashes.js';
import { childKey, type Key } from '../../model/random-choice.js';
import { rankOf } from '../engine.js';
import {
  FATE,
  GIVEN,
  HEADER,
  SEND_IN,
  STATUS,
  type Chunk,
  type Kernel,
  type Launch,
} from '../flat/machine.js';
import { RULE, type RuleTable } from '../flat/rule-table.js';
import { chosenSendIn, sendInAt } from '../flat/send-ins.js';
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

/** In the job's `given`, the launches follow the given words. */
export interface Order {
  readonly kernel: Kernel;
  readonly givenWords: number;
}

interface Context {
  readonly launch: Launch<Block>;
  readonly entries: Entries;
  readonly entriesOf: (chunk: Chunk<Block>) => Entries;
  readonly given: Uint32Array;
  readonly results: Float64Array;
  readonly tally: Tally;
  /** The key of the chunk's membrane at this index, if choices are random. */
  readonly keyOf: (index: number) => Key | undefined;
}

function report({ launch, results }: Context, { flags, pastLimit }: Entries): void {
  results[launch.result + STATUS.flags] = flags;
  results[launch.result + STATUS.object] = pastLimit;
}

function sendInOf({ launch, entries, given }: Context, index: number, key?: Key): number {
  const rank = rankOf(launch.position + index, given[GIVEN.firstServed], given[GIVEN.total]);
  return chosenSendIn(given, entries.header(HEADER.kind), entries.header(HEADER.best) >>> 0, rank, key);
}

function step(context: Context): void {
  const { launch, entries, given, keyOf } = context;
  const membrane = new MembraneStep(entries, context.tally);
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const key = keyOf(index);
    const sendIn = given[GIVEN.sendIns] > 0 ? sendInOf(context, index, key) : -1;
    if (sendIn >= 0) membrane.run(given[sendInAt(sendIn) + SEND_IN.rule], key);
    else if (entries.header(HEADER.inert) < entries.header(HEADER.size))
      membrane.run(entries.header(HEADER.best), key);
  }
  report(context, entries);
}

function select(context: Context): void {
  const { launch, entries, keyOf } = context;
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const [kind, inert, size] = [HEADER.kind, HEADER.inert, HEADER.size].map((word) => entries.header(word));
    const end = entries.table.isDealt ? entries.merge(inert, size) : size;
    entries.key = keyOf(index);
    entries.begin(kind, inert);
    entries.placeFrom(inert, end);
    entries.finish(kind);
  }
  report(context, entries);
}

function measure({ launch, entries, results }: Context): void {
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

function move(context: Context): void {
  const { launch, entries: from, given } = context;
  const to = context.entriesOf(launch.target ?? launch.chunk);
  let next = given[launch.indices ?? 0];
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
    }
  }
  report(context, to);
}

function demand(context: Context): void {
  const { launch, entries, given, tally, keyOf } = context;
  for (let index = launch.first; index < launch.end; index++) {
    entries.open(index);
    const sendIn = sendInOf(context, index, keyOf(index));
    const segment = Math.floor((launch.position + index - given[GIVEN.origin]) / given[GIVEN.segment]);
    if (sendIn >= 0) tally.add(segment * given[GIVEN.sendIns] + sendIn, 1);
  }
}

function choices({ launch, entries, results }: Context): void {
  for (let index = launch.first, at = launch.result; index < launch.end; index++) {
    entries.open(index);
    results[at++] = entries.header(HEADER.kind);
    results[at++] = entries.header(HEADER.best) >>> 0;
  }
}

function hash({ launch, entries, results }: Context): void {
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

const KERNELS: Record<Kernel, (context: Context) => void> = {
  step,
  select,
  measure,
  move,
  demand,
  choices,
  hash,
};

export function membraneWork({ table, tallies }: ThreadSetup, thread: number): Work<Order> {
  const tally = new Tally(tallies[thread]);
  const slabs: Int32Array[] = [];
  return ({ kernel, givenWords }, memory) => {
    for (const buffer of memory.buffers.shared.slice(slabs.length)) slabs.push(new Int32Array(buffer));
    const given = new Uint32Array(memory.given.subarray(0, givenWords));
    const skin: Key = [given[GIVEN.key], given[GIVEN.key + 1]];
    const entriesOf = (chunk: Chunk<Block>): Entries =>
      new Entries(table, slabs[chunk.memory.slab], chunk.memory.start, chunk);
    return (item) => {
      const launch = launchAt(memory.given, givenWords, item);
      const keyOf: Context['keyOf'] = (index) =>
        table.isRandom ? childKey(skin, launch.position + index) : undefined;
      KERNELS[kernel]({
        launch,
        entries: entriesOf(launch.chunk),
        entriesOf,
        given,
        results: memory.results,
        tally,
        keyOf,
      });
    };
  };
}
