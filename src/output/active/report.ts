// What is told of a run with active membranes.
import type { MembraneReader } from '../../../coordinator/active/reader.js';
import { counted, formatCount } from '../../base/words.js';
import type { Report, StateFiles } from '../outcome.js';

export function activeReport(reader: MembraneReader, stateFile?: StateFiles<MembraneReader>): Report {
  const { environment, skin, membranes, peakMembranes } = reader.result;
  const tables = Object.entries({ 'The skin': skin, 'The environment': environment }).map(
    ([title, counts]) => ({
      title,
      rows: counts.size > 0 ? [...counts].map(([name, count]) => [name, formatCount(count)]) : [['(empty)']],
    }),
  );
  return {
    fields: {
      environment: Object.fromEntries(environment),
      skin: Object.fromEntries(skin),
      membranes,
      peakMembranes,
    },
    tables,
    remarks: [
      `It ended with ${counted(membranes, 'membrane')}, the skin counted, after a peak of ${formatCount(peakMembranes)}.`,
    ],
    warnings: [],
    replicaCount: 0,
    async sections() {
      const { tableSection } = await import('../html/run-page.js');
      return tables.toReversed().map(tableSection);
    },
    writeState: () => stateFile?.write(reader),
  };
}
