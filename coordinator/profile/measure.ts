// Runs every combination of agents and codec.
import { InterruptError } from '../../src/base/errors.js';
import { counted } from '../../src/base/words.js';
import type { CodecName } from '../../src/wire/codecs.js';
import { UNLOAD } from '../../src/wire/messages.js';
import type { Network, Profile } from './findings.js';
import { measureLink, MESSAGE_SIZES, oneWaySeconds } from './link.js';
import type { Moving, Profiling, Runs, Scaling, Subject } from './subject.js';

/** The first warm-up also lets the compilers of JavaScript and WebAssembly finish. */
const FIRST_WARM_UP_MS = 600;
export const WARM_UP_MS = 100;
/** Of a timed run on the fewest agents, where --steps does not say. */
const RUN_MS = 400;
const LEAST_STEPS = 3;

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

export async function measure(subject: Subject, profiling: Profiling): Promise<Measurements> {
  const { communicator, settings, onStatus, agentCounts, codecs, repeats, mostSteps } = profiling;
  let repeat = 0;
  let timedSteps = subject.steps;
  let devices: readonly string[] = [];

  function use(agents: number, codec: CodecName, detail?: string): void {
    if (settings.signal?.aborted) throw new InterruptError();
    const what = [counted(agents, 'agent'), codec, ...(detail ? [detail] : [])].join(', ');
    communicator.use(agents, codec);
    communicator.when = `in the run on ${what}`;
    onStatus?.(repeat < repeats ? `repeat ${repeat + 1} of ${repeats}: ${what}` : what);
  }

  /** The combinations have one number of agents. */
  async function compare(combinations: readonly Combination[]): Promise<void> {
    const [{ agents, codec: first }] = combinations;
    use(agents, first);
    const trials = await subject.load();
    devices = trials.devices;
    for (const { codec, stepping, gather, scatter } of combinations) {
      use(agents, codec);
      const warmUpMs = repeat === 0 && codec === first ? FIRST_WARM_UP_MS : WARM_UP_MS;
      const { steps, seconds } = await trials.step(mostSteps, warmUpMs);
      timedSteps ??= Math.min(
        mostSteps,
        Math.max(LEAST_STEPS, Math.round((RUN_MS * steps) / (1000 * seconds))),
      );
      stepping.push(await trials.step(timedSteps));

      if (repeat === 0 || codec === first) await trials.bulk();
      const moved = await trials.bulk();
      if (!moved) continue;
      gather.push(moved.gather);
      scatter.push(moved.scatter);
    }
    await communicator.broadcast(UNLOAD, {});
  }

  const combinations = agentCounts.flatMap((agents) =>
    codecs.map((codec): Combination => ({ agents, codec, stepping: [], gather: [], scatter: [] })),
  );
  // Each repeat goes through everything, so that a machine whose speed drifts favours nothing.
  for (; repeat < repeats; repeat++) {
    for (const agents of agentCounts) await compare(combinations.filter((each) => each.agents === agents));
    await subject.sample((agents, detail) => use(agents, codecs[0], detail), combinations[0]);
  }

  const messages: Profile['messages'][number][] = [];
  for (const codec of codecs) {
    use(1, codec, 'messages of each size');
    for (const size of MESSAGE_SIZES)
      messages.push({ codec, bytes: size.bytes, seconds: await oneWaySeconds(communicator, 0, size) });
  }
  use(1, 'typed', 'the network');
  const network = await measureLink(communicator, 0);
  return { combinations, scaling: subject.scaling(combinations[0]), messages, network, devices };
}
