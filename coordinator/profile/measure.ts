// Runs every combination of agents and codec, and one agent on ever smaller parts of the swarm.
import { BLOCK_SIZE, blockCountIn, blockCountOf } from '../../src/backends/blocks.js';
import type { Plan } from '../../src/compiler/plan.js';
import { InterruptError } from '../../src/model/errors.js';
import { MAX_COUNT } from '../../src/model/limits.js';
import type { Swarm } from '../../src/model/swarm.js';
import type { Network, Profile } from '../../src/profile/profile.js';
import { counted } from '../../src/report/format.js';
import type { Clock } from '../../src/timing/clock.js';
import type { CodecName } from '../../src/wire/codecs.js';
import type { Communicator } from '../../src/wire/communicator.js';
import { Partitions } from '../partitions.js';
import type { Placement } from '../placement.js';
import { splitByWeight, type Split } from '../split.js';
import { measureLink, MESSAGE_SIZES, oneWaySeconds } from './link.js';
import { Trials, type Moving, type Stepping } from './trials.js';

/** The first warm-up also lets the compilers of JavaScript and WebAssembly finish. */
const FIRST_WARM_UP_MS = 600;
const WARM_UP_MS = 100;
/** Of a timed run on the fewest agents, where --steps does not say. */
const RUN_SECONDS = 0.4;
const LEAST_STEPS = 3;
/** Each smaller part is this fraction of the one before. */
const SHRINK = 1 / 4;
const MOST_PARTS = 6;
/** A tiny part would be done before its rounds have grown to their length. */
const MOST_PART_STEPS_FACTOR = 4;

export interface MeasureOptions {
  /** Ascending. */
  readonly agentCounts: readonly number[];
  readonly codecs: readonly CodecName[];
  readonly repeats: number;
  /** The length of the model's own run, which no timed run passes. */
  readonly mostSteps: number;
  /** Of every timed run. Left out, as many as take a moment. */
  readonly steps?: number;
  readonly clock: Clock;
  readonly signal?: AbortSignal;
  readonly onStatus?: (what: string) => void;
}

export interface Combination {
  readonly agents: number;
  readonly codec: CodecName;
  readonly stepping: Stepping[];
  readonly gather: Moving[];
  readonly scatter: Moving[];
}

export interface Measurements {
  readonly combinations: readonly Combination[];
  /** Of the first agent alone, with the first codec, from the largest part down. */
  readonly parts: readonly { readonly split: Split; readonly stepping: Stepping[] }[];
  /** Of the two smallest numbers of agents, with a block each, so that a round is all exchange. */
  readonly exchanges: readonly { readonly agents: number; readonly stepping: Stepping[] }[];
  readonly messages: Profile['messages'];
  readonly network: Network;
  readonly devices: readonly string[];
}

/** From the whole swarm down to one block of each population. */
function partsOf({ agents: { populations } }: Plan): Split[] {
  const at = (fraction: number): Split =>
    populations.map(({ count }) => [{ first: 0, end: Math.ceil(blockCountOf(count) * fraction) }]);
  const splits = [
    ...Array.from({ length: MOST_PARTS }, (_, rank) => at(SHRINK ** rank)),
    at(Number.MIN_VALUE),
  ];
  return splits.filter(
    (split, rank) => rank === 0 || blockCountIn(split.flat()) < blockCountIn(splits[rank - 1].flat()),
  );
}

const blockEach = ({ agents: { populations } }: Plan, agents: number): Split =>
  splitByWeight(
    populations.map(({ count }) => Math.min(count, agents * BLOCK_SIZE)),
    Array.from({ length: agents }, () => 1),
  );

export async function measure(
  communicator: Communicator,
  swarm: Swarm,
  plan: Plan,
  placement: Pick<Placement, 'seats'>,
  options: MeasureOptions,
): Promise<Measurements> {
  const { agentCounts, codecs, repeats, mostSteps, clock, signal } = options;
  const trials = new Trials(communicator, swarm, plan, clock);
  const combinations = agentCounts.flatMap((agents) =>
    codecs.map((codec): Combination => ({ agents, codec, stepping: [], gather: [], scatter: [] })),
  );
  // The swarm may be more than one agent can hold.
  const parts = partsOf(plan)
    .filter((_, rank, { length }) => SHRINK ** rank <= 1 / agentCounts[0] || rank === length - 1)
    .map((split) => ({ split, stepping: [] as Stepping[] }));
  const exchanges = agentCounts.slice(0, 2).map((agents) => ({ agents, stepping: [] as Stepping[] }));
  let { steps } = options;
  let devices: readonly string[] = [];

  const announce = (repeat: number, what: string): void => {
    if (signal?.aborted) throw new InterruptError();
    communicator.when = `in the run on ${what}`;
    options.onStatus?.(`repeat ${repeat + 1} of ${repeats}: ${what}`);
  };
  const load = (split?: Split): Promise<Partitions> =>
    Partitions.load(communicator, plan, placement, { split, timesKernels: true });

  // Each repeat goes through all combinations, so that a machine whose speed drifts favours none.
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const agents of agentCounts) {
      announce(repeat, counted(agents, 'agent'));
      communicator.use(agents, codecs[0]);
      const partitions = await load();
      ({ devices } = partitions);
      for (const { codec, stepping, gather, scatter } of combinations.filter(
        (each) => each.agents === agents,
      )) {
        announce(repeat, `${counted(agents, 'agent')}, ${codec}`);
        communicator.use(agents, codec);
        const warmUp = await trials.step(
          partitions,
          mostSteps,
          repeat === 0 && codec === codecs[0] ? FIRST_WARM_UP_MS : WARM_UP_MS,
        );
        steps ??= Math.min(
          mostSteps,
          Math.max(LEAST_STEPS, Math.round((RUN_SECONDS * warmUp.steps) / warmUp.seconds)),
        );
        stepping.push(await trials.step(partitions, steps));
        if (repeat === 0) await trials.bulk(partitions);
        const moved = await trials.bulk(partitions);
        if (moved) gather.push(moved.gather);
        if (moved) scatter.push(moved.scatter);
      }
      await communicator.broadcast({ kind: 'unload' });
    }

    for (const { agents, stepping } of exchanges) {
      announce(repeat, `${counted(agents, 'agent')} with a block each`);
      communicator.use(agents, codecs[0]);
      const partitions = await load(blockEach(plan, agents));
      await trials.step(partitions, MAX_COUNT, WARM_UP_MS, 1);
      stepping.push(await trials.step(partitions, MAX_COUNT, WARM_UP_MS, 1));
    }

    communicator.use(1, codecs[0]);
    for (const [rank, { split, stepping }] of parts.entries()) {
      // The whole swarm on one agent is a combination too.
      if (rank === 0 && agentCounts[0] === 1) {
        stepping.push(combinations[0].stepping[repeat]);
        continue;
      }
      announce(repeat, `1 agent with ${counted(blockCountIn(split.flat()), 'block')}`);
      const partitions = await load(split);
      await trials.step(partitions, mostSteps, WARM_UP_MS);
      const partSteps = Math.min(mostSteps, MOST_PART_STEPS_FACTOR ** (rank + 1) * (steps ?? LEAST_STEPS));
      stepping.push(await trials.step(partitions, partSteps, (1000 * RUN_SECONDS) / 2));
    }
  }
  const messages: Profile['messages'][number][] = [];
  for (const codec of codecs) {
    announce(repeats - 1, `1 agent, ${codec}, messages of each size`);
    communicator.use(1, codec);
    for (const size of MESSAGE_SIZES)
      messages.push({ codec, bytes: size.bytes, seconds: await oneWaySeconds(communicator, 0, size) });
  }
  communicator.use(1, 'typed');
  return { combinations, parts, exchanges, messages, network: await measureLink(communicator, 0), devices };
}
