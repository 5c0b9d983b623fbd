// One run of a swarm on agents that are already started: load, step, sum up.
import type { BackendName } from '../src/backends/partition.js';
import { compile } from '../src/compiler/compile.js';
import type { Plan } from '../src/compiler/plan.js';
import { RunError } from '../src/model/errors.js';
import type { RunResult, StatePiece } from '../src/model/result.js';
import type { Precision, Swarm } from '../src/model/swarm.js';
import { RELEASE } from '../src/package.js';
import type { Communicator } from '../src/wire/communicator.js';
import { finalState } from './final-state.js';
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

/** Resolved once for all agents, and never at the cost of precision. */
async function chooseBackend(communicator: Communicator, precision: Precision): Promise<BackendName> {
  if (precision === 'f64') return 'reference';
  const probes = await communicator.broadcast({ kind: 'probe' });
  return probes.every(({ hasHardwareGpu }) => hasHardwareGpu) ? 'gpu' : 'reference';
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
  static async load(
    communicator: Communicator,
    swarm: Swarm,
    precision: Precision,
    wanted: BackendName | 'auto',
    threads?: number,
  ): Promise<Coordinator> {
    const plan = compile(swarm, precision);
    await greet(communicator);
    const backend = wanted === 'auto' ? await chooseBackend(communicator, precision) : wanted;
    const partitions = new Partitions(communicator, plan);
    const devices = await partitions.load(backend, threads);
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
      programCount: swarm.populations.reduce(
        (sum, { count, programs }) => sum + count * programs.length,
        swarm.skin.programs.length,
      ),
      time,
    };
  }

  /** Of one of the reported populations, once the run has given its result. */
  async *readState(population: number, { values }: RunResult): AsyncGenerator<StatePiece> {
    if (this.swarm.plain) yield { firstId: 0, count: 1, values: Float64Array.from(values.values()) };
    else yield* this.partitions.read(population);
  }
}
