// Times the stepping, from the first step to the last, on the coordinator and on every agent.
import type { Pauses, SteppingTime } from '../src/model/result.js';
import type { Clock } from '../src/timing/clock.js';
import { byPhase, PHASES, PhaseTimer, type PhaseSeconds } from '../src/timing/phases.js';
import type { AgentLink } from '../src/wire/channel.js';
import type { Communicator } from '../src/wire/communicator.js';

type Purpose = 'checkpoints' | 'moves';

const NO_TIME = byPhase(() => 0);

export class Stopwatch {
  readonly #communicator: Communicator;
  readonly #clock: Clock;
  readonly #timer: PhaseTimer;
  readonly #byAgent = new Map<AgentLink, PhaseSeconds>();
  readonly #counts = { rounds: 0, bytesUp: 0, bytesDown: 0 };
  readonly #pauses: Record<Purpose, Pauses> = {
    checkpoints: { count: 0, seconds: 0 },
    moves: { count: 0, seconds: 0 },
  };
  #firstMs: number | undefined;
  #lastMs = 0;
  /** In all laps together, which leaves out pauses and recoveries. */
  lapSeconds = 0;

  constructor(communicator: Communicator, clock: Clock) {
    this.#communicator = communicator;
    this.#clock = clock;
    this.#timer = new PhaseTimer(clock);
  }

  /** By rank, in all laps together. */
  get agents(): PhaseSeconds[] {
    return this.#communicator.agents.map((agent) => this.#byAgent.get(agent) ?? NO_TIME);
  }

  /** What happened since the last lap belongs to no phase. */
  async start(): Promise<void> {
    await this.#communicator.broadcast({ kind: 'lap' });
    this.#timer.enter('skin');
    this.#timer.lap();
    this.#firstMs ??= this.#clock.nowMs();
  }

  /** All that the coordinator does between two rounds counts as the skin's. */
  async timeRound<T>(round: () => Promise<T>): Promise<T> {
    const [communicator, counts] = [this.#communicator, this.#counts];
    const { bytesUp, bytesDown } = communicator;
    this.#timer.enter('wait');
    const result = await round();
    this.#timer.enter('skin');
    counts.rounds++;
    counts.bytesUp += communicator.bytesUp - bytesUp;
    counts.bytesDown += communicator.bytesDown - bytesDown;
    return result;
  }

  async lap(): Promise<void> {
    const { skin, wait } = this.#timer.lap();
    this.#lastMs = this.#clock.nowMs();
    const laps = await this.#communicator.broadcast({ kind: 'lap' });
    laps.forEach(({ seconds }, rank) => this.#communicator.expectLength(rank, seconds, PHASES.length));
    this.lapSeconds += skin + wait;
    const before = this.agents;
    this.#communicator.agents.forEach((agent, rank) => {
      const own = byPhase((_, index) => laps[rank].seconds[index]);
      // To an agent, the skin's time is part of its wait.
      const lap = { ...own, skin, wait: Math.max(0, own.wait - skin) };
      this.#byAgent.set(
        agent,
        byPhase((phase) => before[rank][phase] + lap[phase]),
      );
    });
  }

  /** For work after a lap. Gives its seconds. */
  async timePause(purpose: Purpose, work: () => Promise<void>): Promise<number> {
    const startMs = this.#clock.nowMs();
    await work();
    const tookSeconds = (this.#clock.nowMs() - startMs) / 1000;
    const { count, seconds } = this.#pauses[purpose];
    this.#pauses[purpose] = { count: count + 1, seconds: seconds + tookSeconds };
    return tookSeconds;
  }

  /** Up to the last lap. */
  timeFrom(firstStep: number): SteppingTime {
    const seconds = (this.#lastMs - (this.#firstMs ?? this.#lastMs)) / 1000;
    return { firstStep, seconds, ...this.#counts, ...this.#pauses, agents: this.agents };
  }
}
