// The numbers of a CSV file, whose decimal mark is a point or a comma.
import { quote } from '../../../base/text.js';
import { NOT_UTF8, SAVE_AS_UTF8, UNDECODED } from '../../undecoded.js';
import { bare } from './rows.js';

export const DECIMAL_NAMES = ['point', 'comma'] as const;

export type Decimal = (typeof DECIMAL_NAMES)[number];

const PLAIN = {
  point: /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/,
  comma: /^[+-]?(?:\d+(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?$/,
};

/** With marks between the thousands. */
const GROUPED = {
  point: /^[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?$/,
};

const SPACES = 'Spaces do not separate cells. Save the file with commas or tabs.';

const OTHER = { point: 'comma', comma: 'point' } as const;

const tidied = (cell: string): string =>
  bare(cell)
    .replace(/^\u2212/, '-')
    .replace(/(?<=^[+-]?\d{1,3}(?:[\s'’]\d{3})*)[\s'’](?=\d{3}(?!\d))/g, '');

const LONGEST_NUMBER = 2000;

/** Also true for marks of a missing number, such as NaN and N/A. */
export const looksNumeric = (cell: string): boolean =>
  /^[+\u2212-]?(?:[.,]?\d[\d.,\s'’\ufffde+-]*|nan|inf|infinity|n\/?a)$/i.test(bare(cell));

/** What is wrong with a cell. */
export interface Fault {
  readonly cause: string;
  readonly fix?: string;
}

export class NumberReader {
  /** The decimal mark, once it is stated or a cell has shown it. */
  #decimal: Decimal | undefined;
  readonly #isStated: boolean;
  /** What the delimiter suggests. */
  readonly #usual: Decimal;
  /** The mark that was assumed for the first ambiguous number. */
  #guess: Decimal | undefined;

  constructor(
    stated: Decimal | undefined,
    delimiter: string,
    /** The advice that tells the user how to state the mark. */
    private readonly fix: string,
  ) {
    this.#decimal = stated;
    this.#isStated = stated !== undefined;
    this.#usual = delimiter === ';' ? 'comma' : 'point';
  }

  /** Whether a number such as 1,234 was read as a decimal, and nothing so far has confirmed that. */
  get isInDoubt(): boolean {
    return this.#guess !== undefined && this.#decimal === undefined && this.#guess !== this.#usual;
  }

  doubtAbout(cell: string): Fault {
    return {
      cause: `the ${this.#guess} in ${quote(bare(cell))} could mark decimals or thousands`,
      fix: this.fix,
    };
  }

  read(cell: string): number | Fault {
    const decimal = this.#decimal;
    const isPlain = decimal !== undefined && PLAIN[decimal].test(cell);
    const value = isPlain
      ? parseFloat(decimal === 'point' ? cell : cell.replace(',', '.'))
      : this.#readOdd(cell);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    return { cause: `${quote(bare(cell))} is too large for a 64-bit float` };
  }

  #readOdd(cell: string): number | Fault {
    if (/^-?\d+$/.test(cell)) return Number(cell);
    const text = cell.length > LONGEST_NUMBER ? cell : tidied(cell);
    if (text === '') return { cause: 'the cell is empty' };
    if (text.includes(UNDECODED)) return { cause: NOT_UTF8, fix: SAVE_AS_UTF8 };
    const marks = DECIMAL_NAMES.filter((mark) => PLAIN[mark].test(text));
    if (marks.length === 2) return Number(text);
    if (this.#isStated && this.#decimal && GROUPED[this.#decimal].test(text))
      return Number(
        this.#decimal === 'point' ? text.replaceAll(',', '') : text.replaceAll('.', '').replace(',', '.'),
      );
    const mark = marks.at(0);
    if (!mark) {
      const isGrouped = !this.#isStated && DECIMAL_NAMES.some((each) => GROUPED[each].test(text));
      return isGrouped
        ? { cause: `${quote(text)} has a mark between its thousands`, fix: this.fix }
        : {
            cause: `${quote(text)} is not a number`,
            fix: /\d\s+-?\d/.test(text) && looksNumeric(text) ? SPACES : undefined,
          };
    }

    const earlier = this.#decimal ?? this.#guess;
    if (earlier === OTHER[mark]) {
      const against = this.#isStated ? `"decimal" is ${earlier}` : `an earlier number has a ${earlier}`;
      return {
        cause: `${quote(text)} has a ${mark}, and ${against}`,
        fix: this.#isStated ? undefined : this.fix,
      };
    }
    if (GROUPED[OTHER[mark]].test(text)) this.#guess = mark;
    else this.#decimal = mark;
    return Number(text.replace(',', '.'));
  }
}
