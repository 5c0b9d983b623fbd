// Which populations are run from tables. It depends on neither the split nor the length of a run.
import { KERNEL_NAMES, type PopulationPlan } from '../../compiler/plan.js';
import type { BackendName } from '../partition.js';

/** In instructions and stores. A WebAssembly function has 50,000 locals, and a GPU's compiler slows down sooner. */
const LARGEST_COMPILED: Record<BackendName, number> = { cpu: 40_000, gpu: 10_000, reference: Infinity };

export const kernelSizeOf = (population: PopulationPlan): number =>
  Math.max(
    ...KERNEL_NAMES.map((name) => population[name].codes.length + population[name].storedColumns.length),
  );

export const runsFromTables = (population: PopulationPlan, backend: BackendName): boolean =>
  kernelSizeOf(population) > LARGEST_COMPILED[backend];
