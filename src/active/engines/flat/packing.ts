// Converts between a piece and the words of chunks.
import { OverflowError } from '../../../base/errors.js';
import { SHAPE_WORDS, type Piece, type PieceBuilder } from '../../model/pieces.js';
import type { Span } from '../engine.js';
import { HEADER, limitAfter, MAX_ENTRY_COUNT, strideOf, wordsOf, type Shape } from './machine.js';
import { planChunks, type Room, type Tile } from './plan.js';
import type { RuleTable } from './rule-table.js';

const startOf = (index: number, stride: number, lanes: number): number =>
  (index - (index % lanes)) * stride + (index % lanes);

function tilesOf({ shapes, objects, counts }: Piece, table: RuleTable, tile: number): Tile[] {
  const tiles: { count: number; capacity: number; isWide: boolean }[] = [];
  for (let index = 0, entry = 0; index < shapes.length / SHAPE_WORDS; index++) {
    const [, children, size] = shapes.subarray(index * SHAPE_WORDS, (index + 1) * SHAPE_WORDS);
    if (children > 0) throw new Error('a fast engine was sent a membrane with children');
    if (index % tile === 0) tiles.push({ count: 0, capacity: 0, isWide: table.narrowCount < 1 });
    const last = tiles[tiles.length - 1];
    last.count++;
    last.capacity = Math.max(last.capacity, size + table.spare);
    for (const end = entry + size; entry < end; entry++) {
      if (counts[entry] > MAX_ENTRY_COUNT) throw new OverflowError(objects[entry], MAX_ENTRY_COUNT);
      if (counts[entry] > table.narrowCount) last.isWide = true;
    }
  }
  return tiles;
}

/** The headers still lack what `select` works out. */
export function* pack(
  piece: Piece,
  table: RuleTable,
  room: Room,
): Generator<{ shape: Shape; words: Uint32Array<ArrayBuffer> }> {
  const [{ shapes, objects, counts }, { lanes }] = [piece, room];
  let [at, entry] = [0, 0];
  for (const { shape } of planChunks(tilesOf(piece, table, room.tile), room)) {
    const words = new Uint32Array(wordsOf(shape, lanes));
    for (let index = 0; index < shape.count; index++, at += SHAPE_WORDS) {
      const [start, size] = [startOf(index, strideOf(shape), lanes), shapes[at + 2]];
      words[start + HEADER.kind * lanes] = shapes[at];
      words[start + HEADER.size * lanes] = size;
      words[start + HEADER.limit * lanes] = limitAfter(size);
      for (let word = start + HEADER.words * lanes, end = entry + size; entry < end; entry++, word += lanes) {
        words[word] = shape.isWide ? objects[entry] : (objects[entry] << table.countBits) | counts[entry];
        if (shape.isWide) words[(word += lanes)] = counts[entry];
      }
    }
    yield { shape, words };
  }
}

export class Unpacker {
  /** By object. All are 0 between two membranes. */
  readonly #sums: Float64Array;

  constructor(
    private readonly table: RuleTable,
    private readonly lanes: number,
  ) {
    this.#sums = new Float64Array(table.objectCount);
  }

  /** The span counts from the first membrane of the words. */
  unpack(words: Uint32Array, shape: Shape, { first, end }: Span, into: PieceBuilder): void {
    const [{ lanes }, { countBits }, sums] = [this, this.table, this.#sums];
    for (let index = first; index < end; index++) {
      const start = startOf(index, strideOf(shape), lanes);
      const present: number[] = [];
      let word = start + HEADER.words * lanes;
      for (let left = words[start + HEADER.size * lanes]; left > 0; left--, word += lanes) {
        const object = shape.isWide ? words[word] : words[word] >>> countBits;
        if (sums[object] === 0) present.push(object);
        sums[object] += shape.isWide ? words[(word += lanes)] : words[word] - (object << countBits);
      }
      into.addMembrane(words[start + HEADER.kind * lanes], 0);
      for (const object of present) {
        into.addObject(object, sums[object]);
        sums[object] = 0;
      }
    }
  }
}
