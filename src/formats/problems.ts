// The errors and warnings of a job's files. A reader goes on after an error, so that all are found at once.
import { InputError, InputErrors, type Warn } from '../model/errors.js';
import { suggest } from './suggest.js';
import { quote, type Text } from './text.js';

const MOST_ERRORS = 100;

/** Something is not there. That is no news where a part of the file could not be read. */
export class MissingError extends InputError {}

export const unknownName = (name: Text, known: Iterable<string>, kind = 'variable'): InputError =>
  new MissingError(`unknown ${kind} ${quote(name.text)}`, name.at(), suggest(name.text, known));

const isSame = (a: InputError, b: InputError): boolean =>
  a.message === b.message && a.place?.source === b.place?.source && a.place?.offset === b.place?.offset;

export class Problems {
  readonly #errors: InputError[] = [];
  #hasGaps = false;

  constructor(readonly warn: Warn) {}

  /** A gap is a part that could not be read, and that may declare names. */
  add(error: unknown, { leavesGap = false } = {}): void {
    if (!(error instanceof InputError) || error instanceof InputErrors) throw error;
    const isEcho = this.#hasGaps && error instanceof MissingError;
    this.#hasGaps ||= leavesGap;
    if (isEcho || this.#errors.some((other) => isSame(error, other))) return;
    if (this.#errors.push(error) >= MOST_ERRORS) throw new InputErrors(this.#errors, true);
  }

  /** Gives nothing if the work fails. */
  attempt<T>(work: () => T, options?: { leavesGap: boolean }): T | undefined {
    try {
      return work();
    } catch (error) {
      return void this.add(error, options);
    }
  }

  /** Likewise, for work that declares names. */
  attemptDeclaring<T>(work: () => T): T | undefined {
    return this.attempt(work, { leavesGap: true });
  }

  /** Leaves out the items that fail. */
  attemptEach<Item, T>(
    items: Iterable<Item>,
    work: (item: Item) => T | undefined,
    options?: { leavesGap: boolean },
  ): T[] {
    return [...items]
      .map((item) => this.attempt(() => work(item), options))
      .filter((each) => each !== undefined);
  }

  /** Gives the work's result, unless there was any error before its end. */
  async settle<T>(work: () => Promise<T>): Promise<T> {
    const result = await work().catch((error: unknown) => void this.add(error));
    if (this.#errors.length > 0) throw new InputErrors(this.#errors);
    return result as T;
  }
}
