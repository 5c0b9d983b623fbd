// Which backend each agent runs, and whether they all round alike.
import { InputError, RunError } from '../src/base/errors.js';
import { buildName } from '../src/base/package.js';
import type { BackendName } from '../src/devices/backends.js';
import { EXACT_ROUNDING, NO_ADAPTER, type DeviceInfo } from '../src/devices/device-info.js';
import type { AgentLink } from '../src/wire/channel.js';
import { allDone, type Communicator } from '../src/wire/communicator.js';
import { PROBE } from '../src/wire/messages.js';
import type { Settings } from './settings.js';

/** Of all devices, where nothing is rounded. Checkpoints hold this word. */
const NO_ROUNDING = 'exact';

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
  resumeOn(earlier: BackendName): { readonly backend: BackendName; readonly notice?: string } | undefined;
  /** What the user should know of a run on it. Refuses one that cannot run the system. */
  review(backend: BackendName): string[];
}

export interface PlacedAgent {
  readonly host: string;
  /** Of its host. */
  readonly cores: number;
  readonly hasTimestamps: boolean;
  readonly backend: BackendName;
  readonly threads?: number;
}

export interface Placement {
  readonly agents: ReadonlyMap<AgentLink, PlacedAgent>;
  /** Nothing, where the agents differ. */
  readonly backend?: BackendName;
  /** The ways of rounding among the agents. */
  readonly roundings: readonly string[];
  /** Their devices time the kernels themselves, which costs some microseconds a round. */
  readonly timesKernels?: boolean;
}

const theOnly = <T>(items: readonly T[]): T | undefined => (new Set(items).size === 1 ? items[0] : undefined);

async function hostOf(
  communicator: Communicator,
  agent: number,
): Promise<Pick<PlacedAgent, 'host' | 'cores'>> {
  const { release, host, cores } = await communicator.greet(agent);
  if (release === buildName()) return { host, cores };
  const { name } = communicator.agents[agent];
  throw new RunError(`${name} runs release ${release}, and the coordinator ${buildName()}`);
}

async function resolveAuto(
  communicator: Communicator,
  demands: Demands,
  { notify }: Settings,
): Promise<BackendName> {
  const hasGpus = async (): Promise<boolean> => {
    const probes = await communicator.broadcast(PROBE, { backend: 'gpu' });
    const hasOwn = probes.map(({ device }) => device?.isSoftware === false);
    const lacking = hasOwn.indexOf(false);
    if (lacking < 0) return true;
    // Where there plainly are none, that needs no remark.
    const why = probes[lacking].whyNone ?? NO_ADAPTER;
    if (hasOwn.includes(true) || why !== NO_ADAPTER) notify(`${communicator.agents[lacking].name}: ${why}`);
    return false;
  };
  const { backend, why, hint } = await demands.choose(hasGpus);
  notify(`auto picked the ${backend} backend, since ${why}`);
  if (hint) notify(`hint: ${hint}`);
  return backend;
}

/** As the flag, where that asked for it. */
export const describeBackend = (backend: BackendName | undefined, flag: Settings['backend']): string =>
  flag === backend ? `--backend ${backend}` : `the ${backend} backend`;

async function deviceOf(
  communicator: Communicator,
  agent: number,
  backend: BackendName,
  settings: Settings,
): Promise<DeviceInfo> {
  const { device, whyNone } = await communicator.ask(agent, PROBE, { backend });
  if (device) return device;
  const { agents } = communicator;
  throw new InputError(
    `${describeBackend(backend, settings.backend)}: ${whyNone}${agents.length > 1 ? ` (${agents[agent].name})` : ''}`,
    undefined,
    '"vesicle doctor" says why, and what to install. With --backend cpu, the run needs no GPU.',
  );
}

function refuseMixed(agents: readonly AgentLink[], roundings: readonly string[]): void {
  const other = roundings.findIndex((each) => each !== roundings[0]);
  if (other < 0) return;
  throw new InputError(
    `${agents[0].name} (${roundings[0]}) and ${agents[other].name} (${roundings[other]}) round differently`,
    undefined,
    'With --allow-mixed they run together, and the result cannot be repeated to the bit.',
  );
}

/** `earlier` is the backend of a run that is resumed. It stands in for `auto`, which is resolved once for a whole run. */
export async function place(
  communicator: Communicator,
  demands: Demands,
  settings: Settings,
  earlier?: BackendName,
): Promise<Placement> {
  const { agents } = communicator;
  const hosts = await allDone(agents.map((_, agent) => hostOf(communicator, agent)));

  const asked = agents.map(({ backend }) => (settings.backend === 'auto' ? backend : settings.backend));
  // Agents that ask for nothing do as the others do.
  let usual = theOnly(asked.flatMap((backend) => backend ?? []));
  const resumed = usual || !earlier ? undefined : demands.resumeOn(earlier);
  if (resumed?.notice) settings.notify(resumed.notice);
  const backends: BackendName[] = [];
  for (const backend of asked)
    backends.push(
      backend ?? (usual ??= resumed?.backend ?? (await resolveAuto(communicator, demands, settings))),
    );

  const notices = [...new Set(backends)].flatMap((backend) => demands.review(backend));
  const devices = await allDone(
    backends.map((backend, agent) => deviceOf(communicator, agent, backend, settings)),
  );
  const roundings = devices.map(({ rounding }) => (demands.isExact ? NO_ROUNDING : rounding));
  if (!settings.allowMixed) refuseMixed(agents, roundings);
  for (const notice of new Set(notices)) settings.notify(notice);

  const placed = agents.map((agent, rank): [AgentLink, PlacedAgent] => {
    const threads = settings.threads ?? agent.threads ?? (demands.isForOneThread ? 1 : undefined);
    return [
      agent,
      { ...hosts[rank], hasTimestamps: devices[rank].hasTimestamps, backend: backends[rank], threads },
    ];
  });
  return {
    agents: new Map(placed),
    backend:
      theOnly(backends) ?? (devices.every(({ rounding }) => rounding === EXACT_ROUNDING) ? 'cpu' : undefined),
    roundings: [...new Set(roundings)],
  };
}

/** What an agent is told of its place when it opens a partition. */
export function placeOfAgent(
  { agents, hangMs }: Communicator,
  placement: Placement,
  rank: number,
): Pick<PlacedAgent, 'backend' | 'threads'> & {
  agentsOnHost: number;
  hangMs: number;
  timesKernels: boolean;
} {
  const [all, { timesKernels = false }] = [
    agents.flatMap((agent) => placement.agents.get(agent) ?? []),
    placement,
  ];
  const { backend, threads, host } = all[rank];
  return {
    backend,
    threads,
    agentsOnHost: all.filter((each) => each.host === host).length,
    hangMs,
    timesKernels,
  };
}

/** For `explain`, which does not look for a GPU. */
export async function describeAuto(demands: Demands): Promise<string> {
  const [without, withGpu] = await Promise.all(
    [false, true].map((hasGpus) => demands.choose(() => Promise.resolve(hasGpus))),
  );
  const otherwise =
    withGpu.backend === without.backend ? '' : `, or ${without.backend} where there is no hardware GPU`;
  return `auto picks ${withGpu.backend}, since ${withGpu.why}${otherwise}.`;
}
