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
  /** Without a glimpse, the film has a new frame. */
  showFrame(glimpse?: Still): void;
  showStanding(standing: Standing): void;
}

/** How often each is shown at most, and the share of the run's time that it may take. */
const PACES = { frame: { leastMs: 33, share: 0.015 }, standing: { leastMs: 500, share: 0.005 } };

/** Spaces some work out by what it costs. */
class Pace {
  #lastMs = -Infinity;
  #costMs = 1;

  constructor(
    private readonly clock: Clock,
    private readonly limits: (typeof PACES)['frame'],
  ) {}

  get pauseMs(): number {
    return Math.max(this.limits.leastMs, this.#costMs / this.limits.share);
  }

  isDue(nowMs: number): boolean {
    return nowMs - this.#lastMs >= this.pauseMs;
  }

  postpone(): void {
    this.#lastMs = this.clock.nowMs();
  }

  async time(work: () => Promise<void>): Promise<void> {
    const startMs = this.clock.nowMs();
    await work();
    // An agent in this process would otherwise keep it from going out.
    await setImmediate();
    this.postpone();
    // One slow turn, such as the first, is not to freeze the page.
    this.#costMs = Math.min(this.#lastMs - startMs, 2 * Math.max(0.1, this.#costMs));
  }
}

function showingFrames<State extends RunState>(
  audience: Audience,
  state: State,
  film: Film<State>,
  { settings: { clock }, stopwatch }: Course,
): Duty {
  const [pace, firstStep, startMs] = [new Pace(clock, PACES.frame), state.done, clock.nowMs()];
  let shown = film.stills;
  return {
    // A round could otherwise outlast many frames.
    nextHalt: (done) =>
      audience.isReady
        ? done + (Math.ceil(((done - firstStep) * pace.pauseMs) / (clock.nowMs() - startMs)) || 1)
        : Infinity,
    isDue: (_, nowMs) => audience.isReady && (film.stills !== shown || pace.isDue(nowMs)),
    async perform() {
      if (film.stills === shown)
        return pace.time(() =>
          stopwatch.pauseFor('frames', async () => audience.showFrame(await film.glimpse(state))),
        );
      // A frame that the run keeps anyway saves taking one.
      shown = film.stills;
      audience.showFrame();
      pace.postpone();
    },
  };
}

/** `standing` ends a lap, and gives how things stand. */
export function dutiesTo<State extends RunState>(
  audience: Audience,
  state: State,
  film: Film<State> | undefined,
  course: Course,
  standing: () => Promise<Standing>,
): Duty[] {
  const pace = new Pace(course.settings.clock, PACES.standing);
  const showingStanding: Duty = {
    isDue: (_, nowMs) => audience.isReady && pace.isDue(nowMs),
    perform: () => pace.time(async () => audience.showStanding(await standing())),
  };
  return film ? [showingStanding, showingFrames(audience, state, film, course)] : [showingStanding];
}
