// Times the stepping, from the first step to the last, on the coordinator and on every agent.
import { sum } from '../src/base/sum.js';
import { breakDown, byPart, within, type Breakdown } from '../src/base/timing/breakdown.js';
import type { Clock } from '../src/base/timing/clock.js';
import { noPeerTraffic, PEER_FIGURES, peerTrafficOf } from '../src/base/timing/peer-traffic.js';
import { byPhase, PHASES, type PhaseSeconds } from '../src/base/timing/phases.js';
import { COORDINATOR_LANE, type Timeline } from '../src/base/timing/timeline.js';
import type { AgentLink } from '../src/wire/channel.js';
import type { Communicator } from '../src/wire/communicator.js';
import { LAP, TIME } from '../src/wire/messages.js';
import type { Pauses, SteppingTime } from './result.js';

type Purpose = 'checkpoints' | 'moves' | 'frames';

const SPAN_NAMES = { checkpoints: 'checkpoint', moves: 'move', frames: 'frame' };

const NO_TIME = byPart(() => 0);

const CLOCK_READINGS = 9;

/** How far an agent's clock is ahead, by the shortest of some round trips. */
async function aheadMsOf(communicator: Communicator, agent: number, clock: Clock): Promise<number> {
  let [shortestMs, aheadMs] = [Infinity, 0];
  for (let reading = 0; reading < CLOCK_READINGS; reading++) {
    const startMs = clock.nowMs();
    const { nowMs } = await communicator.ask(agent, TIME, {});
    const tookMs = clock.nowMs() - startMs;
    if (tookMs < shortestMs) [shortestMs, aheadMs] = [tookMs, nowMs - startMs - tookMs / 2];
  }
  return aheadMs;
}

export class Stopwatch {
  readonly #byAgent = new Map<AgentLink, Breakdown>();
  readonly #counts = { rounds: 0, bytesUp: 0, bytesDown: 0 };
  readonly #pauses: Record<Purpose, Pauses> = {
    checkpoints: { count: 0, seconds: 0 },
    moves: { count: 0, seconds: 0 },
    frames: { count: 0, seconds: 0 },
  };
  #peerTraffic = noPeerTraffic();
  #firstMs: number | undefined;
  #lastMs = 0;
  #lapBeganMs = 0;
  /** By rank, as they stood when this lap began. */
  #awaitedMs: readonly number[] = [];
  #aheadMs: number[] = [];
  /** For spans, in this lap. */
  #room = 0;
  /** In all laps together, which leaves out pauses and recoveries. */
  lapSeconds = 0;

  constructor(
    private readonly communicator: Communicator,
    private readonly clock: Clock,
    private readonly timeline?: Timeline,
  ) {}

  /** By rank, in all laps together. */
  get agents(): Breakdown[] {
    return this.communicator.agents.map((agent) => this.#byAgent.get(agent) ?? NO_TIME);
  }

  #nextRoom(): number {
    return this.timeline?.roomFor(this.communicator.agents.length + 1) ?? 0;
  }

  #ownLap(): { seconds: PhaseSeconds; spans: Float64Array; awaitedSeconds: number[] } {
    const [before, { awaitedMs, timer }] = [this.#awaitedMs, this.communicator];
    this.#awaitedMs = awaitedMs;
    return {
      ...timer.lap(this.#room),
      awaitedSeconds: awaitedMs.map((ms, rank) => (ms - before[rank]) / 1000),
    };
  }

  /** What happened since the last lap belongs to no phase. */
  async start(): Promise<void> {
    const { communicator, clock } = this;
    this.#room = this.#nextRoom();
    for (const agent of this.#room > 0 ? communicator.agents.keys() : [])
      this.#aheadMs[agent] = await aheadMsOf(communicator, agent, clock);
    await communicator.broadcast(LAP, { mostSpans: this.#room });
    this.#lapBeganMs = clock.nowMs();
    this.#firstMs ??= this.#lapBeganMs;
    this.#ownLap();
  }

  async countRound<T>(round: () => Promise<T>): Promise<T> {
    const [{ traffic }, counts] = [this.communicator, this.#counts];
    const { bytesUp, bytesDown } = traffic;
    const result = await round();
    counts.rounds++;
    counts.bytesUp += traffic.bytesUp - bytesUp;
    counts.bytesDown += traffic.bytesDown - bytesDown;
    return result;
  }

  async lap(): Promise<void> {
    const { communicator, timeline } = this;
    const room = this.#room;
    this.#room = this.#nextRoom();
    const { seconds: own, spans, awaitedSeconds } = this.#ownLap();
    this.#lastMs = this.clock.nowMs();
    const lapSeconds = (this.#lastMs - this.#lapBeganMs) / 1000;
    this.#lapBeganMs = this.#lastMs;
    timeline?.addLap(COORDINATOR_LANE, spans, room);
    const laps = await communicator.broadcast(LAP, { mostSpans: this.#room });
    laps.forEach(({ seconds, peerTraffic }, rank) => {
      communicator.expectLength(rank, seconds, PHASES.length);
      communicator.expectLength(rank, peerTraffic, PEER_FIGURES.length);
    });
    this.#peerTraffic = peerTrafficOf(
      (figure, rank) => this.#peerTraffic[figure] + sum(laps.map(({ peerTraffic }) => peerTraffic[rank])),
    );
    const phases = laps.map(({ seconds }) =>
      within(
        lapSeconds,
        byPhase((_, index) => seconds[index]),
      ),
    );
    const leastWait = Math.min(...phases.map(({ wait }) => wait));

    this.lapSeconds += lapSeconds;
    const before = this.agents;
    communicator.agents.forEach((agent, rank) => {
      // Agents with halos end a round together, since the fast have waited for the slow in every step.
      const heldUp = communicator.hasPeers ? phases[rank].wait - leastWait : 0;
      const lap = breakDown(phases[rank], own, Math.min(awaitedSeconds[rank], own.wait - heldUp));
      this.#byAgent.set(
        agent,
        byPart((part) => before[rank][part] + lap[part]),
      );
      timeline?.addLap(agent.name, laps[rank].spans, room, this.#aheadMs[rank]);
    });
  }

  /** For work after a lap. Gives its seconds. */
  async timePause(purpose: Purpose, work: () => Promise<void>): Promise<number> {
    const startMs = this.clock.nowMs();
    await work();
    const endMs = this.clock.nowMs();
    this.timeline?.add(COORDINATOR_LANE, { name: SPAN_NAMES[purpose], startMs, endMs });
    const [{ count, seconds }, tookSeconds] = [this.#pauses[purpose], (endMs - startMs) / 1000];
    this.#pauses[purpose] = { count: count + 1, seconds: seconds + tookSeconds };
    return tookSeconds;
  }

  /** For work between two rounds, which is to count in no phase. */
  async pauseFor(purpose: Purpose, work: () => Promise<void>): Promise<void> {
    await this.lap();
    await this.timePause(purpose, work);
    await this.start();
  }

  /** Up to the last lap. */
  timeFrom(firstStep: number): SteppingTime {
    const seconds = (this.#lastMs - (this.#firstMs ?? this.#lastMs)) / 1000;
    const names = this.communicator.agents.map(({ name }) => name);
    return {
      firstStep,
      seconds,
      ...this.#counts,
      ...this.#pauses,
      peerTraffic: this.#peerTraffic,
      agents: this.agents,
      names,
    };
  }
}
