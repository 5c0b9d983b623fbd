// The values, statistics and digest of a swarm, from summaries that are made where the replicas are.
import { createHash } from 'node:crypto';
import { SUM_SCALE, type Summary } from '../src/backends/summary.js';
import type { FinalState, Statistics } from '../src/model/result.js';
import { fullName, type PlainLayout, type Swarm, type Variable } from '../src/model/swarm.js';
import { formatExact } from '../src/report/format.js';
import type { Partitions } from './partitions.js';

function statisticsOf(
  { sum, scaledSum, min, max, nonFinite, firstNonFinite }: Summary,
  count: number,
): Statistics {
  const firstNonFiniteId = nonFinite > 0 ? firstNonFinite : undefined;
  const finite = count - nonFinite;
  if (finite === 0) return { min: NaN, mean: NaN, max: NaN, nonFinite, firstNonFiniteId };
  const mean = Number.isFinite(sum) ? sum / finite : scaledSum / finite / SUM_SCALE;
  // Rounding can carry the mean of equal values just past them.
  return { min, mean: Math.min(max, Math.max(min, mean)), max, nonFinite, firstNonFiniteId };
}

const named = <T>(variables: readonly Variable[], values: ArrayLike<T>): Map<string, T> =>
  new Map(variables.map((variable, index) => [fullName(variable), values[index]]));

function digestOf(values: ReadonlyMap<string, number>, summaries: readonly (readonly Summary[])[]): string {
  const hash = createHash('sha256');
  // As text, every NaN is alike and every other number is exact.
  for (const value of values.values()) hash.update(`${formatExact(value)} `);
  for (const population of summaries)
    hash.update(`\n${population.map(({ hashLow, hashHigh }) => [hashLow, hashHigh]).join(' ')}`);
  return hash.digest('hex').slice(0, 32);
}

/** A plain model's values, in file order. */
async function unfold(
  plain: PlainLayout,
  skinValues: Float64Array,
  partitions: Partitions,
): Promise<Float64Array> {
  const all = new Float64Array(plain.variables.length);
  plain.inSkin.forEach((index, rank) => (all[index] = skinValues[rank]));
  for (const [population, replicas] of plain.inReplicas.entries()) {
    for await (const { firstId, count, values } of partitions.read(population)) {
      for (let replica = 0; replica < count; replica++)
        replicas[firstId + replica].forEach((index, rank) => (all[index] = values[rank * count + replica]));
    }
  }
  return all;
}

export async function finalState(
  swarm: Swarm,
  skinValues: Float64Array,
  partitions: Partitions,
  withDigest: boolean,
): Promise<FinalState> {
  const { plain } = swarm;
  const values = plain
    ? named(plain.variables, await unfold(plain, skinValues, partitions))
    : named(swarm.skin.variables, skinValues);
  const summaries: Summary[][] = [];
  for (const population of plain ? [] : swarm.populations.keys())
    summaries.push(await partitions.summarize(population, withDigest));
  const populations = summaries.map((ofVariables, population) => {
    const { name, count, variables } = swarm.populations[population];
    return {
      name,
      count,
      variables: named(
        variables,
        ofVariables.map((summary) => statisticsOf(summary, count)),
      ),
    };
  });
  return { values, populations, digest: withDigest ? digestOf(values, summaries) : undefined };
}
