// `--watch`: the run's page, as the run goes.
import type { Audience, Standing } from '../../../coordinator/audience.js';
import type { Footage, Still } from '../../../coordinator/film.js';
import type { Job } from '../../formats/job.js';
import type { Precision } from '../../kernel/precision.js';
import type { RecordSeries } from '../html/record-series.js';
import { liveParts, runPage, type Parts } from '../html/run-page.js';
import { Feed } from './feed.js';
import { LiveServer } from './server.js';

export interface Watched {
  readonly job: Job;
  readonly precision: Precision;
  readonly film?: Footage;
  readonly records: () => RecordSeries;
}

export class LivePage implements Audience {
  private constructor(
    private readonly watched: Watched,
    private readonly feed: Feed,
    private readonly server: LiveServer,
  ) {}

  static async serve(watched: Watched, port?: number): Promise<LivePage> {
    const { job, precision, film, records } = watched;
    // The feed brings it up to date, so a request costs the run nothing.
    const [feed, page] = [new Feed(film), runPage(job, liveParts(job, precision, records()), film, true)];
    return new LivePage(
      watched,
      feed,
      await LiveServer.start({ page, subscribe: (response) => feed.subscribe(response) }, port),
    );
  }

  get address(): string {
    return this.server.address;
  }

  get isReady(): boolean {
    return this.feed.isReady;
  }

  showFrame(glimpse?: Still): void {
    this.feed.show({ glimpse });
  }

  showStanding(standing: Standing): void {
    const { job, precision, records } = this.watched;
    this.feed.show({ parts: liveParts(job, precision, records(), standing) });
  }

  /** The parts are made only if anyone is there to see them. */
  async showEnd(parts: () => Promise<Parts>): Promise<void> {
    if (this.feed.isWatched) await this.feed.end(await parts());
  }

  close(): void {
    this.server.close();
  }
}
