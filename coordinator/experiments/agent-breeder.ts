// Every agent holds all candidates and breeds the same next generation, so only scores travel, and a loss costs none.
import { concatenated } from '../../src/base/collections.js';
import { CapacityError } from '../../src/base/errors.js';
import { PIECE_VALUES } from '../../src/base/limits.js';
import { decoded, HostBreeder, type Breeder, type Genetics, type Scores } from '../../src/search/genetics.js';
import type { Batch } from './subject.js';

export class AgentBreeder implements Breeder {
  #home: HostBreeder | undefined;
  #generations = 0;

  /** `survives` gives whether the work was done with no agent lost. */
  constructor(
    private readonly genetics: Genetics,
    private readonly batch: Batch,
    private readonly survives: (work: () => Promise<unknown>) => Promise<boolean>,
  ) {}

  get isOnAgents(): boolean {
    return !this.#home;
  }

  async breed(scores?: Scores): Promise<void> {
    const { genetics, batch } = this;
    if (this.#home) return this.#home.breed(scores);
    try {
      await this.survives(() => batch.breed(scores ? { scores } : { genetics }));
      this.#generations++;
    } catch (error) {
      if (scores || !(error instanceof CapacityError)) throw error;
      await (this.#home = new HostBreeder(genetics)).breed();
    }
  }

  async #wordsOf(first: number, count: number): Promise<Uint32Array> {
    const [pieces, most] = [new Array<Uint32Array>(), Math.ceil(PIECE_VALUES / this.genetics.genes.length)];
    for (let done = 0; done < count; done = most * pieces.length)
      await this.survives(async () =>
        pieces.push(await this.batch.wordsOf(first + done, Math.min(most, count - done))),
      );
    return concatenated(Uint32Array, pieces);
  }

  async valuesOf(first: number, count: number): Promise<Float64Array> {
    return this.#home?.valuesOf(first, count) ?? decoded(this.genetics, await this.#wordsOf(first, count));
  }

  /** The coordinator breeds from now on, since the agents are needed for something else. */
  async bringHome(): Promise<void> {
    this.#home ??= new HostBreeder(
      this.genetics,
      await this.#wordsOf(0, this.genetics.size),
      this.#generations,
    );
  }
}
