// The settings of a run in a batch: the varied values, and then the key of each draw. They lie in the skin's last
// columns, and go down to the replicas as its variables do.
import type { Precision } from '../../kernel/precision.js';
import { drawKey } from '../model/draws.js';
import type { DrawName, Varied } from '../model/expression.js';
import type { Decisions } from '../model/variation.js';
import { Slots } from './exchange.js';

/** A key goes in four parts below this, which f32 holds exactly. */
export const KEY_BASE = 2 ** 16;

const KEY_PARTS = 4;

export class Variation {
  /** What the replicas read. */
  readonly sent = new Slots<Varied>();
  /** Without their seed. */
  readonly #draws = new Slots<DrawName>();

  constructor(
    readonly decisions: Decisions,
    readonly valueCount: number,
    /** A GPU steps the skins too, and may have no f64. */
    readonly skinPrecision: Precision,
  ) {}

  get keyCount(): number {
    return KEY_PARTS * this.#draws.items.length;
  }

  /** The upper and the lower part of each word. */
  keyOf(name: DrawName): Varied[] {
    const first = this.valueCount + KEY_PARTS * this.#draws.slotOf(name.slice(1));
    return Array.from({ length: KEY_PARTS }, (_, part) => ({
      kind: 'varied',
      value: 0,
      source: first + part,
    }));
  }

  keysFor(seed: number): number[] {
    return this.#draws.items
      .flatMap((name) => drawKey([seed, ...name]))
      .flatMap((word) => [Math.floor(word / KEY_BASE), word % KEY_BASE]);
  }
}
