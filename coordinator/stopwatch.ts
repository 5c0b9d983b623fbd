// Times the stepping, from the first step to the last, on the coordinator and on every agent.
import type { SteppingTime } from '../src/model/result.js';
import type { Clock } from '../src/timing/clock.js';
import { byPhase, PhaseTimer } from '../src/timing/phases.js';
import type { Communicator } from '../src/wire/communicator.js';

export class Stopwatch {
  readonly #communicator: Communicator;
  readonly #timer: PhaseTimer;
  #rounds = 0;

  private constructor(communicator: Communicator, clock: Clock) {
    this.#communicator = communicator;
    communicator.bytesUp = communicator.bytesDown = 0;
    this.#timer = new PhaseTimer(clock);
    this.#timer.enter('skin');
  }

  static async start(communicator: Communicator, clock: Clock): Promise<Stopwatch> {
    await communicator.broadcast({ kind: 'lap' });
    return new Stopwatch(communicator, clock);
  }

  /** All that the coordinator does between two rounds counts as the skin's. */
  async timeRound<T>(round: () => Promise<T>): Promise<T> {
    this.#rounds++;
    this.#timer.enter('wait');
    const result = await round();
    this.#timer.enter('skin');
    return result;
  }

  async stop(): Promise<SteppingTime> {
    const { skin, wait } = this.#timer.lap();
    const { bytesUp, bytesDown } = this.#communicator;
    const laps = await this.#communicator.broadcast({ kind: 'lap' });
    const agents = laps.map(({ seconds }) => {
      const own = byPhase((_, index) => seconds[index]);
      // To an agent, the skin's time is part of its wait.
      return { ...own, skin, wait: Math.max(0, own.wait - skin) };
    });
    return { seconds: skin + wait, rounds: this.#rounds, bytesUp, bytesDown, agents };
  }
}
