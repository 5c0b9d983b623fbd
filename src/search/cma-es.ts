// CMA-ES, with the active update of the covariance. The constants are those of Hansen's tutorial (2016).
// It searches the unit cube, and mirrors a point that lies outside at the faces.
import { createRequire } from 'node:module';
import type * as MlMatrix from 'ml-matrix';
import { sum } from '../base/sum.js';
import { OPERATORS } from '../kernel/operators.js';
import { isBetter, type Breeder, type Genetics, type Scores } from './genetics.js';

const { EigenvalueDecomposition, Matrix } = createRequire(import.meta.url)(
  '#programs/ml-matrix',
) as typeof MlMatrix;

type Matrix = MlMatrix.Matrix;

/** The host's own differ between versions of Node.js, and a search must repeat. */
const [exp, log, cos] = (['exp', 'log', 'cos'] as const).map(
  (name) => (x: number) => OPERATORS[name].evaluate(x, 0, 0, 0),
);

/** Of the cube's side: at first, at most, and where f64 has no digits left to search. */
const SPREAD = { first: 0.25, most: 0.5, least: 1e-14 };

/** Of the covariance: past this, its small eigenvalues are rounding. */
const MOST_CONDITION = 1e14;

const squared = (values: readonly number[]): number => sum(values.map((value) => value * value));

const mirrored = (x: number): number => Math.abs(x - 2 * Math.round(x / 2));

export const usualSizeFor = (dimensions: number): number => 4 + Math.floor(3 * log(dimensions));

interface Rates {
  /** By rank. Those of the worse half are negative. */
  readonly weights: readonly number[];
  /** How many parents they amount to. */
  readonly parents: number;
  readonly stepPath: number;
  readonly damping: number;
  readonly shapePath: number;
  readonly rankOne: number;
  readonly rankMany: number;
}

function ratesOf(n: number, size: number): Rates {
  const raw = Array.from({ length: size }, (_, rank) => log((size + 1) / 2) - log(rank + 1));
  const [good, bad] = [raw.filter((each) => each > 0), raw.filter((each) => each < 0)];
  const [parents, badParents] = [good, bad].map((some) => (sum(some) * sum(some)) / squared(some));
  const stepPath = (parents + 2) / (n + parents + 5);
  const rankOne = 2 / ((n + 1.3) * (n + 1.3) + parents);
  const rankMany = Math.min(
    1 - rankOne,
    (2 * (parents - 1.75 + 1 / parents)) / ((n + 2) * (n + 2) + parents),
  );
  const badTotal = Math.min(
    1 + rankOne / rankMany,
    1 + (2 * badParents) / (parents + 2),
    (1 - rankOne - rankMany) / (n * rankMany),
  );
  return {
    weights: raw.map((each) => (each > 0 ? each / sum(good) : (-each * badTotal) / sum(bad))),
    ...{ parents, stepPath, rankOne, rankMany },
    damping: 1 + stepPath + 2 * Math.max(0, Math.sqrt((parents - 1) / (n + 1)) - 1),
    shapePath: (4 + parents / n) / (n + 4 + (2 * parents) / n),
  };
}

export class CmaEs implements Breeder {
  /** Nothing is left to search. */
  hasConverged = false;
  readonly #rates: Rates;
  #generation = 0;
  #step = SPREAD.first;
  /** These three are rows. */
  #mean: Matrix;
  #stepPath: Matrix;
  #shapePath: Matrix;
  #covariance: Matrix;
  /** A row for each candidate: its normal draws along the axes of the cube, and its way from the mean. */
  #draws = new Matrix(0, 0);
  #ways = new Matrix(0, 0);

  /** Every gene is a range. */
  constructor(private readonly genetics: Genetics) {
    const { length } = genetics.genes;
    this.#rates = ratesOf(length, genetics.size);
    this.#mean = new Matrix(1, length).fill(0.5);
    [this.#stepPath, this.#shapePath] = [new Matrix(1, length), new Matrix(1, length)];
    this.#covariance = Matrix.eye(length);
  }

  breed(scores?: Scores): Promise<void> {
    const { genes, size, key } = this.genetics;
    if (scores) this.#learn(scores);
    const { realEigenvalues, eigenvectorMatrix: axes } = new EigenvalueDecomposition(this.#covariance, {
      assumeSymmetric: true,
    });
    const largest = Math.max(...realEigenvalues);
    const lengths = realEigenvalues.map((each) => Math.sqrt(Math.max(each, largest / MOST_CONDITION)));
    this.#step = Math.min(this.#step, SPREAD.most / Math.sqrt(largest));
    this.hasConverged = !(this.#step * Math.sqrt(largest) > SPREAD.least);
    const uniform = (index: number): number =>
      OPERATORS.draw53.evaluate(key[0], key[1], index, this.#generation);
    const normals = Float64Array.from(
      { length: size * genes.length },
      (_, at) => Math.sqrt(-2 * log(1 - uniform(2 * at))) * cos(2 * Math.PI * uniform(2 * at + 1)),
    );
    this.#draws = Matrix.from1DArray(size, genes.length, normals);
    this.#ways = this.#draws.mmul(axes).mulRowVector(lengths).mmul(axes.transpose());
    this.#generation++;
    return Promise.resolve();
  }

  #learn(scores: Scores): void {
    const [{ weights, parents, stepPath, damping, shapePath, rankOne, rankMany }, n] = [
      this.#rates,
      this.#mean.columns,
    ];
    const order = [...weights.keys()].sort(
      (a, b) => Number(isBetter(scores, b, a)) - Number(isBetter(scores, a, b)),
    );
    const [draws, ways] = [this.#draws, this.#ways].map((rows) => rows.subMatrixRow(order));
    const good = Matrix.rowVector(weights.map((each) => Math.max(0, each)));
    const faded = (path: Matrix, rate: number, move: Matrix): Matrix =>
      path.mul(1 - rate).add(move.mul(Math.sqrt(rate * (2 - rate) * parents)));
    this.#mean.add(good.mmul(ways).mul(this.#step));

    const expected = Math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
    const stride =
      Math.sqrt(squared(faded(this.#stepPath, stepPath, good.mmul(draws)).to1DArray())) / expected;
    // While the step is still growing fast, the shape must not follow it.
    const isSteady =
      stride / Math.sqrt(1 - exp(2 * this.#generation * log(1 - stepPath))) < 1.4 + 2 / (n + 1);
    const path = faded(this.#shapePath, shapePath, good.mmul(ways).mul(Number(isSteady)));
    const pulls = weights.map((each, rank) => (each < 0 ? (each * n) / squared(draws.getRow(rank)) : each));
    this.#covariance
      .mul(1 - rankOne * (isSteady ? 1 : 1 - shapePath * (2 - shapePath)) - rankMany * sum(weights))
      .add(path.transpose().mmul(path).mul(rankOne))
      .add(ways.transpose().mulRowVector(pulls).mmul(ways).mul(rankMany));
    this.#step *= exp((stepPath / damping) * (stride - 1));
  }

  #inBounds(points: Matrix): Float64Array {
    const { genes } = this.genetics;
    return Float64Array.from(points.to1DArray(), (x, at) => {
      const [low, high] = genes[at % genes.length].values;
      return Math.min(high, low + (high - low) * mirrored(x));
    });
  }

  /** Under noise it is likely better than any candidate. */
  get centre(): Float64Array {
    return this.#inBounds(this.#mean);
  }

  valuesOf(first: number, count: number): Promise<Float64Array> {
    const ways = this.#ways.subMatrix(first, first + count - 1, 0, this.#mean.columns - 1);
    return Promise.resolve(this.#inBounds(ways.mul(this.#step).addRowVector(this.#mean)));
  }
}
