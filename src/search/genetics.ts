// The genetic search: tournaments, crossover, mutation and an elite of one. A gene is a word, and every choice is a hash
// of where it is made. So all agents breed the same generation from the scores alone. shaders/search/breed.wgsl does the same.
import { OPERATORS } from '../kernel/operators.js';
import { mix } from '../math/mix.js';
import { threefry } from '../math/threefry.js';

/** With `isRange`, its two values are the ends. */
export interface Gene {
  readonly isRange: boolean;
  readonly values: Float64Array;
}

export interface Genetics {
  readonly genes: readonly Gene[];
  /** Of a generation. */
  readonly size: number;
  readonly key: [number, number];
}

/** By candidate. Fewer failures are better, and then a lower cost, which is neither NaN nor -0. */
export interface Scores {
  /** Left out where there are none. */
  readonly failures?: Uint32Array;
  readonly costs: Float64Array;
  /** Of equals, the first. */
  readonly best: number;
}

export interface Breeder {
  /** The next generation. The first has no scores. */
  breed(scores?: Scores): Promise<void>;
  /** [candidate][gene] */
  valuesOf(first: number, count: number): Promise<Float64Array>;
}

/** A breeder of the genetic search. */
export interface GeneticBreeder extends Breeder {
  /** [candidate][gene] */
  wordsOf(first: number, count: number): Promise<Uint32Array>;
}

export const TOURNAMENT_SIZE = 4;

const LAST_WORD = 0xffffffff;
const GOLDEN_WORD = 0x9e3779b9;

/** A gene mutates where a random word is below this: about one in each child, but never most of them. */
export const mutationWordOf = ({ genes }: Genetics): number =>
  Math.floor(LAST_WORD / Math.max(4, genes.length));

export const isBetter = ({ failures, costs }: Scores, a: number, b: number): boolean =>
  failures && failures[a] !== failures[b] ? failures[a] < failures[b] : costs[a] < costs[b];

/** `whole` times a word that stands for a fraction. */
const share = (whole: number, word: number): number => OPERATORS.wholeMulHigh.evaluate(whole, word, 0, 0);

/** Anywhere between the parents, or up to a quarter of their distance outside. */
function blend(a: number, b: number, luck: number): number {
  const distance = Math.abs(a - b);
  const between = Math.min(a, b) + share(distance, luck);
  return Math.max(0, Math.min(LAST_WORD, between + share(distance >>> 1, luck)) - (distance >>> 2));
}

/** Steps of all sizes are as likely, so that a search both roams and refines. */
function nudged(word: number, luck: number): number {
  const step = luck >>> (1 + (luck & 15));
  return luck & 16 ? Math.min(LAST_WORD, word + step) : Math.max(0, word - step);
}

function valueOf({ isRange, values }: Gene, word: number): number {
  return isRange
    ? Math.min(values[1], values[0] + (values[1] - values[0]) * (word / LAST_WORD))
    : values[word];
}

export class HostBreeder implements GeneticBreeder {
  #words: Uint32Array;
  #generation: number;

  /** It may go on from the words of another, which has bred so many generations. */
  constructor(
    private readonly genetics: Genetics,
    words: Uint32Array = new Uint32Array(0),
    generations = 0,
  ) {
    [this.#words, this.#generation] = [words, generations];
  }

  breed(scores?: Scores): Promise<void> {
    const [{ genes, size, key }, parents] = [this.genetics, this.#words];
    const [words, mutation] = [new Uint32Array(size * genes.length), mutationWordOf(this.genetics)];
    for (let child = 0; child < size; child++) {
      const [forGenes, forParents] = threefry(key[0], key[1], child, this.#generation);
      const [mother, father] = [0, 1].map((side) =>
        scores ? this.#winner(scores, forParents, side) * genes.length : 0,
      );
      for (let rank = 0, at = child * genes.length; rank < genes.length; rank++, at++) {
        const { isRange, values } = genes[rank];
        const luck = mix(forGenes + Math.imul(rank, GOLDEN_WORD));
        if (!scores) {
          words[at] = isRange ? luck : share(values.length, luck);
          continue;
        }
        const [a, b] = [parents[mother + rank], parents[father + rank]];
        words[at] = isRange ? blend(a, b, luck) : luck & 1 ? a : b;
        if (mix(luck ^ forParents) >= mutation) continue;
        const more = mix(luck + forParents);
        words[at] = isRange
          ? nudged(words[at], more)
          : (words[at] + 1 + share(values.length - 1, more)) % values.length;
      }
    }
    const elite = scores && scores.best * genes.length;
    if (elite !== undefined) words.set(parents.subarray(elite, elite + genes.length));
    this.#words = words;
    this.#generation++;
    return Promise.resolve();
  }

  #winner(scores: Scores, luck: number, side: number): number {
    let winner = 0;
    for (let turn = 0; turn < TOURNAMENT_SIZE; turn++) {
      const entrant = share(this.genetics.size, mix(luck + Math.imul(2 * turn + side, GOLDEN_WORD)));
      if (turn === 0 || isBetter(scores, entrant, winner)) winner = entrant;
    }
    return winner;
  }

  wordsOf(first: number, count: number): Promise<Uint32Array> {
    const { length } = this.genetics.genes;
    return Promise.resolve(this.#words.subarray(first * length, (first + count) * length));
  }

  async valuesOf(first: number, count: number): Promise<Float64Array> {
    return decoded(this.genetics, await this.wordsOf(first, count));
  }
}

export function decoded({ genes }: Genetics, words: Uint32Array): Float64Array {
  const values = new Float64Array(words.length);
  for (let at = 0; at < values.length; at++) values[at] = valueOf(genes[at % genes.length], words[at]);
  return values;
}
