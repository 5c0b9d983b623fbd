// Which backend each agent runs, and whether they all round alike.
import { InputError, NoDeviceError, RunError } from '../src/base/errors.js';
import { buildName } from '../src/base/package.js';
import { NO_ADAPTER, type BackendName } from '../src/devices/backends.js';
import type { AgentLink } from '../src/wire/channel.js';
import { allDone, type Communicator } from '../src/wire/communicator.js';

/** Of `cpu` and `reference`, which agree to the bit on any host. */
const CPU_KIND = 'cpu';
/** Of all devices, where nothing is rounded. */
const EXACT_KIND = 'exact';

export interface BackendChoice {
  readonly backend: BackendName;
  readonly why: string;
  readonly hint?: string;
}

/** What a system asks of the agents that run it. */
export interface Demands {
  /** Every device gives the same bits. */
  readonly isExact: boolean;
  readonly isForOneThread: boolean;
  /** `hasGpus` is asked only if the answer matters, since looking for a GPU takes longer than a small run. */
  choose(hasGpus: () => Promise<boolean>): Promise<BackendChoice>;
  /** The backend that goes on with a run which began on this one. Nothing leaves it to `choose`. */
  resumeOn(earlier: BackendName, onNotice?: (message: string) => void): BackendName | undefined;
  /** What the user should know of a run on it. Refuses one that cannot run the system. */
  review(backend: BackendName): string[];
}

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
  demands: Demands,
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
  const { backend, why, hint } = await demands.choose(hasGpus);
  onNotice?.(`auto picked the ${backend} backend, since ${why}`);
  if (hint) onNotice?.(`hint: ${hint}`);
  return backend;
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
  demands: Demands,
  options: PlacementOptions,
): Promise<Placement> {
  const { agents } = communicator;
  const hosts = await allDone(agents.map((_, agent) => hostOf(communicator, agent)));
  const { earlierBackend, onNotice } = options;

  const asked = agents.map(({ backend }) => (options.backend === 'auto' ? backend : options.backend));
  // Agents that ask for nothing do as the others do.
  let usual =
    theOnly(asked.flatMap((backend) => backend ?? [])) ??
    (earlierBackend && demands.resumeOn(earlierBackend, onNotice));
  const backends: BackendName[] = [];
  for (const backend of asked)
    backends.push(backend ?? (usual ??= await resolveAuto(communicator, demands, options)));

  const notices = [...new Set(backends)].flatMap((backend) => demands.review(backend));
  const devices = await allDone(backends.map((backend, agent) => deviceOf(communicator, agent, backend)));
  const kinds = devices.map(({ kind }) => (demands.isExact ? EXACT_KIND : kind));
  if (!options.allowMixed) refuseMixed(agents, kinds);
  for (const notice of new Set(notices)) onNotice?.(notice);

  const seats = agents.map((agent, rank): [AgentLink, Seat] => {
    const threads = options.threads ?? agent.threads ?? (demands.isForOneThread ? 1 : undefined);
    return [
      agent,
      { ...hosts[rank], hasTimestamps: devices[rank].hasTimestamps, backend: backends[rank], threads },
    ];
  });
  const isCpu = !backends.includes('gpu');
  return {
    seats: new Map(seats),
    backend: theOnly(backends) ?? (isCpu ? 'cpu' : undefined),
    kinds: [...new Set(kinds)],
  };
}

/** What an agent is told of its place when it opens a partition. */
export function seatingOf(
  { agents, hangMs }: Communicator,
  placement: Pick<Placement, 'seats'>,
  rank: number,
): Pick<Seat, 'backend' | 'threads'> & { agentsOnHost: number; hangMs: number } {
  const seats = agents.flatMap((agent) => placement.seats.get(agent) ?? []);
  const { backend, threads, host } = seats[rank];
  return { backend, threads, agentsOnHost: seats.filter((seat) => seat.host === host).length, hangMs };
}
