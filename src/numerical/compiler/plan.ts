// What the compiler makes of a swarm: a half for the agents and a half for the skin.
import type { Kernel } from '../../kernel/kernel.js';
import type { Precision } from '../../kernel/precision.js';
import type { ForcePlan } from '../forces/plan.js';
import type { LinkList } from '../model/neighbourhoods.js';
import type { Series } from '../model/swarm.js';
import type { SensingPlan } from '../neighbours/plan.js';
import type { Geography } from '../roaming/geography-plan.js';
import type { RoamingPlan } from '../roaming/plan.js';
import type { Downward, Upward, UpwardSlots } from './exchange.js';
import type { Watching } from './nan-watch.js';

export interface PopulationPlan {
  /** At the start. */
  readonly count: number;
  readonly variableCount: number;
  /** The variables, then the parameters, the parts of its forces, the mark of NaN if it is needed, and what a roaming replica carries besides. */
  readonly columnCount: number;
  /** Step 0. It fills the columns that have no presets, and has the outputs of `step`. */
  readonly initialize: Kernel;
  /** Its outputs go up after every step: shares for the skin, and the aggregates of inputs and `stop`. */
  readonly step: Kernel;
  /** Changes nothing. Its outputs are the aggregates that are recorded. */
  readonly observe: Kernel;
  /** The replicas are in ascending order. */
  readonly trace: { readonly replicas: readonly number[]; readonly columns: readonly number[] };
  readonly sensing?: SensingPlan;
  /** Such a population has no blocks in any split. */
  readonly roaming?: RoamingPlan;
  /** Those that it reads. It and their sources have `sensing`. */
  readonly forces?: readonly ForcePlan[];
}

/** A published column also has a plane on each side. Rows that roam are held twice, and once more in each view. */
export const realsPerReplica = ({ columnCount, sensing, roaming }: PopulationPlan): number =>
  roaming
    ? roaming.views.reduce((reals, { columns }) => reals + columns.length + 1, 2 * columnCount)
    : columnCount + 2 * (sensing?.published.length ?? 0);

export type KernelName = 'initialize' | 'step' | 'observe';

export const KERNEL_NAMES: readonly KernelName[] = ['initialize', 'step', 'observe'];

export const byKernel = <T>(make: (name: KernelName) => T): Record<KernelName, T> =>
  Object.fromEntries(KERNEL_NAMES.map((name) => [name, make(name)])) as Record<KernelName, T>;

export type RowKernelName = KernelName | 'settle';

export function kernelsOf(population: PopulationPlan): Map<RowKernelName, Kernel> {
  const kernels = new Map<RowKernelName, Kernel>(KERNEL_NAMES.map((name) => [name, population[name]]));
  return population.roaming?.life ? kernels.set('settle', population.roaming.life.settle) : kernels;
}

/** All that an agent learns of a swarm. It holds none of the user's names. */
export interface AgentPlan {
  readonly precision: Precision;
  /** The values that come down for each step. */
  readonly givenCount: number;
  readonly populations: readonly PopulationPlan[];
}

/** The skin's kernels run on one lane. */
export interface SkinPlan {
  readonly precision: Precision;
  readonly columnCount: number;
  readonly series: readonly Series[];
  readonly initialize: Kernel;
  /** Inputs and programs. Given what came up from the last step, it outputs what goes down for this one. */
  readonly begin: Kernel;
  /** Given what came up from this step, it adds the replicas' shares, and outputs `stop`, if there is one, and whether NaN blocks it. */
  readonly end: Kernel;
  /** Given what was observed, it outputs the recorded values. */
  readonly record: Kernel;
  readonly stepSlots: UpwardSlots;
  readonly observeSlots: UpwardSlots;
  /** For each population whose replicas may die with a NaN, the slot of their mark. */
  readonly lostMarkSlots: readonly (number | undefined)[];
  /** For each population that moves, the slot of the lowest id whose position is not finite. */
  readonly astraySlots: readonly (number | undefined)[];
  /** For each mortal population, the slot of its count. */
  readonly countSlots: readonly (number | undefined)[];
  /** Only where an aggregate reads a count that changes, or a mean. The step leaves these slots to be filled from what is then observed. */
  readonly lateSlots?: readonly { readonly up: number; readonly observed: number }[];
  /** The first slots hold the aggregates that inputs read, which carry over from one step to the next. */
  readonly carriedCount: number;
  /** Whether many steps can go in one round. */
  readonly hasLookahead: boolean;
}

export interface Plan {
  readonly agents: AgentPlan;
  readonly skin: SkinPlan;
  /** [population][list]. Each agent is sent those of its own replicas. */
  readonly links: readonly (readonly LinkList[])[];
  readonly geography: Geography;
  readonly nan: {
    readonly watching: Watching;
    /** The column of the mark, for the skin and then for each population that has one. */
    readonly marks: readonly (number | undefined)[];
    /** Where it comes up that a replica of each population was stopped. */
    readonly slots: readonly number[];
  };
  /** What crosses the skin in each step, by slot. */
  readonly exchange: { readonly down: readonly Downward[]; readonly up: readonly Upward[] };
}

/** Whether all agents talk to each other in every step. */
export const hasRegions = ({ populations }: AgentPlan): boolean =>
  populations.some(({ roaming, forces }) => roaming ?? forces);
