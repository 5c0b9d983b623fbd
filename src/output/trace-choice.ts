// Which steps and which replicas `--trace` shows.
import { InputError } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { listOf } from '../base/suggest.js';
import { flagText, parseWhole, sliceText, splitAtCommas, type Text } from '../base/text.js';
import { findPopulation } from '../numerical/model/names.js';
import type { Swarm } from '../numerical/model/swarm.js';

export interface TraceOptions {
  /** Gives false once no one reads any more. */
  readonly write: (text: string) => Promise<boolean>;
  /** As the flags have them. */
  readonly steps?: string;
  readonly replicas?: readonly string[];
}

export type Range = readonly [first: number, last: number];

/** Such as `3,10-12,40-`. */
function parseRanges(list: Text, what: string, most: number): Range[] {
  return splitAtCommas(list).map((item) => {
    const dash = item.text.search(/(?<!e)-/i);
    const [from, to] = dash < 0 ? [item, item] : [sliceText(item, 0, dash), sliceText(item, dash + 1)];
    const first = parseWhole(from, what, 0, most);
    return [first, to.text === '' ? most : parseWhole(to, what, first, most)];
  });
}

export class TracedSteps {
  #ranges: readonly Range[];

  constructor(private readonly options: TraceOptions) {
    const { steps = '0-' } = options;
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
    if (!(await this.options.write(`${lines.join('\n')}\n\n`))) this.#ranges = [];
  }
}

/** By population. Without a choice, all. */
export function tracedReplicas({ plain, populations }: Swarm, chosen?: readonly string[]): Range[][] {
  if (!chosen) return populations.map(({ count }) => [[0, count - 1]]);
  const [names, ranges] = [populations.map(({ name }) => name), populations.map((): Range[] => [])];
  for (const text of chosen) {
    const [whole, equals] = [flagText('--trace-replicas', text), text.indexOf('=')];
    if (plain) throw new InputError('a model that is not replicated is traced whole', whole.at());
    if (equals < 0 && names.length !== 1) {
      const fix =
        names.length > 0 ? `Name one of ${listOf(names)}: --trace-replicas ${names[0]}=${text}` : undefined;
      throw new InputError(`the scenario has ${names.length} populations`, whole.at(), fix);
    }
    const population = equals < 0 ? 0 : findPopulation(sliceText(whole, 0, equals), names);
    const { name, count } = populations[population];
    ranges[population].push(...parseRanges(sliceText(whole, equals + 1), `a replica of ${name}`, count - 1));
  }
  return ranges;
}
