// The run's page, wherever it goes: it gathers the records for its charts, and serves it live if that is asked for.
import type { Footage } from '../../coordinator/film.js';
import type { Job } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';
import { RecordSeries } from './html/record-series.js';
import { failedParts, finalParts, runPage, type Parts, type Unfinished } from './html/run-page.js';
import type { LivePage } from './live/live-page.js';
import type { Outcome } from './outcome.js';

export class RunPages implements Unfinished {
  live: LivePage | undefined;
  records: RecordSeries;
  #lastParts: Promise<Parts> | undefined;

  constructor(
    readonly job: Job,
    readonly precision: Precision,
    private readonly film?: Footage,
  ) {
    this.records = new RecordSeries(job.recorded);
  }

  async serve(port?: number): Promise<void> {
    this.live = await (await import('./live/live-page.js')).LivePage.serve(this, this.film, port);
  }

  /** The records come from their first row. */
  begin(): void {
    this.records = new RecordSeries(this.job.recorded);
  }

  /** A run ends with its outcome, or with why it failed. */
  #partsOf(end: Outcome | string): Promise<Parts> {
    return (this.#lastParts ??=
      typeof end === 'string' ? Promise.resolve(failedParts(this, end)) : finalParts(end, this.records));
  }

  async report(end: Outcome | string): Promise<string> {
    return runPage(this.job, await this.#partsOf(end), this.film?.stills.length ? this.film : undefined);
  }

  async showEnd(end: Outcome | string): Promise<void> {
    await this.live?.showEnd(() => this.#partsOf(end));
  }
}
