// The rows of a run's records, by name.
import type { Recorded, RecordRow } from '../formats/job.js';
import type * as api from './api.js';

function named({ record, populations }: Recorded, { step, values, traces }: RecordRow): api.RecordRow {
  return {
    step,
    values: Object.fromEntries((record?.values ?? []).map(({ name }, rank) => [name, values[rank]])),
    traces: (record?.traces ?? []).flatMap(({ population, replicas, variables }) =>
      replicas.map((id, rank) => ({
        population: populations[population].name,
        id,
        values: Object.fromEntries(
          variables.map(({ label }, position) => [
            label,
            traces[population][rank * variables.length + position],
          ]),
        ),
      })),
    ),
  };
}

/** A recovery gives the rows again from the first, and those are passed over. */
export function recordListener(
  recorded: Recorded,
  onRecord: (row: api.RecordRow) => void,
): (rows: readonly RecordRow[]) => void {
  let lastStep = -1;
  return (rows) => {
    for (const row of rows.filter(({ step }) => step > lastStep)) {
      lastStep = row.step;
      onRecord(named(recorded, row));
    }
  };
}
