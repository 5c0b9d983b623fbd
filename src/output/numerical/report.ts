// What is told of a run of a numerical system.
import type { SwarmReader } from '../../../coordinator/numerical/reader.js';
import type { SwarmResult } from '../../../coordinator/numerical/result.js';
import { sum } from '../../base/sum.js';
import type { Report, StateFiles } from '../outcome.js';
import { forceFields, forceTimeTables, forceWarnings } from './forces.js';
import { nonFiniteWarnings } from './non-finite.js';
import { swarmTables } from './tables.js';

function fieldsOf({ values, populations, recorded }: SwarmResult): object {
  const described = populations.map(({ name, count, variables }) => {
    const entries = [...variables].map(
      ([variable, { min, mean, max, nonFinite }]) => [variable, { min, mean, max, nonFinite }] as const,
    );
    return [name, { count, variables: Object.fromEntries(entries) }] as const;
  });
  return {
    values: Object.fromEntries(values),
    populations: Object.fromEntries(described),
    recorded: Object.fromEntries(recorded),
  };
}

export function swarmReport(reader: SwarmReader, stateFiles?: StateFiles<SwarmReader>): Report {
  const { result } = reader;
  const [ofForces, nonFinite] = [forceFields(result), nonFiniteWarnings(result)];
  return {
    fields: { ...fieldsOf(result), ...ofForces.fields },
    timingFields: ofForces.timing,
    timeTables: forceTimeTables(result),
    get tables() {
      return swarmTables(result);
    },
    remarks: [],
    ...nonFinite,
    warnings: [...nonFinite.warnings, ...forceWarnings(result)],
    replicaCount: sum(result.populations.map(({ count }) => count)),
    sections: async () => (await import('./page.js')).swarmSections(reader),
    writeState: () => stateFiles?.write(reader),
  };
}
