// `vesicle evolve`: generation after generation, and then the choice and the test of the best, on seeds of their own.
import { createHash } from 'node:crypto';
import { concatenated } from '../../src/base/collections.js';
import type { Search, Varied } from '../../src/formats/experiment.js';
import { CmaEs } from '../../src/search/cma-es.js';
import { type Breeder, type Genetics, type Scores } from '../../src/search/genetics.js';
import { type Outcomes } from './outcomes.js';
import { scoresOf } from './scores.js';
import { summaryOf, type Estimate } from './statistics.js';
import type { Trial } from './subject.js';
import { trialOfList } from './trials.js';

/** Fewer seeds say too little of a finalist, however few a generation can afford. */
const LEAST_FINAL_SEEDS = 32;

export interface Generation {
  /** From 1. */
  readonly generation: number;
  readonly runs: number;
  readonly failed: number;
  /** Of the candidates' fitness: the best one's, and the mean. */
  readonly best: number;
  readonly mean: number;
  /** The best candidate, and how many of its runs failed. */
  readonly values: Float64Array;
  readonly failures: number;
}

export interface Found {
  readonly ended: 'generations' | 'converged' | 'interrupted' | 'failed';
  readonly generations: readonly Generation[];
  readonly best?: Float64Array;
  /** Of a search that was not interrupted. */
  readonly fitness?: Estimate & {
    readonly firstSeed: number;
    readonly runs: number;
    readonly failed: number;
  };
  readonly firstCause?: string;
}

export interface Searching extends Search {
  readonly population: number;
  readonly varied: readonly Varied[];
  readonly firstSeed: number;
  readonly seedCount: number;
  readonly hasDraws: boolean;
  readonly geneticBreeder: (genetics: Genetics) => Promise<Breeder>;
  /** Some runs are still open in the outcomes of one that is interrupted. */
  readonly evaluate: (stage: number, trial: Trial, breeder?: Breeder) => Promise<Outcomes>;
  /** `best` is the best so far. */
  readonly onGeneration: (generation: Generation, best: Generation) => void;
}

const isWhole = ({ finishedCount, count }: Outcomes): boolean => finishedCount === count;

async function openBreeder({
  method,
  varied,
  population,
  firstSeed,
  geneticBreeder,
}: Searching): Promise<Breeder> {
  const hash = createHash('sha256').update(`search ${firstSeed}`).digest();
  const genetics = {
    genes: varied.map(({ isRange, values }) => ({ isRange, values })),
    size: population,
    key: [hash.readUInt32LE(0), hash.readUInt32LE(4)] as [number, number],
  };
  return method === 'cma-es' ? new CmaEs(genetics) : geneticBreeder(genetics);
}

/** The best of a generation was also lucky. So the finalists meet new seeds, and the winner is measured on yet others. */
async function testFinalists(
  finalists: readonly Float64Array[],
  searching: Searching,
): Promise<Pick<Found, 'best' | 'fitness'> | undefined> {
  const { generations, seedCount, hasDraws, isMaximized, evaluate } = searching;
  const [first, count] = [
    searching.firstSeed + generations * seedCount,
    hasDraws ? Math.max(LEAST_FINAL_SEEDS, seedCount) : 1,
  ];
  const final = await evaluate(
    generations,
    trialOfList(concatenated(Float64Array, finalists), finalists.length, first, count),
  );
  if (!isWhole(final)) return undefined;
  const best = finalists[scoresOf(final, isMaximized ? -1 : 1).best];
  const test = await evaluate(generations + 1, trialOfList(best, 1, first + count, count));
  if (!isWhole(test)) return undefined;
  const {
    runs,
    failed,
    values: [[, estimate]],
  } = summaryOf(test, 0);
  const { mean } = estimate;
  return {
    best,
    fitness: {
      ...(hasDraws ? estimate : { mean, std: 0, low: mean, high: mean }),
      firstSeed: first + count,
      runs,
      failed,
    },
  };
}

export async function search(searching: Searching): Promise<Found> {
  const { population, seedCount, isMaximized, evaluate, onGeneration } = searching;
  const [breeder, sign, generations] = [
    await openBreeder(searching),
    isMaximized ? -1 : 1,
    new Array<Generation>(),
  ];
  let [scores, best, firstCause]: [Scores?, Generation?, string?] = [];
  const found = (ended: Found['ended']): Found => ({
    ended,
    generations,
    best: best && best.failures < seedCount ? best.values : undefined,
    firstCause,
  });
  for (let stage = 0; stage < searching.generations; stage++) {
    await breeder.breed(scores);
    if (breeder instanceof CmaEs && breeder.hasConverged) break;
    const trial = {
      settingCount: population,
      firstSeed: searching.firstSeed + stage * seedCount,
      seedCount,
      valuesOf: breeder.valuesOf.bind(breeder),
    };
    const outcomes = await evaluate(stage, trial, breeder);
    if (!isWhole(outcomes)) return found('interrupted');
    const { failed, mean, ...own } = scoresOf(outcomes, sign);
    const winner = (scores = own).best;
    if (own.failures)
      firstCause ??= outcomes.causeOf(
        outcomes.runsOf(own.failures.findIndex((count) => count > 0)).failed[0],
      );
    const lost = own.failures?.[winner] ?? 0;
    const row = {
      ...{ generation: stage + 1, runs: outcomes.count, failed, mean, failures: lost },
      best: lost < seedCount ? sign * own.costs[winner] + 0 : NaN,
      values: await breeder.valuesOf(winner, 1),
    };
    if (
      !best ||
      row.failures < best.failures ||
      (row.failures === best.failures && sign * row.best < sign * best.best)
    )
      best = row;
    generations.push(row);
    onGeneration(row, best);
  }
  if (best?.failures === seedCount) return found('failed');
  const finalists = [
    generations.at(-1)?.values,
    best?.values,
    breeder instanceof CmaEs ? breeder.centre : undefined,
  ];
  const tested = await testFinalists(
    finalists.filter((each) => each !== undefined),
    searching,
  );
  return {
    ...found(
      !tested ? 'interrupted' : generations.length < searching.generations ? 'converged' : 'generations',
    ),
    ...tested,
  };
}
