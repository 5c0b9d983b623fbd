// Runs every combination of agents and codec.
import { InterruptError } from '../../src/base/errors.js';
import { counted } from '../../src/base/words.js';
import type { CodecName } from '../../src/wire/codecs.js';
import type { Communicator } from '../../src/wire/communicator.js';
import type { Network, Profile } from './findings.js';
import { measureLink, MESSAGE_SIZES, oneWaySeconds } from './link.js';
import type { Moving, Runs, Scaling, Subject } from './subject.js';

/** The first warm-up also lets the compilers of JavaScript and WebAssembly finish. */
const FIRST_WARM_UP_MS = 600;
export const WARM_UP_MS = 100;
/** Of a timed run on the fewest agents, where --steps does not say. */
const RUN_MS = 400;
const LEAST_STEPS = 3;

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

export interface Combination extends Runs {
  readonly codec: CodecName;
  readonly gather: Moving[];
  readonly scatter: Moving[];
}

export interface Measurements {
  readonly combinations: readonly Combination[];
  readonly scaling: Scaling;
  readonly messages: Profile['messages'];
  readonly network: Network;
  readonly devices: readonly string[];
}

export class Measurer {
  #repeat = 0;
  #steps: number | undefined;
  #devices: readonly string[] = [];

  constructor(
    private readonly communicator: Communicator,
    private readonly subject: Subject,
    private readonly options: MeasureOptions,
  ) {
    this.#steps = subject.steps;
  }

  async measure(): Promise<Measurements> {
    const [{ subject }, { agentCounts, codecs, repeats }] = [this, this.options];
    const combinations = agentCounts.flatMap((agents) =>
      codecs.map((codec): Combination => ({ agents, codec, stepping: [], gather: [], scatter: [] })),
    );
    // Each repeat goes through everything, so that a machine whose speed drifts favours nothing.
    for (this.#repeat = 0; this.#repeat < repeats; this.#repeat++) {
      for (const agents of agentCounts)
        await this.#compare(combinations.filter((each) => each.agents === agents));
      await subject.sample((agents, detail) => this.#use(agents, codecs[0], detail), combinations[0]);
    }
    const messages = await this.#timeMessages();
    this.#use(1, 'typed', 'the network');
    const network = await measureLink(this.communicator, 0);
    return {
      combinations,
      scaling: subject.scaling(combinations[0]),
      messages,
      network,
      devices: this.#devices,
    };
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
    const trials = await this.subject.load();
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
    await this.communicator.broadcast({ kind: 'unload' });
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
