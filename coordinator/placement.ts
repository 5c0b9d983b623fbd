// Which backend each agent runs, and whether they all round alike.
import { NO_ADAPTER, type BackendName } from '../src/backends/partition.js';
import type { Plan } from '../src/compiler/plan.js';
import { InputError, NoDeviceError, RunError } from '../src/model/errors.js';
import type { Swarm } from '../src/model/swarm.js';
import { buildName } from '../src/package.js';
import type { AgentLink } from '../src/wire/channel.js';
import { allDone, type Communicator } from '../src/wire/communicator.js';
import { chooseBackend, HINT_SECONDS } from './choose-backend.js';
import { estimateSeconds, type Estimates } from './estimates.js';
import { noticesOf } from './notices.js';

/** Of `cpu` and `reference`, which agree to the bit on any host. */
const CPU_KIND = 'cpu';

export interface PlacementOptions {
  /** Any but `auto` overrides what the agents ask for. So does `threads`. */
  readonly backend: BackendName | 'auto';
  /** Stands in for `auto`, which is resolved once for a whole run, resumed or not. */
  readonly earlierBackend?: BackendName;
  readonly threads?: number;
  readonly allowMixed?: boolean;
  /** The most that will be run. */
  readonly steps: number;
  /** Hears what was decided for the user. */
  readonly onNotice?: (message: string) => void;
}

export interface Seat {
  readonly host: string;
  /** Of its host. */
  readonly cores: number;
  readonly hasTimestamps: boolean;
  readonly backend: BackendName;
  readonly threads?: number;
}

export interface Placement {
  readonly seats: ReadonlyMap<AgentLink, Seat>;
  /** Nothing, where the agents differ. */
  readonly backend?: BackendName;
  /** The ways of rounding among the agents. */
  readonly kinds: readonly string[];
}

const theOnly = <T>(items: readonly T[]): T | undefined => (new Set(items).size === 1 ? items[0] : undefined);

async function hostOf(communicator: Communicator, agent: number): Promise<Pick<Seat, 'host' | 'cores'>> {
  const { release, host, cores } = await communicator.greet(agent);
  if (release === buildName()) return { host, cores };
  const { name } = communicator.agents[agent];
  throw new RunError(`${name} runs release ${release}, and the coordinator ${buildName()}`);
}

async function resolveAuto(
  communicator: Communicator,
  { agents: { precision } }: Plan,
  seconds: Estimates,
  { onNotice }: PlacementOptions,
): Promise<BackendName> {
  const hasGpus = async (): Promise<boolean> => {
    const probes = await communicator.broadcast({ kind: 'probe' });
    const hasOwn = probes.map(({ gpu }) => gpu?.isSoftware === false);
    const lacking = hasOwn.indexOf(false);
    if (lacking < 0) return true;
    // Where there plainly are none, that needs no remark.
    const why = probes[lacking].whyNoGpu ?? NO_ADAPTER;
    if (hasOwn.includes(true) || why !== NO_ADAPTER)
      onNotice?.(`${communicator.agents[lacking].name}: ${why}`);
    return false;
  };
  const { backend, why, hint } = await chooseBackend(seconds, precision, hasGpus);
  onNotice?.(`auto picked the ${backend} backend, since ${why}`);
  if (hint) onNotice?.(`hint: ${hint}`);
  return backend;
}

/** A short run may be resumed as a long one. */
function resumedBackend(
  seconds: Estimates,
  { earlierBackend, onNotice }: PlacementOptions,
): BackendName | undefined {
  if (earlierBackend !== 'reference' || seconds.reference - seconds.cpu < HINT_SECONDS) return earlierBackend;
  onNotice?.('the run began on reference, and continues on cpu, which is faster and has the same bits');
  return 'cpu';
}

async function deviceOf(
  communicator: Communicator,
  agent: number,
  backend: BackendName,
): Promise<{ kind: string; hasTimestamps: boolean }> {
  if (backend !== 'gpu') return { kind: CPU_KIND, hasTimestamps: false };
  const { gpu, whyNoGpu } = await communicator.ask(agent, { kind: 'probe' });
  if (gpu) return gpu;
  const { agents } = communicator;
  throw new NoDeviceError(`${whyNoGpu}${agents.length > 1 ? ` (${agents[agent].name})` : ''}`);
}

function refuseMixed(agents: readonly AgentLink[], kinds: readonly string[]): void {
  const other = kinds.findIndex((kind) => kind !== kinds[0]);
  if (other < 0) return;
  throw new InputError(
    `${agents[0].name} (${kinds[0]}) and ${agents[other].name} (${kinds[other]}) round differently`,
    undefined,
    'With --allow-mixed they run together, and the result cannot be repeated to the bit.',
  );
}

export async function place(
  communicator: Communicator,
  swarm: Swarm,
  plan: Plan,
  options: PlacementOptions,
): Promise<Placement> {
  const { agents } = communicator;
  const hosts = await allDone(agents.map((_, agent) => hostOf(communicator, agent)));
  const seconds = estimateSeconds(plan, options.steps, swarm.record?.every);

  const asked = agents.map(({ backend }) => (options.backend === 'auto' ? backend : options.backend));
  // Agents that ask for nothing do as the others do.
  let usual = theOnly(asked.flatMap((backend) => backend ?? [])) ?? resumedBackend(seconds, options);
  const backends: BackendName[] = [];
  for (const backend of asked)
    backends.push(backend ?? (usual ??= await resolveAuto(communicator, plan, seconds, options)));

  const devices = await allDone(backends.map((backend, agent) => deviceOf(communicator, agent, backend)));
  const kinds = devices.map(({ kind }) => kind);
  if (!options.allowMixed) refuseMixed(agents, kinds);
  const notices = [...new Set(backends)].flatMap((backend) => noticesOf(swarm, plan, backend, options.steps));
  for (const notice of new Set(notices)) options.onNotice?.(notice);

  const seats = agents.map((agent, rank): [AgentLink, Seat] => {
    const threads = options.threads ?? agent.threads ?? (seconds.isForOneThread ? 1 : undefined);
    return [
      agent,
      { ...hosts[rank], hasTimestamps: devices[rank].hasTimestamps, backend: backends[rank], threads },
    ];
  });
  const isCpu = kinds.every((kind) => kind === CPU_KIND);
  return {
    seats: new Map(seats),
    backend: theOnly(backends) ?? (isCpu ? 'cpu' : undefined),
    kinds: [...new Set(kinds)],
  };
}
