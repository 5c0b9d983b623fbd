// How long each backend would take over a run, roughly. The costs are those that the bench's `auto` section finds.
import { availableParallelism } from 'node:os';
import { MAX_COUNT } from '../../src/base/limits.js';
import { sum } from '../../src/base/sum.js';
import { ARITIES, instructionsOf, MOST_OPERANDS, OPS, type Kernel } from '../../src/kernel/kernel.js';
import { courseOf } from '../../src/kernel/loops.js';
import { isTranscendentalOp, workOfOp } from '../../src/kernel/work.js';
import type { AgentPlan, Plan, PopulationPlan } from '../../src/numerical/compiler/plan.js';
import { blockCountOf, replicasIn, type BlockRange } from '../../src/numerical/engines/blocks.js';
import { lanesOf } from '../../src/numerical/engines/cpu/vectors.js';
import { kernelSizeOf, runsFromTables } from '../../src/numerical/engines/tables/needed.js';
import { sensingBackendOf } from '../../src/numerical/neighbours/backend.js';
import { listCountOf, turnsOf } from '../../src/numerical/neighbours/plan.js';
import type { GpuKind } from '../auto.js';
import { forceOpsOf } from './force-work.js';

/** In seconds. An op is an addition, or as much of anything dearer. */
const COSTS = {
  reference: { op: 40e-9, instruction: 100e-9 },
  cpu: {
    start: 0.05,
    compileInstruction: 35e-6,
    vectorOp: 0.55e-9,
    tableOp: 6e-9,
    startThreads: 0.2,
    stepOfRun: 15e-6,
  },
  gpu: {
    start: 0.5,
    compileSquared: 0.19e-6,
    op: 5e-14,
    laneOp: 2e-9,
    tableOp: 2e-11,
    tableDepth: 1e-6,
    tableStep: 80e-6,
    sensingStep: 10e-6,
    roamingStep: 80e-6,
    forceStep: 400e-6,
    round: { webgpu: 200e-6, cuda: 40e-6 },
  },
};

const OPS_IN = OPS.map(workOfOp);

/** What it takes to put a roaming replica in its place. */
const SORTING_OPS = 200;

/** For a run that only `stop` ends. */
const ASSUMED_STEPS = 1000;

const likelySteps = (most: number): number => (most === MAX_COUNT ? ASSUMED_STEPS : most);

/** No one knows how far a population that divides will grow. A choice that suits only a small one allows for so many. */
const ASSUMED_COLONY = 100_000;

const knownOps = new WeakMap<Kernel, number>();

/** Summing an output over the replicas costs about two. */
function opsOf(kernel: Kernel): number {
  const ops =
    knownOps.get(kernel) ?? kernel.codes.reduce((sum, code) => sum + OPS_IN[code], 2 * kernel.outputs.length);
  knownOps.set(kernel, ops);
  return ops;
}

const knownStepOps = new WeakMap<PopulationPlan, number>();

/** Of a typical replica: one in a grid's interior, and with as many links as the mean. */
function stepOpsOf(population: PopulationPlan): number {
  const { step, sensing } = population;
  const kernel = sensing?.interior?.step ?? step;
  if (!sensing || listCountOf(sensing) === 0) return opsOf(kernel);
  const inLoops = (): number[] =>
    courseOf(instructionsOf(kernel)).map((part) =>
      typeof part === 'number'
        ? 0
        : turnsOf(sensing, part.list, 'meanMembers') *
          sum([...part.tests, ...part.body].map((value) => OPS_IN[kernel.codes[value]])),
    );
  const ops = knownStepOps.get(population) ?? opsOf(kernel) + sum(inLoops());
  knownStepOps.set(population, ops);
  return ops;
}

/** An exact GPU computes these functions in f64, also in a run in f32. */
const transcendentalShareOf = (kernel: Kernel): number =>
  kernel.codes.reduce((sum, code) => sum + (isTranscendentalOp(OPS[code]) ? OPS_IN[code] : 0), 0) /
  (opsOf(kernel) || 1);

/** In ops, of one step of one replica. */
export const replicaWorkOf = (population: PopulationPlan): number =>
  1 +
  stepOpsOf(population) +
  (population.roaming ? SORTING_OPS : 0) +
  sum(population.forces?.map(forceOpsOf) ?? []);

/** In ops, of one step of some blocks of each population. */
export const workOf = ({ populations }: AgentPlan, ranges: readonly BlockRange[]): number =>
  populations.reduce(
    (sum, each, index) => sum + replicasIn(ranges[index], each.count) * replicaWorkOf(each),
    0,
  );

/** The longest chain of instructions, which no number of threads shortens. */
function depthOf({ codes, operands }: Kernel): number {
  const depths = new Uint32Array(codes.length);
  let deepest = 0;
  for (let value = 0; value < codes.length; value++) {
    for (let position = 0; position < ARITIES[codes[value]]; position++)
      depths[value] = Math.max(depths[value], depths[operands[value * MOST_OPERANDS + position]] + 1);
    deepest = Math.max(deepest, depths[value]);
  }
  return deepest;
}

export interface Estimates {
  readonly reference: number;
  readonly cpu: number;
  /** One that is not exact is taken to run in f32. */
  readonly gpu: (kind: GpuKind) => number;
  /** Whether starting more threads than one would cost more than they save. */
  readonly isForOneThread: boolean;
}

/** It looks at the host's cores, never at the agents or threads asked for: those must not change a result. */
export function estimateSeconds(
  { agents, skin }: Plan,
  mostSteps: number,
  recordEvery = Infinity,
  cores = availableParallelism(),
): Estimates {
  const steps = likelySteps(mostSteps);
  const { reference, cpu, gpu } = COSTS;
  const counted = agents.populations.map((population) => {
    const { initialize, observe } = population;
    return {
      population,
      ops:
        opsOf(initialize) +
        steps * (replicaWorkOf(population) - 1) +
        (2 + steps / recordEvery) * opsOf(observe),
    };
  });
  /** `ops` are those of one replica over the whole run. */
  const total = (seconds: (population: PopulationPlan, ops: number) => number): number =>
    counted.reduce((sum, { population, ops }) => sum + seconds(population, ops), 0);
  const lanes = lanesOf(agents.precision);

  const grown = ({ count, roaming }: PopulationPlan): number =>
    roaming?.life?.divides
      ? Math.max(count, Math.min(ASSUMED_COLONY, count * 2 ** Math.min(steps, 32)))
      : count;

  const onCpu = (threads: number, countOf = ({ count }: PopulationPlan): number => count): number =>
    total((population, ops) => {
      const count = countOf(population);
      if (runsFromTables(population, 'cpu')) return (count * ops * cpu.tableOp) / threads;
      const stepping = Math.ceil(count / lanes) * ops * cpu.vectorOp;
      return (
        kernelSizeOf(population) * cpu.compileInstruction + stepping / Math.min(threads, blockCountOf(count))
      );
    });
  const onGpu = ({ isExact, doubleSlowdown }: GpuKind): number =>
    total((population, inSingles) => {
      const { count, step } = population;
      const inDoubles = !isExact ? 0 : agents.precision === 'f64' ? 1 : transcendentalShareOf(step);
      const ops = inSingles * (1 + inDoubles * (doubleSlowdown - 1));
      // What cannot sense on a GPU would run on the CPU all the same.
      if (population.sensing && sensingBackendOf(agents, 'gpu').cause) return Infinity;
      const launching =
        steps *
        ((population.roaming ? gpu.roamingStep : population.sensing ? gpu.sensingStep : 0) +
          (population.forces?.length ?? 0) * gpu.forceStep);
      if (!runsFromTables(population, 'gpu'))
        return (
          kernelSizeOf(population) ** 2 * gpu.compileSquared +
          ops * Math.max(gpu.laneOp, count * gpu.op) +
          launching
        );
      return count * ops * gpu.tableOp + steps * (gpu.tableStep + depthOf(step) * gpu.tableDepth);
    });
  const [alone, together] = [onCpu(1), cpu.startThreads + onCpu(cores)];
  return {
    reference: total(
      (each, ops) =>
        grown(each) * ops * reference.op + steps * each.step.codes.length * reference.instruction,
    ),
    cpu: cpu.start + Math.min(alone, together),
    gpu: (kind) =>
      gpu.start + onGpu(kind) + (skin.hasLookahead ? 0 : steps * gpu.round[kind.isExact ? 'cuda' : 'webgpu']),
    isForOneThread: onCpu(1, grown) <= cpu.startThreads + onCpu(cores, grown),
  };
}

/** Of many runs of one plan. A GPU takes them as one large swarm, and each of the CPU's threads pays for every step of its own. */
export function estimateBatch(
  plan: Plan,
  mostSteps: number,
  runCount: number,
  cores = availableParallelism(),
): Estimates {
  const populations = plan.agents.populations.map((each) => ({ ...each, count: each.count * runCount }));
  const { cpu, gpu } = estimateSeconds(
    { ...plan, agents: { ...plan.agents, populations } },
    mostSteps,
    Infinity,
    cores,
  );
  const steps = likelySteps(mostSteps);
  return {
    reference: Infinity,
    cpu: cpu + (runCount * (steps + 2) * COSTS.cpu.stepOfRun) / cores,
    gpu,
    isForOneThread: false,
  };
}
