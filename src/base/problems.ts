// The errors and warnings of a job's files. A reader goes on after an error, so that all are found at once.
import { InputError, InputErrors, type Warn } from './errors.js';
import { suggest } from './suggest.js';
import { quote, type Text } from './text.js';

const MOST_ERRORS = 100;

/** Something is not there. That is no news where a part of the file could not be read. */
export class MissingError extends InputError {}

export const unknownName = (name: Text, known: Iterable<string>, kind = 'variable'): InputError =>
  new MissingError(`unknown ${kind} ${quote(name.text)}`, name.at(), suggest(name.text, known));

const isSame = (a: InputError, b: InputError): boolean =>
  a.message === b.message && a.place?.source === b.place?.source && a.place?.offset === b.place?.offset;

/** A gap is a part that could not be read, and that may declare names. */
export interface Consequence {
  readonly leavesGap?: boolean;
}

export const LEAVES_GAP: Consequence = { leavesGap: true };

export class Problems {
  constructor(
    readonly warn: Warn,
    private readonly errors: InputError[] = [],
    /** By population, or else of the whole job. */
    private readonly gaps = new Set<string | undefined>(),
    private readonly population?: string,
  ) {}

  /** The same list, for a population: it cannot see the names of the others, or miss them. */
  within(population: string): Problems {
    return new Problems(this.warn, this.errors, this.gaps, population);
  }

  add(error: unknown, { leavesGap }: Consequence = {}): void {
    if (!(error instanceof InputError) || error instanceof InputErrors) throw error;
    const { errors, gaps, population } = this;
    const hasGap = population === undefined ? gaps.size > 0 : gaps.has(population) || gaps.has(undefined);
    if (leavesGap) gaps.add(population);
    if ((hasGap && error instanceof MissingError) || errors.some((other) => isSame(error, other))) return;
    if (errors.push(error) >= MOST_ERRORS) throw new InputErrors(errors, true);
  }

  /** Gives nothing if the work fails. */
  attempt<T>(work: () => T, consequence?: Consequence): T | undefined {
    try {
      return work();
    } catch (error) {
      return void this.add(error, consequence);
    }
  }

  /** Leaves out the items that fail. */
  attemptEach<Item, T>(
    items: Iterable<Item>,
    work: (item: Item) => T | undefined,
    consequence?: Consequence,
  ): T[] {
    return [...items]
      .map((item) => this.attempt(() => work(item), consequence))
      .filter((each) => each !== undefined);
  }

  /** Gives the work's result, unless there was any error before its end. */
  async settle<T>(work: () => Promise<T> | T): Promise<T> {
    const result = await (async () => work())().catch((error: unknown) => void this.add(error));
    if (this.errors.length > 0) throw new InputErrors(this.errors);
    return result as T;
  }
}
