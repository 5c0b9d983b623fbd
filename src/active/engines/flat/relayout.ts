// Makes room for daughters and for growth, and closes the gaps of dissolved membranes. The order stays.
import { CapacityError } from '../../../base/errors.js';
import { formatCount } from '../../../base/words.js';
import { NONE } from '../engine.js';
import { hold, takeStatus, type HeldChunk } from './chunks.js';
import { FLAG, GIVEN, STATUS, wordsOf, type Launch, type Machine } from './machine.js';
import { planChunks, type PlannedChunk, type Tile } from './plan.js';

/** A chunk below this share of the largest is laid out with an unfit neighbour, so that tiny chunks do not pile up. */
const CRUMB_SHARE = 1 / 4;

export const isUnfit = ({ flags }: HeldChunk<unknown>): boolean =>
  (flags & (FLAG.isUnfit | FLAG.wantsWide)) !== 0;

/** Those that outgrew their room will likely go on growing. */
const roomFor = (need: number, had: number): number => need + (need >>> (need > had ? 2 : 4)) + 2;

interface SourceTile<Memory> extends Tile {
  readonly source: HeldChunk<Memory>;
  readonly first: number;
  readonly end: number;
}

interface Target<Memory> {
  readonly shape: PlannedChunk['shape'];
  readonly tiles: readonly SourceTile<Memory>[];
}

export class Relayout<Memory> {
  /** How many words were read and written, in all. */
  words = 0;

  constructor(private readonly machine: Machine<Memory>) {}

  /** The runs of neighbours that are laid out together. */
  #runsOf(chunks: readonly HeldChunk<Memory>[]): HeldChunk<Memory>[][] {
    const { lanes, tuning } = this.machine;
    const goes = chunks.map(
      (chunk, rank) =>
        isUnfit(chunk) ||
        (wordsOf(chunk, lanes) < CRUMB_SHARE * tuning.chunkWords &&
          chunks.slice(Math.max(0, rank - 1), rank + 2).some(isUnfit)),
    );
    const runs: HeldChunk<Memory>[][] = [];
    chunks.forEach((chunk, rank) => {
      if (goes[rank] && !goes[rank - 1]) runs.push([]);
      if (goes[rank]) runs[runs.length - 1].push(chunk);
    });
    return runs;
  }

  async #measure(
    sources: readonly HeldChunk<Memory>[],
  ): Promise<Map<HeldChunk<Memory>, SourceTile<Memory>[]>> {
    const { machine } = this;
    const tilesIn = ({ span }: HeldChunk<Memory>): number =>
      Math.ceil((span.end - span.first) / machine.tile);
    let resultWords = 0;
    const launches = sources.map((chunk) => {
      const result = resultWords;
      resultWords += 2 * tilesIn(chunk);
      return { chunk, ...chunk.span, position: 0, result };
    });
    const given = new Uint32Array(GIVEN.words);
    const { results } = await machine.run({ kernel: 'measure', launches, given, resultWords });
    const tiles = new Map<HeldChunk<Memory>, SourceTile<Memory>[]>();
    for (const { chunk: source, first, end, result } of launches) {
      const isWide = source.isWide || (source.flags & FLAG.wantsWide) !== 0;
      const own: SourceTile<Memory>[] = [];
      for (let start = first, at = result; start < end; start += machine.tile, at += 2) {
        const capacity = roomFor(results[at + 1], source.capacity);
        if (results[at] > 0)
          own.push({
            count: results[at],
            capacity,
            isWide,
            source,
            first: start,
            end: Math.min(end, start + machine.tile),
          });
      }
      tiles.set(source, own);
    }
    return tiles;
  }

  async #move(targets: readonly Target<Memory>[]): Promise<HeldChunk<Memory>[]> {
    const { machine } = this;
    const chunks: HeldChunk<Memory>[] = [];
    const launches: (Launch<Memory> & { end: number; target: HeldChunk<Memory> })[] = [];
    const given = new Array<number>(GIVEN.words).fill(0);
    for (const { shape, tiles } of targets) {
      const { count, capacity, isWide } = shape;
      const target = hold({
        count,
        capacity,
        isWide,
        memory: await machine.allocate(wordsOf(shape, machine.lanes)),
      });
      chunks.push(target);
      let index = 0;
      for (const { source: chunk, first, end, count } of tiles) {
        const last = launches.at(-1);
        if (last?.target === target && last.chunk === chunk && last.end === first) last.end = end;
        else
          launches.push({
            chunk,
            first,
            end,
            target,
            position: 0,
            result: launches.length * STATUS.words,
            indices: given.length,
          });
        given.push(index);
        index += count;
      }
    }
    const resultWords = launches.length * STATUS.words;
    const { results } = await machine.run({
      kernel: 'move',
      launches,
      given: new Uint32Array(given),
      resultWords,
    });
    for (const { target, result } of launches) this.words += takeStatus(target, results, result);
    return chunks;
  }

  /** Old chunks are freed as the new ones fill, so the peak is little more than the larger of the two layouts. */
  async #moveAll(targets: readonly Target<Memory>[]): Promise<HeldChunk<Memory>[]> {
    const { machine } = this;
    const chunks: HeldChunk<Memory>[] = [];
    for (let first = 0, end = 0; first < targets.length; first = end) {
      for (let words = 0; end < targets.length && words < machine.tuning.batchWords; end++)
        words += wordsOf(targets[end].shape, machine.lanes);
      const batch = targets.slice(first, end);
      for (const chunk of await this.#move(batch)) chunks.push(chunk);
      const read = new Set<HeldChunk<Memory>>();
      for (const { tiles } of batch) for (const { source } of tiles) read.add(source);
      for (const source of read) if (source !== targets.at(end)?.tiles[0].source) machine.free(source.memory);
    }
    return chunks;
  }

  /** The new chunks may be unfit again, since a daughter's need is known only once it is there. */
  async of(chunks: readonly HeldChunk<Memory>[]): Promise<HeldChunk<Memory>[]> {
    const { machine } = this;
    const runs = this.#runsOf(chunks);
    const tiles = await this.#measure(runs.flat());
    const plans = runs.map((run) => {
      // There may be a hundred thousand, on which flatMap takes longer than the GPU does to move them.
      const all: SourceTile<Memory>[] = [];
      for (const source of run) for (const tile of tiles.get(source) ?? []) all.push(tile);
      return planChunks(all, machine).map(({ shape, first, end }) => ({
        shape,
        tiles: all.slice(first, end),
      }));
    });

    const shapes = [
      ...chunks.filter((chunk) => !tiles.has(chunk)),
      ...plans.flat().map(({ shape }) => shape),
    ];
    if (shapes.reduce((sum, { count }) => sum + count, 0) >= NONE)
      throw new CapacityError(`the skin can have ${formatCount(NONE - 1)} children`);
    const wordsIn = (some: readonly Tile[]): number =>
      some.reduce((sum, each) => sum + wordsOf(each, machine.lanes), 0);
    machine.expect(wordsIn(shapes) - wordsIn(chunks));

    for (const [source, own] of tiles) if (own.length === 0) machine.free(source.memory);
    const moved = await this.#moveAll(plans.flat());
    let next = 0;
    const replacing = new Map(
      runs.map(([head], rank) => [head, moved.slice(next, (next += plans[rank].length))]),
    );
    return chunks.flatMap((chunk) => (tiles.has(chunk) ? (replacing.get(chunk) ?? []) : [chunk]));
  }
}
