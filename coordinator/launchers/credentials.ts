// The keys that a cluster runs with, and the refusal to run on a network without them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Cluster } from '../../src/model/cluster.js';
import { InputError } from '../../src/model/errors.js';
import { shellWord } from '../../src/report/format.js';
import { isLoopback } from '../../src/wire/address.js';
import {
  KEY_FILES,
  readAgentKey,
  readCoordinatorKey,
  type AgentKey,
  type CoordinatorKey,
} from '../../src/wire/keys.js';

export interface Credentials {
  readonly coordinator?: CoordinatorKey;
  /** For the nodes that the coordinator starts. */
  readonly agent?: AgentKey;
}

export function credentialsOf({ path, address, keys, groups }: Cluster, isInsecure: boolean): Credentials {
  if (isInsecure) return {};
  const init = `vesicle cluster init ${shellWord(path)}`;
  if (!keys) {
    if (isLoopback(address.host)) return {};
    const fix = `Add "keys: cluster-keys" to the file, and run: ${init}. On a network that you trust, --insecure does without.`;
    throw new InputError(
      `${address.host} is not a loopback address, and the cluster has no keys`,
      address.place,
      fix,
    );
  }
  const { folder, place } = keys;
  if (!existsSync(folder))
    throw new InputError(`there is no folder ${folder}`, place, `To make the keys, run: ${init}`);
  const coordinator = readCoordinatorKey(join(folder, KEY_FILES.coordinator), place);
  if (groups.every(({ launch }) => launch === 'manual')) return { coordinator };
  const agentPath = join(folder, KEY_FILES.agent);
  const agent = readAgentKey(agentPath, place);
  if (agent.coordinatorKey === coordinator.publicKey && coordinator.allowed.includes(agent.publicKey))
    return { coordinator, agent };
  throw new InputError(`${agentPath} is not a key that ${KEY_FILES.coordinator} allows`, place);
}
