// Writes a cluster file and its keys, and replaces nothing.
import { existsSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { InputError } from '../base/errors.js';
import { prepareToWrite, writing } from '../base/files/write.js';
import { flagText } from '../base/text.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import { addressOf, loadCluster, OWN_NAME, readCluster } from '../formats/cluster/read-cluster.js';
import { hostOf } from '../formats/cluster/read-nodes.js';
import { clusterTemplate } from '../formats/cluster/template.js';
import { isLoopback } from '../wire/address.js';
import { KEY_FILES, writeKeys } from '../wire/keys.js';

const hasKeys = (folder: string): boolean =>
  Object.values(KEY_FILES).some((name) => existsSync(join(folder, name)));

/** Gives what it wrote. */
function addKeys({ keys }: Cluster): string[] {
  if (!keys || hasKeys(keys.folder)) return [];
  writing(keys.folder, () => writeKeys(keys.folder));
  return [`the keys in ${keys.folder}`];
}

/** Gives what it wrote. */
export function initCluster(path: string, hosts: readonly string[], address?: string): string[] {
  if (existsSync(path)) {
    const written = hosts.length > 0 || address !== undefined ? [] : addKeys(loadCluster(path));
    if (written.length > 0) return written;
    throw new InputError(`${path} exists already`, undefined, 'Name another file, or edit that one.');
  }
  for (const host of hosts) hostOf(flagText('--host', host), 'ssh');
  if (address !== undefined) addressOf(flagText('--address', address));
  const text = clusterTemplate(
    address ?? (hosts.every(isLoopback) ? '127.0.0.1' : OWN_NAME),
    `${parse(path).name}-keys`,
    hosts.length > 0 ? hosts : ['localhost'],
  );
  const cluster = readCluster({ name: path, text });
  prepareToWrite(path);
  writing(path, () => writeFileSync(path, text, { flag: 'wx' }));
  return [path, ...addKeys(cluster)];
}
