// The run's page, wherever it goes: it gathers the records for its charts, and serves it live if that is asked for.
import type { Footage } from '../../coordinator/film.js';
import type { Job, RecordRow } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';
import { RecordSeries } from './html/record-series.js';
import { finalParts, runPage, type Parts } from './html/run-page.js';
import type { LivePage } from './live/live-page.js';
import type { Outcome } from './outcome.js';

export class RunPages {
  live: LivePage | undefined;
  #records: RecordSeries;
  #finalParts: Promise<Parts> | undefined;

  constructor(
    private readonly job: Job,
    private readonly film?: Footage,
  ) {
    this.#records = new RecordSeries(job.recorded);
  }

  async serve(precision: Precision, port?: number): Promise<void> {
    const [{ job, film }, { LivePage }] = [this, await import('./live/live-page.js')];
    this.live = await LivePage.serve({ job, precision, film, records: () => this.#records }, port);
  }

  /** The records come from their first row. */
  begin(): void {
    this.#records = new RecordSeries(this.job.recorded);
  }

  append(rows: readonly RecordRow[]): void {
    this.#records.append(rows);
  }

  #partsOf(outcome: Outcome): Promise<Parts> {
    return (this.#finalParts ??= finalParts(outcome, this.#records));
  }

  async report(outcome: Outcome): Promise<string> {
    return runPage(this.job, await this.#partsOf(outcome), this.film);
  }

  async showEnd(outcome: Outcome): Promise<void> {
    await this.live?.showEnd(() => this.#partsOf(outcome));
  }
}
