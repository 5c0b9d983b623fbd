// Some consecutive children of the skin, with all that is in them, as they cross the wire and lie in a checkpoint.
import { ACTIVE_LIMITS, chargeOfKind, kindOf, labelOfKind, preorder, type Membrane } from './system.js';

export const SHAPE_WORDS = 3;

export interface Piece {
  /** For each membrane, parents first: its kind, and its numbers of children and of objects. */
  readonly shapes: Uint32Array;
  readonly objects: Uint32Array;
  /** The array is of the narrowest type that holds them. */
  readonly counts: Uint8Array | Uint32Array | Float64Array;
}

export const sizeOfPiece = ({ shapes, objects }: Piece): number => shapes.length + objects.length;

export class PieceBuilder {
  readonly #shapes: number[] = [];
  readonly #objects: number[] = [];
  readonly #counts: number[] = [];
  #largest = 0;

  get size(): number {
    return this.#shapes.length + this.#objects.length;
  }

  addMembrane(kind: number, children: number): void {
    this.#shapes.push(kind, children, 0);
  }

  /** Adds an object to the last membrane, which must not have it yet. */
  addObject(object: number, count: number): void {
    this.#shapes[this.#shapes.length - 1]++;
    this.#objects.push(object);
    this.#counts.push(count);
    if (count > this.#largest) this.#largest = count;
  }

  finish(): Piece {
    const type = this.#largest < 2 ** 8 ? Uint8Array : this.#largest < 2 ** 32 ? Uint32Array : Float64Array;
    return {
      shapes: new Uint32Array(this.#shapes),
      objects: new Uint32Array(this.#objects),
      counts: new type(this.#counts),
    };
  }
}

/** A piece of the membranes from `first` on: at least one, and no more once it has the size. */
export function pieceOf(
  membranes: readonly Membrane[],
  { first = 0, end = membranes.length, size = Infinity } = {},
): Piece {
  const builder = new PieceBuilder();
  for (let index = first; index < end && builder.size < size; index++) {
    for (const membrane of preorder([membranes[index]])) {
      builder.addMembrane(kindOf(membrane), membrane.children.length);
      for (const [object, count] of membrane.objects) builder.addObject(object, count);
    }
  }
  return builder.finish();
}

export function membranesOf({ shapes, objects, counts }: Piece): Membrane[] {
  let [at, entry] = [0, 0];
  function next(): Membrane {
    const [kind, children, size] = shapes.subarray(at, (at += SHAPE_WORDS));
    const own = new Map<number, number>();
    for (const end = entry + size; entry < end; entry++) own.set(objects[entry], counts[entry]);
    const [label, charge] = [labelOfKind(kind), chargeOfKind(kind)];
    return { label, charge, objects: own, children: Array.from({ length: children }, next) };
  }
  const membranes: Membrane[] = [];
  while (at < shapes.length) membranes.push(next());
  return membranes;
}

export interface Sizes {
  readonly labelCount: number;
  readonly objectCount: number;
}

/** The kinds of its outermost membranes. Nothing, if it is malformed. */
export function outermostKinds(piece: Piece, { labelCount, objectCount }: Sizes): number[] | undefined {
  const { shapes, objects, counts } = piece;
  const kinds: number[] = [];
  /** For each membrane around the next: its children that are still to come. */
  const open: number[] = [];
  let entries = 0;
  for (let at = 0; at < shapes.length; at += SHAPE_WORDS) {
    if (labelOfKind(shapes[at]) >= labelCount || open.length > ACTIVE_LIMITS.nesting) return undefined;
    if (open.length === 0) kinds.push(shapes[at]);
    else open[open.length - 1]--;
    if (shapes[at + 1] > 0) open.push(shapes[at + 1]);
    while (open.at(-1) === 0) open.pop();
    entries += shapes[at + 2];
  }
  if (open.length > 0 || entries !== objects.length || entries !== counts.length) return undefined;
  for (let entry = 0; entry < entries; entry++)
    if (objects[entry] >= objectCount || counts[entry] < 1 || !Number.isSafeInteger(counts[entry]))
      return undefined;
  return kinds;
}

/** Cuts a sound piece into smaller ones, from its start. They share its memory. */
export class PieceCutter {
  #at = 0;
  #entry = 0;

  constructor(private readonly piece: Piece) {}

  get isDone(): boolean {
    return this.#at >= this.piece.shapes.length;
  }

  /** At least one outermost membrane and at most so many, and no more once it has the size. */
  next(most: number, size: number): { piece: Piece; count: number } {
    const [{ shapes, objects, counts }, at, entry] = [this.piece, this.#at, this.#entry];
    let count = 0;
    for (; count < most && !this.isDone && this.#at - at + this.#entry - entry < size; count++) {
      for (let toCome = 1; toCome > 0; this.#at += SHAPE_WORDS) {
        toCome += shapes[this.#at + 1] - 1;
        this.#entry += shapes[this.#at + 2];
      }
    }
    const piece = {
      shapes: shapes.subarray(at, this.#at),
      objects: objects.subarray(entry, this.#entry),
      counts: counts.subarray(entry, this.#entry),
    };
    return { piece, count };
  }
}
