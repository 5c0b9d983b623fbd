// What takes an agent's runs: one after another on each thread, or side by side on a GPU.
import { concatenated } from '../../base/collections.js';
import type { GeneticBreeder, Genetics } from '../../search/genetics.js';
import type { Chunk, Ended } from './messages.js';

export interface Runner {
  /** The hardware, in words. */
  readonly device: string;
  /** How many runs keep it busy. */
  readonly width: number;
  /** A chunk without settings means this breeder's candidates. */
  openBreeder(genetics: Genetics): Promise<GeneticBreeder>;
  take(chunk: Chunk): Promise<void>;
  /** Works until all runs have ended, or for about a moment. Gives those that have. */
  advance(): Promise<Ended>;
  close(): void;
}

/** Short enough for a progress bar, for Ctrl-C and for a desktop driver's watchdog. */
export const MOMENT_MS = 200;

/** A NaN that has lasted so long is not one of a swarm's first steps. */
export const MOST_BLOCKED_STEPS = 1000;

export const joinedEnds = (all: readonly Ended[]): Ended =>
  all.length === 1
    ? all[0]
    : {
        runs: concatenated(
          Uint32Array,
          all.map(({ runs }) => runs),
        ),
        steps: concatenated(
          Uint32Array,
          all.map(({ steps }) => steps),
        ),
        endings: concatenated(
          Uint32Array,
          all.map(({ endings }) => endings),
        ),
        values: concatenated(
          Float64Array,
          all.map(({ values }) => values),
        ),
      };
