// The state of a swarm as a checkpoint holds it: variables alone, by global block, whatever the compiler made of them.
import type { SwarmJob } from '../../src/formats/numerical/load.js';
import { FLOAT_ARRAYS, realBytesOf } from '../../src/kernel/precision.js';
import { stopsAtFirst } from '../../src/numerical/compiler/nan-watch.js';
import type { Plan } from '../../src/numerical/compiler/plan.js';
import { blockCountOf, firstColumns, replicasIn } from '../../src/numerical/engines/blocks.js';
import { fullName, type Population, type Swarm } from '../../src/numerical/model/swarm.js';
import { readExtent, storedState, type Append, type Checkpoint } from '../checkpoints/file.js';
import type { Snapshot } from '../dynamics.js';
import { STORED_SWARM, type StoredSwarm } from './checkpoint-format.js';
import type { SwarmState } from './state.js';
import { mortalsFit, restoreMortals, saveMortals } from './stored-mortals.js';
import { saveData } from './stored-tables.js';
import { gatherValues, scatterValues } from './values.js';

type StoredPopulation = StoredSwarm['populations'][number];

/** A plain model is all in `values`, so that it does not matter how it folds. */
const storedPopulations = ({ plain, populations }: Swarm): [number, Population][] =>
  plain ? [] : [...populations.entries()].filter(([, { life }]) => !life);

async function saveState(
  state: SwarmState,
  swarm: Swarm,
  append: Append,
): Promise<Partial<StoredSwarm> & Pick<StoredSwarm, 'format'>> {
  const values = append(await gatherValues(state, swarm));
  const aggregates = append(state.skin.carried);
  const populations: StoredPopulation[] = [];
  for (const [population, { name, count, variables }] of storedPopulations(swarm)) {
    const pieces: StoredPopulation['pieces'][number][] = [];
    await state.partitions.bulk.gather(population, (range, data) =>
      pieces.push({ ...range, ...append(data) }),
    );
    pieces.sort((a, b) => a.first - b.first);
    populations.push({ name, count, variables: variables.map(fullName), pieces });
  }
  const mortals = await saveMortals(state.partitions.roamers, swarm, append);
  const passing = await state.findPassingNans();
  return {
    // An earlier release can read all that needs no later format.
    format: mortals.length > 0 ? 3 : 1,
    mortalPopulations: mortals.length > 0 ? mortals : undefined,
    stopped: state.hasStopped,
    values,
    aggregates,
    populations,
    passingNans: passing.length > 0 ? passing : undefined,
  };
}

function fits(checkpoint: Checkpoint, swarm: Swarm, { skin }: Plan): boolean {
  const [{ values, aggregates, populations, mortalPopulations }, { precision }] = [
    storedState(checkpoint, STORED_SWARM),
    checkpoint.manifest,
  ];
  const isOf = ({ count, variables }: Population, stored: StoredPopulation): boolean =>
    stored.variables.join() === variables.map(fullName).join() &&
    stored.pieces.at(-1)?.end === blockCountOf(count) &&
    stored.pieces.every(
      (piece, rank) =>
        piece.first === (rank > 0 ? stored.pieces[rank - 1].end : 0) &&
        piece.bytes === replicasIn(piece, count) * variables.length * realBytesOf(precision),
    );
  return (
    values.bytes === (swarm.plain ?? swarm.skin).variables.length * realBytesOf('f64') &&
    aggregates.bytes === skin.carriedCount * realBytesOf('f64') &&
    populations.length === storedPopulations(swarm).length &&
    storedPopulations(swarm).every(([, population], rank) => isOf(population, populations[rank])) &&
    mortalsFit(mortalPopulations, swarm, precision)
  );
}

/** Step 0 may have set some, from a table that a resumed run no longer has. */
async function clearMarks({ plan: { nan }, partitions, skin, swarm }: SwarmState): Promise<void> {
  if (!stopsAtFirst(nan.watching)) return;
  for (const [rank, column = 0] of nan.marks.entries()) {
    if (rank === 0) skin.variables[column] = 0;
    else if (!swarm.populations[rank - 1].life)
      await partitions.bulk.fill(rank - 1, {
        columns: [column],
        load: (_, count) => new Float64Array(count),
      });
  }
}

/** Takes the state of step 0, which has the parameters that a checkpoint leaves out. */
async function restoreState(state: SwarmState, swarm: Swarm, checkpoint: Checkpoint): Promise<void> {
  const { step, precision } = checkpoint.manifest;
  const {
    stopped,
    values,
    aggregates,
    populations,
    mortalPopulations,
    passingNans: passing = [],
  } = storedState(checkpoint, STORED_SWARM);
  await scatterValues(state, swarm, new Float64Array(readExtent(checkpoint, values).buffer));
  state.skin.carried = new Float64Array(readExtent(checkpoint, aggregates).buffer);
  for (const [rank, [population]] of storedPopulations(swarm).entries()) {
    const { variables, pieces } = populations[rank];
    const sources = pieces.map((piece) => ({
      ...piece,
      load: () => new FLOAT_ARRAYS[precision](readExtent(checkpoint, piece).buffer),
    }));
    await state.partitions.bulk.scatter(population, firstColumns(variables.length), sources);
  }
  await restoreMortals(state.partitions.roamers, swarm, mortalPopulations, checkpoint);
  state.passingNans = passing;
  await clearMarks(state);
  state.done = step;
  // A new --steps turns a plain model's stop variable off.
  state.hasStopped = stopped && swarm.stop !== undefined;
}

export const swarmSnapshot = (
  { swarm, csvFiles, images }: Pick<SwarmJob, 'swarm' | 'csvFiles' | 'images'>,
  plan: Plan,
): Snapshot<SwarmState> => ({
  whyNoRestart: csvFiles.some(({ values }) => !values)
    ? 'a resumed run does not have the table that it began with'
    : undefined,
  fits: (checkpoint) => fits(checkpoint, swarm, plan),
  save: async (state, append) => ({
    ...saveData({ csvFiles, images }, append),
    ...(await saveState(state, swarm, append)),
  }),
  restore: (state, checkpoint) => restoreState(state, swarm, checkpoint),
});
