// A swarm in an experiment: what of it is kept, and the one plan that serves many of its runs.
import { InputError } from '../../src/base/errors.js';
import { unknownName } from '../../src/base/problems.js';
import { sum } from '../../src/base/sum.js';
import type { Text } from '../../src/base/text.js';
import { EXACT_ROUNDING } from '../../src/devices/device-info.js';
import { fileOf, stepsOf } from '../../src/formats/job.js';
import type { SwarmJob } from '../../src/formats/numerical/load.js';
import type { Precision } from '../../src/kernel/precision.js';
import type { BatchPlan } from '../../src/numerical/batch/messages.js';
import { compile } from '../../src/numerical/compiler/compile.js';
import type { Plan } from '../../src/numerical/compiler/plan.js';
import { Variation } from '../../src/numerical/compiler/variation.js';
import type { LoneRun, Variant } from '../experiments/subject.js';
import { swarmBatch } from './batch.js';
import { demandsOf } from './demands.js';
import { swarmDynamics } from './dynamics.js';
import { estimateBatch } from './estimates.js';
import type { FinalValues } from './result.js';
import type { SwarmState } from './state.js';

/** Up to here one thread takes a whole run, and its tables, series and links go in one message. */
const SMALL = { replicas: 2 ** 16, values: 2 ** 21 };

/** An experiment keeps no traces, and a search only its objective. */
function withOutcome(job: SwarmJob, objective?: Text): SwarmJob {
  const { every = 1, values: all = [] } = job.swarm.record ?? {};
  if (all.length === 0)
    throw new InputError(
      `${fileOf(job)} records no value, so its runs have no outcome`,
      undefined,
      'A scenario names them under "record", as in: record: { values: { order: mean(bird.x) } }',
    );
  const values = objective ? all.filter(({ name }) => name === objective.text) : all;
  if (objective && values.length === 0)
    throw unknownName(
      objective,
      all.map(({ name }) => name),
      'recorded value',
    );
  const swarm = { ...job.swarm, record: { every, values, traces: [] } };
  return { ...job, swarm, recorded: swarm };
}

function batchPlanOf(
  job: SwarmJob,
  { agents, skin: { series, ...skin }, exchange, links }: Plan,
  { valueCount, keyCount }: Variation,
): BatchPlan {
  return {
    ...{ agents, skin, links, valueCount, keyCount },
    exchange: { down: exchange.down.map((item) => (item.kind === 'varied' ? { kind: item.kind } : item)) },
    steps: stepsOf(job),
    series: series.map(({ firstColumn, cycle, table }) => ({
      firstColumn,
      cycle,
      columnCount: table.columnCount,
      values: table.read(0, table.rowCount),
    })),
    presets: job.swarm.populations.map(({ count, presets }) => ({
      columns: Uint32Array.from(presets?.columns ?? []),
      values: presets?.load(0, count) ?? new Float64Array(0),
    })),
  };
}

export function swarmVariant(
  whole: SwarmJob,
  precision: Precision,
  valueCount: number,
  objective?: Text,
): Variant {
  const job = withOutcome(whole, objective);
  const [{ swarm, decisions }, steps] = [job, stepsOf(job)];
  const compileFor = (skinPrecision: Precision): [Plan, Variation] => {
    const variation = new Variation(decisions, valueCount, skinPrecision);
    compile(swarm, precision, 'none', variation);
    return [compile(swarm, precision, 'none', variation), variation];
  };
  const exact = compileFor('f64');
  const [[plan, { keyCount }], size] = [exact, sum(swarm.populations.map(({ count }) => count))];
  const dataSize = sum([
    ...swarm.populations.map(({ count, presets }) => count * (presets?.columns.length ?? 0)),
    ...plan.skin.series.map(({ table }) => table.rowCount * table.columnCount),
    ...plan.links.flat().map(({ members, values }) => members.length + values.length),
  ]);
  const isSmall = size <= SMALL.replicas && dataSize <= SMALL.values;
  return {
    ...{ job, decisions, size },
    names: swarm.record?.values.map(({ name }) => name),
    hasDraws: keyCount > 0,
    demands: (runCount) => demandsOf(swarm, plan, steps, estimateBatch(plan, steps, runCount)),
    batchOn: !isSmall
      ? undefined
      : (communicator, placement) => {
          const [own, variation] = placement.roundings.every((each) => each === EXACT_ROUNDING)
            ? exact
            : compileFor('f32');
          return swarmBatch(communicator, placement, job, batchPlanOf(job, own, variation), variation);
        },
  };
}

export function loneSwarm(
  whole: SwarmJob,
  precision: Precision,
  objective?: Text,
): LoneRun<SwarmState, FinalValues> {
  const job = withOutcome(whole, objective);
  return {
    job,
    dynamics: swarmDynamics(job, compile(job.swarm, precision)),
    valuesOf: ({ recorded }) => recorded,
  };
}
