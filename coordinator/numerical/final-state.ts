// The values, statistics and digest of a swarm, from summaries that are made where the replicas are.
import { createHash } from 'node:crypto';
import { formatExact } from '../../src/base/words.js';
import { SUM_SCALE, type Summary } from '../../src/numerical/engines/summary.js';
import { fullName, type Swarm, type Variable } from '../../src/numerical/model/swarm.js';
import type { FinalValues, PassingNan, Statistics } from './result.js';
import type { SwarmState } from './state.js';
import { gatherValues } from './values.js';

function statisticsOf(
  { sum, scaledSum, min, max, nonFinite, firstNonFinite }: Summary,
  count: number,
): Statistics {
  const lowestNonFiniteId = nonFinite > 0 ? firstNonFinite : undefined;
  const finite = count - nonFinite;
  if (finite === 0) return { min: NaN, mean: NaN, max: NaN, nonFinite, lowestNonFiniteId };
  const mean = Number.isFinite(sum) ? sum / finite : scaledSum / finite / SUM_SCALE;
  // Rounding can carry the mean of equal values just past them.
  return { min, mean: Math.min(max, Math.max(min, mean)), max, nonFinite, lowestNonFiniteId };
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

const isInVariable = ({ skin }: Swarm, { population, variable, isRecorded }: PassingNan): boolean =>
  !isRecorded && (population !== undefined || variable < skin.variables.length);

function describePassing(swarm: Swarm, passing: PassingNan): string {
  const [{ plain, skin, populations, record }, { population, id, variable }] = [swarm, passing];
  if (passing.isRecorded) return `the recorded value ${record?.values[variable].name} was NaN`;
  if (!isInVariable(swarm, passing)) return 'the stop condition read NaN';
  if (plain) {
    const indices = population === undefined ? plain.inSkin : plain.inReplicas[population][id];
    return `${fullName(plain.variables[indices[variable]])} was NaN`;
  }
  if (population === undefined) return `${fullName(skin.variables[variable])} was NaN`;
  const { name, variables } = populations[population];
  const which = passing.hasDied ? `a replica of ${name} that died` : `replica ${id} of ${name}`;
  return `${fullName(variables[variable])} was NaN in ${which}`;
}

export async function finalValues(
  state: SwarmState,
  swarm: Swarm,
  withDigest: boolean,
): Promise<FinalValues> {
  const { plain, record } = swarm;
  await state.checkStart();
  const row = record ? (await state.observe()).values : [];
  const recorded = new Map(row.map((value, rank) => [record?.values[rank].name ?? '', value]));
  const values = named((plain ?? swarm.skin).variables, await gatherValues(state, swarm));
  const summaries: Summary[][] = [];
  for (const population of plain ? [] : swarm.populations.keys())
    summaries.push(await state.partitions.summarize(population, { withHash: withDigest }));
  const populations = summaries.map((ofVariables, population) => {
    const [{ name, variables }, count] = [
      swarm.populations[population],
      state.partitions.countOf(population),
    ];
    return {
      name,
      count,
      variables: named(
        variables,
        ofVariables.map((summary) => statisticsOf(summary, count)),
      ),
    };
  });
  // A recorded value that is still NaN has not passed.
  const passing = (await state.findPassingNans()).filter(
    ({ isRecorded, variable }) => !(isRecorded && Number.isNaN(row[variable])),
  );
  return {
    values,
    populations,
    recorded,
    passingNans: passing.map((each) => describePassing(swarm, each)),
    hadNanVariable: passing.some((each) => isInVariable(swarm, each)),
    forces: swarm.populations.some(({ forces }) => forces)
      ? await (await import('./force-errors.js')).measureForces(state.partitions.communicator, swarm)
      : [],
    forceSeconds: state.partitions.roamers.forceSeconds,
    digest: withDigest ? digestOf(values, summaries) : undefined,
  };
}
