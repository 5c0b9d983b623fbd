// The families of P systems on an agent's side, by the kind of the request that loads one.
import type { OpenHost } from './host.js';

export type Families = Readonly<Record<string, () => Promise<OpenHost>>>;

export const FAMILIES: Families = {
  load: async () => (await import('./numerical/host.js')).numericalHost(),
  loadBatch: async () => (await import('./numerical/batch/host.js')).batchHost,
  loadMembranes: async () => (await import('./active/host.js')).activeHost(),
};
