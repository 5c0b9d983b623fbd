// The keys of one entry under `nodes`.
import { InputError } from '../../base/errors.js';
import { MAX_LOCAL_AGENTS, MAX_NODES, MAX_THREADS } from '../../base/limits.js';
import { quote, type Text } from '../../base/text.js';
import { BACKEND_NAMES } from '../../devices/backends.js';
import { GPU_APIS } from '../../devices/device-info.js';
import { isHost, isLoopback } from '../../wire/address.js';
import type { YamlValue } from '../yaml.js';
import { LAUNCH_NAMES, type NodeGroup } from './cluster.js';

export const NODE_KEYS = [
  'host',
  'launch',
  'count',
  'agents',
  'backend',
  'gpuApi',
  'adapter',
  'threads',
  'weight',
  'command',
  'options',
] as const;

type Fields = Partial<Record<(typeof NODE_KEYS)[number], YamlValue>>;

type Launch = NodeGroup['launch'];

/** The keys that only some launchers can use. */
const USED_BY: Partial<Record<keyof Fields, readonly Launch[]>> = {
  count: ['slurm', 'manual'],
  command: ['ssh', 'slurm', 'mpirun'],
  options: ['ssh', 'slurm', 'mpirun'],
};

const LEAST_WEIGHT = 1e-6;
const MOST_WEIGHT = 1e6;

export function hostOf({ text, at }: Text, launch: Launch): string {
  const host = launch === 'ssh' ? text.replace(/^\w[\w.@-]*@/, '') : text;
  // mpirun and srun give a colon or a comma in a host a meaning of their own.
  const isPlain = isHost(host) && (launch === 'ssh' || launch === 'manual' || !host.includes(':'));
  if (isPlain) return text;
  const fix = /[,\s[]/.test(text)
    ? 'Write several as a list: [a, b].'
    : /:\d+$/.test(text) && launch === 'ssh'
      ? "Give ssh's port as options: [-p, 2222]."
      : undefined;
  throw new InputError(`${quote(text)} is not the name or the address of a host`, at(), fix);
}

function readLaunch({ launch, host }: Fields, entry: YamlValue): Launch {
  if (launch) return launch.choice(LAUNCH_NAMES);
  if (!host) throw new InputError('a node needs "host" or "launch"', entry.place);
  return host.texts().every(({ text }) => isLoopback(text)) ? 'local' : 'ssh';
}

function readHosts(
  { host, count }: Fields,
  launch: Launch,
  entry: YamlValue,
): Pick<NodeGroup, 'hosts' | 'count'> {
  const hosts =
    host?.texts().map((text) => hostOf(text, launch)) ?? (launch === 'local' ? ['localhost'] : []);
  if (hosts.length === 0 && (host || launch === 'ssh' || launch === 'mpirun'))
    throw new InputError(`a node that ${launch} starts needs a "host"`, (host ?? entry).place);
  if (host && count) throw new InputError('"count" is for nodes without a "host"', count.place);
  return { hosts, count: host ? hosts.length : count?.whole(1, MAX_NODES) };
}

function readAdapters(
  { agents, adapter, gpuApi }: Fields,
  backend: NodeGroup['backend'],
): NodeGroup['adapters'] {
  const isOnCpu = backend === 'cpu' || backend === 'reference';
  if (adapter && isOnCpu) throw new InputError(`the ${backend} backend uses no "adapter"`, adapter.place);
  if (gpuApi && isOnCpu) throw new InputError(`the ${backend} backend uses no "gpuApi"`, gpuApi.place);
  const named = adapter?.texts().map(({ text }) => text) ?? [];
  const count = agents?.whole(1, MAX_LOCAL_AGENTS) ?? (named.length || (isOnCpu ? 1 : undefined));
  if (adapter && named.length !== 1 && (named.length !== count || count > MAX_LOCAL_AGENTS))
    throw new InputError('"adapter" must name one adapter, or one for each agent', adapter.place);
  return count === undefined
    ? undefined
    : Array.from({ length: count }, (_, rank) => named.at(rank % named.length));
}

function wordsOf(texts: readonly Text[]): string[] {
  const odd = texts.find(({ text }) => /\p{Cc}/u.test(text));
  if (odd) throw new InputError('a word of a command cannot hold a control character', odd.at());
  return texts.map(({ text }) => text);
}

function readCommand(value?: YamlValue): string[] {
  const words = value ? wordsOf(value.texts()) : ['vesicle'];
  if (/^[^-]/.test(words.at(0) ?? '')) return words;
  throw new InputError('"command" must begin with a program', value?.place);
}

export function readNodeGroup(entry: YamlValue): NodeGroup {
  const fields = entry.fields(NODE_KEYS);
  const launch = readLaunch(fields, entry);
  for (const key of NODE_KEYS) {
    if (fields[key] && USED_BY[key]?.includes(launch) === false)
      throw new InputError(`"${key}" has no use with "launch: ${launch}"`, fields[key].place);
  }
  const asked = fields.backend?.choice(['auto', ...BACKEND_NAMES]);
  const backend = asked === 'auto' ? undefined : asked;
  return {
    place: (fields.backend ?? entry).place,
    launch,
    ...readHosts(fields, launch, entry),
    adapters: readAdapters(fields, backend),
    backend,
    gpuApi: fields.gpuApi?.choice(GPU_APIS),
    threads: fields.threads?.whole(1, MAX_THREADS),
    weight: fields.weight?.real(LEAST_WEIGHT, MOST_WEIGHT),
    command: readCommand(fields.command),
    options: wordsOf(fields.options?.items().map((item) => item.text()) ?? []),
  };
}
