// Shows a run to whoever watches it, as often as that costs next to nothing.
import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../src/base/timing/clock.js';
import type { Course, Duty, RunState } from './dynamics.js';
import type { Film, Still } from './film.js';
import type { SteppingTime } from './result.js';

export interface Standing {
  readonly step: number;
  /** For each agent. */
  readonly devices: readonly string[];
  readonly lost: readonly string[];
  readonly time: SteppingTime;
}

/** Neither call may wait for anyone. */
export interface Audience {
  /** Whether anyone is there, and has taken all that was shown. */
  readonly isReady: boolean;
  showFrame(still: Still): void;
  showStanding(standing: Standing): void;
}

/** How often each is shown at most, and the share of the run's time that it may take. */
const PACES = { frame: { leastMs: 33, share: 0.015 }, standing: { leastMs: 500, share: 0.005 } };

class Showing implements Duty {
  #nextMs = 0;
  #costMs = Infinity;

  constructor(
    private readonly audience: Audience,
    private readonly clock: Clock,
    private readonly pace: (typeof PACES)['frame'],
    private readonly show: () => Promise<void>,
  ) {}

  /** Until it is due again. */
  get pauseMs(): number {
    return this.#costMs < Infinity
      ? Math.max(this.pace.leastMs, this.#costMs / this.pace.share)
      : this.pace.leastMs;
  }

  isDue(_: number, nowMs: number): boolean {
    return nowMs >= this.#nextMs && this.audience.isReady;
  }

  async perform(): Promise<void> {
    const startMs = this.clock.nowMs();
    await this.show();
    // An agent in this process would otherwise keep it from going out.
    await setImmediate();
    // One slow turn, such as the first, is not to freeze the page.
    this.#costMs = Math.min(
      this.clock.nowMs() - startMs,
      2 * (this.#costMs < Infinity ? Math.max(0.1, this.#costMs) : 1),
    );
    this.#nextMs = this.clock.nowMs() + this.pauseMs;
  }
}

/** `standing` ends a lap, and gives how things stand. */
export function dutiesTo<State extends RunState>(
  audience: Audience,
  state: State,
  film: Film<State> | undefined,
  { settings: { clock }, stopwatch }: Course,
  standing: () => Promise<Standing>,
): Duty[] {
  const standings = new Showing(audience, clock, PACES.standing, async () =>
    audience.showStanding(await standing()),
  );
  if (!film) return [standings];
  const frames = new Showing(audience, clock, PACES.frame, () =>
    stopwatch.pauseFor('frames', async () => audience.showFrame(await film.glimpse(state))),
  );
  const [firstStep, startMs] = [state.done, clock.nowMs()];
  // A round could otherwise outlast many frames.
  const shortening: Duty = {
    nextHalt: (done) =>
      audience.isReady
        ? done + (Math.ceil(((done - firstStep) * frames.pauseMs) / (clock.nowMs() - startMs)) || 1)
        : Infinity,
    isDue: (done, nowMs) => frames.isDue(done, nowMs),
    perform: () => frames.perform(),
  };
  return [standings, shortening];
}
