// `--watch`: the run's page, as the run goes.
import type { Audience, Standing } from '../../../coordinator/audience.js';
import type { Footage, Still } from '../../../coordinator/film.js';
import { liveParts, runPage, type Parts, type Unfinished } from '../html/run-page.js';
import { Feed } from './feed.js';
import { LiveServer } from './server.js';

export class LivePage implements Audience {
  private constructor(
    private readonly run: Unfinished,
    private readonly feed: Feed,
    private readonly server: LiveServer,
  ) {}

  static async serve(run: Unfinished, film?: Footage, port?: number): Promise<LivePage> {
    // The feed brings it up to date, so a request costs the run nothing.
    const [feed, page] = [new Feed(film), runPage(run.job, liveParts(run), film, true)];
    return new LivePage(
      run,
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
    this.feed.show({ parts: liveParts(this.run, standing) });
  }

  /** The parts are made only if anyone is there to see them. */
  async showEnd(parts: () => Promise<Parts>): Promise<void> {
    if (this.feed.isWatched) await this.feed.end(await parts());
  }

  close(): void {
    this.server.close();
  }
}
