// The reference engine: trees of any depth, held as they are written.
import { getHeapStatistics } from 'node:v8';
import { CapacityError } from '../../base/errors.js';
import { usableBytes } from '../../base/host/host.js';
import { Breather } from '../../base/timing/clock.js';
import { formatBytes } from '../../base/words.js';
import { hashOf, type Hash } from '../model/hashes.js';
import { add, none, stockOf, type Stock } from '../model/multisets.js';
import { membranesOf, pieceOf, SHAPE_WORDS, type Piece } from '../model/pieces.js';
import { childKey, firstServed } from '../model/random-choice.js';
import { RuleBook } from '../model/rule-book.js';
import { Stepper } from '../model/step.js';
import { kindOf, preorder, type Membrane, type Multiset } from '../model/system.js';
import {
  rankOf,
  type ActivePartition,
  type ActiveSetup,
  type Claims,
  type Span,
  type StepReport,
  type Turn,
} from './engine.js';

/** Estimates of heap use. A Map doubles its table as it grows, and a step holds some of a membrane twice. */
const BYTES = { membrane: 500, object: 70 };
/** The share of the free heap that membranes may take. The garbage collector needs the rest. */
const USABLE_SHARE = 0.6;
/** V8's limit includes the young generation, which cannot hold lasting data. */
const YOUNG_BYTES = 2 ** 26;

function freeHeapBytes(): number {
  const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
  return Math.max(limit / 64, limit - YOUNG_BYTES - used);
}

const EMPTY = stockOf(new Map());

export class ReferenceMembranes implements ActivePartition {
  readonly device = 'the reference interpreter';
  readonly #stepper: Stepper;
  #membranes: Membrane[] = [];
  #bytes = 0;
  readonly #mostBytes: number;
  /** Completes "may use 2 GB of ...". */
  readonly #bound: string;

  constructor(setup: Pick<ActiveSetup, 'rules' | 'agentsOnHost'>, mostBytes?: number) {
    this.#stepper = new Stepper(new RuleBook(setup.rules), {
      onMembrane: (objects) => this.#account(1, objects),
    });
    const [heapBytes, hostBytes] = [freeHeapBytes(), usableBytes(setup)];
    this.#mostBytes = mostBytes ?? USABLE_SHARE * Math.min(heapBytes, hostBytes);
    this.#bound =
      hostBytes < heapBytes
        ? "the host's memory"
        : 'the heap, which NODE_OPTIONS=--max-old-space-size raises';
  }

  get count(): number {
    return this.#membranes.length;
  }

  /** Node.js ends the process with a dump when its heap is full. */
  #account(membranes: number, objects: number): void {
    this.#bytes += membranes * BYTES.membrane + objects * BYTES.object;
    if (this.#bytes <= this.#mostBytes) return;
    throw new CapacityError(
      `the reference engine may use ${formatBytes(this.#mostBytes)} of ${this.#bound}; the others need far less`,
    );
  }

  async #each({ first, end }: Span, work: (membrane: Membrane, index: number) => void): Promise<void> {
    const breather = new Breather();
    for (let index = first; index < end; index++) {
      work(this.#membranes[index], index);
      if (breather.isDue) await breather.breathe();
    }
  }

  async claim({ position, key }: Turn, span: Span, supply: Multiset): Promise<Claims> {
    const claims: Claims = { taken: new Map(), ends: new Map() };
    const left = new Map(supply);
    this.#bytes = 0;
    await this.#each(span, (membrane, index) => {
      const stock: Stock = {
        has: (object) => left.has(object),
        take(object) {
          add(left, object, -1);
          add(claims.taken, object, 1);
          if (!left.has(object)) claims.ends.set(object, index + 1);
        },
      };
      // Its own children come first, and may leave it nothing for a rule that it would have preferred.
      const parent = { stock, gains: new Map<number, number>() };
      this.#stepper.step(this.#stepper.copy(membrane), parent, key && childKey(key, position + index));
      this.#bytes = 0;
    });
    return claims;
  }

  async step({ position, total, key }: Turn, cutoffs: ReadonlyMap<number, number>): Promise<StepReport> {
    const [taken, gains, census] = [none(), none(), none()];
    const [first, successors] = [firstServed(key, total), new Array<Membrane>()];
    let growth = 0;
    this.#bytes = 0;
    await this.#each({ first: 0, end: this.count }, (membrane, index) => {
      const stock: Stock = {
        has: (object) => rankOf(position + index, first, total) < (cutoffs.get(object) ?? 0),
        take: (object) => add(taken, object, 1),
      };
      add(census, kindOf(membrane), -1);
      growth -= [...preorder([membrane])].length;
      for (const next of this.#stepper.step(
        membrane,
        { stock, gains },
        key && childKey(key, position + index),
      )) {
        add(census, kindOf(next), 1);
        growth += [...preorder([next])].length;
        successors.push(next);
      }
    });
    this.#membranes = successors;
    return { taken, given: gains, census, growth, isLive: this.#isLive(successors), bytes: 0 };
  }

  #isLive(membranes: readonly Membrane[]): boolean {
    return membranes.some((membrane) => this.#stepper.isLive(membrane, EMPTY));
  }

  read(span: Span, size: number): Promise<Piece> {
    return Promise.resolve(pieceOf(this.#membranes, { ...span, size }));
  }

  insert(at: number, piece: Piece): Promise<boolean> {
    this.#account(piece.shapes.length / SHAPE_WORDS, piece.objects.length);
    const [added, later] = [membranesOf(piece), this.#membranes.splice(at)];
    for (const membrane of added.concat(later)) this.#membranes.push(membrane);
    return Promise.resolve(this.#isLive(added));
  }

  keep({ first, end }: Span): Promise<void> {
    this.#membranes = this.#membranes.slice(first, end);
    return Promise.resolve();
  }

  hash(position: number): Promise<Hash> {
    return Promise.resolve(hashOf(this.#membranes, position));
  }

  close(): void {
    this.#membranes = [];
  }
}
