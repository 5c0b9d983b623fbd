// The records of a run, kept for its charts as they come.
import { tracedIn, type Recorded, type RecordRow } from '../../formats/job.js';
import { Envelope } from './envelope.js';

const MOST_CHARTS = 24;
/** As many as there are colours. */
const MOST_LINES = 8;

export interface RecordChart {
  readonly name: string;
  readonly lines: readonly {
    readonly id?: number;
    readonly envelope: Envelope;
    readonly valueIn: (row: RecordRow) => number | undefined;
  }[];
}

export class RecordSeries {
  readonly values: readonly RecordChart[];
  readonly traces: readonly { readonly population: string; readonly charts: readonly RecordChart[] }[];
  lastRow: RecordRow | undefined;
  /** Whether the files hold series that are not drawn. */
  readonly isPartial: boolean;
  readonly #lines: RecordChart['lines'];

  constructor({ record, populations }: Recorded) {
    const { values = [], traces = [] } = record ?? {};
    this.values = values.slice(0, MOST_CHARTS).map(({ name }, rank) => ({
      name,
      lines: [{ envelope: new Envelope(), valueIn: (row) => row.values[rank] }],
    }));
    let room = MOST_CHARTS;
    this.traces = traces.flatMap((trace) => {
      const charts = trace.variables
        .slice(0, trace.replicas.length > 0 ? room : 0)
        .map(({ name }, position) => ({
          name,
          lines: trace.replicas.slice(0, MOST_LINES).map((id, rank) => ({
            id,
            envelope: new Envelope(),
            valueIn: (row: RecordRow) => tracedIn(row, trace, rank)?.[position],
          })),
        }));
      room -= charts.length;
      return charts.length > 0 ? { population: populations[trace.population].name, charts } : [];
    });
    this.isPartial =
      Math.max(values.length, traces.flatMap(({ variables }) => variables).length) > MOST_CHARTS ||
      traces.some(({ replicas }) => replicas.length > MOST_LINES);
    this.#lines = [...this.values, ...this.traces.flatMap(({ charts }) => charts)].flatMap(
      ({ lines }) => lines,
    );
  }

  append(rows: readonly RecordRow[]): void {
    this.lastRow = rows.at(-1) ?? this.lastRow;
    for (const row of rows)
      for (const { envelope, valueIn } of this.#lines) {
        const value = valueIn(row);
        if (value !== undefined) envelope.add(row.step, value);
      }
  }
}
