// Which steps `--trace` shows, and where.
import { MAX_COUNT } from '../base/limits.js';
import { flagText, parseWhole, sliceText, splitAtCommas, type Text } from '../base/text.js';

export interface Tracing {
  /** Gives false once no one reads any more. */
  readonly write: (text: string) => Promise<boolean>;
  /** As the flags have them. */
  readonly steps?: string;
  readonly replicas?: readonly string[];
}

export type Range = readonly [first: number, last: number];

/** Such as `3,10-12,40-`. */
export function parseRanges(list: Text, what: string, most: number): Range[] {
  return splitAtCommas(list).map((item) => {
    const dash = item.text.search(/(?<!e)-/i);
    const [from, to] = dash < 0 ? [item, item] : [sliceText(item, 0, dash), sliceText(item, dash + 1)];
    const first = parseWhole(from, what, 0, most);
    return [first, to.text === '' ? most : parseWhole(to, what, first, most)];
  });
}

export class TracedSteps {
  #ranges: readonly Range[];

  constructor(private readonly tracing: Tracing) {
    const { steps = '0-' } = tracing;
    this.#ranges = parseRanges(flagText('--trace-steps', steps), 'a step', MAX_COUNT);
  }

  has(step: number): boolean {
    return this.#ranges.some(([first, last]) => step >= first && step <= last);
  }

  /** A step is told from the values before it, so those must be seen too. */
  needs(step: number): boolean {
    return this.has(step) || this.has(step + 1);
  }

  readonly nextNeeded = (done: number): number =>
    Math.min(
      ...this.#ranges.map(([first, last]) => (last > done ? Math.max(done + 1, first - 1) : Infinity)),
    );

  async show(lines: readonly string[]): Promise<void> {
    if (!(await this.tracing.write(`${lines.join('\n')}\n\n`))) this.#ranges = [];
  }
}
