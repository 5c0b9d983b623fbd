// Runs every combination of agents and codec, and one agent on the swarm at other sizes.
import { BLOCK_SIZE } from '../../src/backends/blocks.js';
import type { Plan } from '../../src/compiler/plan.js';
import { InterruptError } from '../../src/model/errors.js';
import { MAX_COUNT } from '../../src/model/limits.js';
import type { Swarm } from '../../src/model/swarm.js';
import type { Network, Profile } from '../../src/profile/profile.js';
import { counted } from '../../src/report/format.js';
import type { CodecName } from '../../src/wire/codecs.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { Placement } from '../placement.js';
import { measureLink, MESSAGE_SIZES, oneWaySeconds } from './link.js';
import { largerSize, replicasOf, resized, smallerSizes } from './sizes.js';
import { Trials, type Moving, type Stepping } from './trials.js';

/** The first warm-up also lets the compilers of JavaScript and WebAssembly finish. */
const FIRST_WARM_UP_MS = 600;
const WARM_UP_MS = 100;
/** Of a timed run on the fewest agents, where --steps does not say. */
const RUN_MS = 400;
const LEAST_STEPS = 3;
const SAMPLE_MS = 200;
/** A step that computes for this long is past all fixed costs, so larger swarms can be worked out from it. */
const LONG_STEP_SECONDS = 0.002;

export interface MeasureOptions {
  /** Ascending. */
  readonly agentCounts: readonly number[];
  readonly codecs: readonly CodecName[];
  readonly repeats: number;
  /** The length of the model's own run, which no timed run passes. */
  readonly mostSteps: number;
  /** Of every timed run. Left out, as many as take a moment. */
  readonly steps?: number;
  readonly signal?: AbortSignal;
  readonly onStatus?: (what: string) => void;
}

export interface Runs {
  readonly agents: number;
  readonly stepping: Stepping[];
}

export interface Combination extends Runs {
  readonly codec: CodecName;
  readonly gather: Moving[];
  readonly scatter: Moving[];
}

interface Sized extends Runs {
  readonly plan: Plan;
}

export interface Measurements {
  readonly combinations: readonly Combination[];
  /** Of the first agent alone, with the first codec, from the largest swarm down. */
  readonly sizes: readonly Sized[];
  /** Of the two smallest numbers of agents, with a block each, so that a round is all exchange. */
  readonly exchanges: readonly Runs[];
  readonly messages: Profile['messages'];
  readonly network: Network;
  readonly devices: readonly string[];
}

const sized = (plan: Plan, agents = 1): Sized => ({ plan, agents, stepping: [] });

export class Measurer {
  #repeat = 0;
  #steps: number | undefined;
  #devices: readonly string[] = [];

  constructor(
    private readonly communicator: Communicator,
    private readonly swarm: Swarm,
    private readonly plan: Plan,
    private readonly placement: Pick<Placement, 'seats'>,
    private readonly options: MeasureOptions,
  ) {
    this.#steps = options.steps;
  }

  async measure(): Promise<Measurements> {
    const {
      plan,
      options: { agentCounts, codecs, repeats },
    } = this;
    const combinations = agentCounts.flatMap((agents) =>
      codecs.map((codec): Combination => ({ agents, codec, stepping: [], gather: [], scatter: [] })),
    );
    const exchanges = agentCounts.slice(0, 2).map((agents) =>
      sized(
        resized(plan, () => agents * BLOCK_SIZE),
        agents,
      ),
    );
    // Where one agent is not asked for, it may not be able to hold the swarm.
    const whole = agentCounts[0] === 1 ? [{ ...combinations[0], plan }] : [];
    const others = smallerSizes(plan, agentCounts[0]).map((each) => sized(each));
    const all = (): Sized[] => [...whole, ...others].sort((a, b) => replicasOf(b.plan) - replicasOf(a.plan));

    // Each repeat goes through everything, so that a machine whose speed drifts favours nothing.
    for (this.#repeat = 0; this.#repeat < repeats; this.#repeat++) {
      for (const agents of agentCounts)
        await this.#compare(combinations.filter((each) => each.agents === agents));
      for (const each of exchanges) await this.#sample(each, MAX_COUNT, 1);
      for (const each of others) await this.#sample(each);
      if (this.#repeat === 0) others.push(...(await this.#sampleAbove(all()[0])));
    }
    const messages = await this.#timeMessages();
    this.#use(1, 'typed', 'the network');
    const network = await measureLink(this.communicator, 0);
    return { combinations, sizes: all(), exchanges, messages, network, devices: this.#devices };
  }

  #use(agents: number, codec: CodecName, detail?: string): void {
    const { signal, onStatus, repeats } = this.options;
    if (signal?.aborted) throw new InterruptError();
    const what = [counted(agents, 'agent'), codec, ...(detail ? [detail] : [])].join(', ');
    this.communicator.use(agents, codec);
    this.communicator.when = `in the run on ${what}`;
    onStatus?.(this.#repeat < repeats ? `repeat ${this.#repeat + 1} of ${repeats}: ${what}` : what);
  }

  /** The combinations have one number of agents. */
  async #compare(combinations: readonly Combination[]): Promise<void> {
    const [[{ agents, codec: first }], { mostSteps }] = [combinations, this.options];
    this.#use(agents, first);
    const trials = await Trials.load(this.communicator, this.plan, this.placement, this.swarm);
    this.#devices = trials.devices;
    for (const { codec, stepping, gather, scatter } of combinations) {
      this.#use(agents, codec);
      const { steps, seconds } = await trials.step(
        mostSteps,
        this.#repeat === 0 && codec === first ? FIRST_WARM_UP_MS : WARM_UP_MS,
      );
      this.#steps ??= Math.min(
        mostSteps,
        Math.max(LEAST_STEPS, Math.round((RUN_MS * steps) / (1000 * seconds))),
      );
      stepping.push(await trials.step(this.#steps));
      if (this.#repeat === 0 || codec === first) await trials.bulk();
      const moved = await trials.bulk();
      if (!moved) continue;
      gather.push(moved.gather);
      scatter.push(moved.scatter);
    }
    await trials.unload();
  }

  async #sample(
    { plan, agents, stepping }: Sized,
    mostSteps = this.options.mostSteps,
    mostStepsPerRound?: number,
  ): Promise<void> {
    this.#use(agents, this.options.codecs[0], counted(replicasOf(plan), 'replica'));
    const trials = await Trials.load(this.communicator, plan, this.placement);
    await trials.step(mostSteps, WARM_UP_MS, mostStepsPerRound);
    stepping.push(await trials.step(mostSteps, SAMPLE_MS, mostStepsPerRound));
    await trials.unload();
  }

  /** A small swarm's time is all fixed costs, and says nothing of the size at which a second node pays. */
  async #sampleAbove({
    plan,
    stepping: [
      {
        agents: [{ compute }],
        steps,
      },
    ],
  }: Sized): Promise<Sized[]> {
    const larger = compute / steps < LONG_STEP_SECONDS ? largerSize(plan) : undefined;
    if (!larger) return [];
    const next = sized(larger);
    await this.#sample(next);
    return [next, ...(await this.#sampleAbove(next))];
  }

  async #timeMessages(): Promise<Profile['messages']> {
    const messages: Profile['messages'][number][] = [];
    for (const codec of this.options.codecs) {
      this.#use(1, codec, 'messages of each size');
      for (const size of MESSAGE_SIZES)
        messages.push({ codec, bytes: size.bytes, seconds: await oneWaySeconds(this.communicator, 0, size) });
    }
    return messages;
  }
}
