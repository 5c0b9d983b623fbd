// The families of P systems on the coordinator's side, by the endings of their files' names.
import { extname } from 'node:path';
import { EXTENSIONS } from '../numerical/model/file-kinds.js';
import type { LoadSystem } from './family.js';

interface Family {
  readonly models: readonly string[];
  readonly scenarios: readonly string[];
  readonly loader: () => Promise<LoadSystem>;
}

const FAMILIES: readonly Family[] = [
  {
    models: [...EXTENSIONS.xml, ...EXTENSIONS.pep],
    scenarios: EXTENSIONS.yaml,
    loader: async () => (await import('./numerical/system.js')).loadNumerical,
  },
  { models: ['.pli'], scenarios: [], loader: async () => (await import('./active/system.js')).loadActive },
];

export const MODEL_ENDINGS = FAMILIES.flatMap(({ models }) => models).join(' ');

export const SCENARIO_ENDINGS = FAMILIES.flatMap(({ scenarios }) => scenarios).join(' ');

export const familyOf = (path: string): Family | undefined =>
  FAMILIES.find(({ models, scenarios }) => [...models, ...scenarios].includes(extname(path).toLowerCase()));
