// One run of a swarm on agents that are already started: load, step, sum up.
import type { BackendName } from '../src/backends/partition.js';
import { compile } from '../src/compiler/compile.js';
import type { Plan } from '../src/compiler/plan.js';
import { RunError } from '../src/model/errors.js';
import type { RunResult, StatePiece } from '../src/model/result.js';
import { programCountOf, type Precision, type Swarm } from '../src/model/swarm.js';
import { RELEASE } from '../src/package.js';
import type { Communicator } from '../src/wire/communicator.js';
import { chooseBackend } from './choose-backend.js';
import { estimateSeconds, type Estimates } from './estimates.js';
import { finalState } from './final-state.js';
import { noticesOf } from './notices.js';
import { Partitions } from './partitions.js';
import { runRounds, type LoopOptions } from './round-loop.js';

async function greet(communicator: Communicator): Promise<void> {
  (await communicator.gather('hello')).forEach(({ release }, agent) => {
    if (release === RELEASE) return;
    throw new RunError(
      `${communicator.names[agent]} runs release ${release}, and the coordinator ${RELEASE}`,
    );
  });
}

export interface LoadOptions {
  readonly precision: Precision;
  readonly backend: BackendName | 'auto';
  /** The most that will be run. */
  readonly steps: number;
  readonly threads?: number;
  /** Hears what was decided for the user. */
  readonly onNotice?: (message: string) => void;
}

async function resolveAuto(
  communicator: Communicator,
  seconds: Estimates,
  { precision, onNotice }: LoadOptions,
): Promise<BackendName> {
  const hasGpus = async (): Promise<boolean> =>
    (await communicator.broadcast({ kind: 'probe' })).every(({ hasHardwareGpu }) => hasHardwareGpu);
  const { backend, why, hint } = await chooseBackend(seconds, precision, hasGpus);
  onNotice?.(`auto picked the ${backend} backend, since ${why}`);
  if (hint) onNotice?.(`hint: ${hint}`);
  return backend;
}

export class Coordinator {
  private constructor(
    private readonly communicator: Communicator,
    private readonly swarm: Swarm,
    private readonly plan: Plan,
    private readonly partitions: Partitions,
    readonly backend: BackendName,
    readonly devices: readonly string[],
  ) {}

  /** Gives every agent its partition. */
  static async load(communicator: Communicator, swarm: Swarm, options: LoadOptions): Promise<Coordinator> {
    const plan = compile(swarm, options.precision);
    await greet(communicator);
    const seconds = estimateSeconds(plan, options.steps, swarm.record?.every);
    const backend =
      options.backend === 'auto' ? await resolveAuto(communicator, seconds, options) : options.backend;
    for (const notice of noticesOf(swarm, plan, backend, options.steps)) options.onNotice?.(notice);
    const partitions = new Partitions(communicator, plan);
    const devices = await partitions.load(
      backend,
      options.threads ?? (seconds.isForOneThread ? 1 : undefined),
    );
    for (const [population, { presets }] of swarm.populations.entries())
      if (presets) await partitions.preset(population, presets);
    return new Coordinator(communicator, swarm, plan, partitions, backend, devices);
  }

  async run(options: LoopOptions, withDigest: boolean): Promise<RunResult> {
    const { swarm, plan, partitions, backend, devices } = this;
    const { steps, ended, skinValues, lastRecord, time } = await runRounds(
      this.communicator,
      partitions,
      plan,
      options,
    );
    return {
      ...(await finalState(swarm, skinValues, partitions, withDigest)),
      steps,
      ended,
      backend,
      precision: plan.agents.precision,
      devices,
      recorded: new Map(
        lastRecord?.values.map((value, rank) => [swarm.record?.values[rank].name ?? '', value]),
      ),
      programCount: programCountOf(swarm),
      time,
    };
  }

  /** Of one of the reported populations, once the run has given its result. */
  async *readState(population: number, { values }: RunResult): AsyncGenerator<StatePiece> {
    if (this.swarm.plain) yield { firstId: 0, count: 1, values: Float64Array.from(values.values()) };
    else yield* this.partitions.read(population);
  }
}
