// The memory limit that Linux's control groups put on this process.
// Node.js reads only the process's own group, and Slurm sets its limit on an ancestor of that.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';

export interface MemoryLimit {
  readonly limitBytes: number;
  /** What the processes under the limit have left of it. */
  readonly freeBytes: number;
}

const VERSIONS = [
  {
    /** In /proc/self/cgroup. */
    group: /^\d+:(?:[^:\n]*,)?memory(?:,[^:\n]*)?:(.*)$/m,
    /** In /proc/self/mountinfo. */
    mount: / - cgroup \S+ (?:\S*,)?memory(?:,|$)/,
    limits: ['memory.limit_in_bytes'],
    usage: 'memory.usage_in_bytes',
    caches: ['total_active_file', 'total_inactive_file'],
  },
  {
    group: /^0::(.*)$/m,
    mount: / - cgroup2 /,
    // Past memory.high a process is not killed, but it all but stops.
    limits: ['memory.max', 'memory.high'],
    usage: 'memory.current',
    caches: ['active_file', 'inactive_file'],
  },
];

type Version = (typeof VERSIONS)[number];

/** Version 1 writes "no limit" as a number near 2^63. */
const isLimit = (bytes: number): boolean => bytes > 0 && bytes <= Number.MAX_SAFE_INTEGER;

/** Other systems have none of these files, and a group has only those of its controllers. */
function textOf(...parts: string[]): string {
  try {
    return readFileSync(posix.join(...parts), 'utf8');
  } catch {
    return '';
  }
}

/** Those of this process's group and of its ancestors, as far up as they are mounted. */
function foldersOf(version: Version, groups: string, mounts: readonly string[]): string[] {
  const group = version.group.exec(groups)?.[1];
  if (group === undefined) return [];
  return mounts
    .filter((line) => version.mount.test(line))
    .flatMap((line) => {
      // In a container, the top of a mount may be a group far down the tree.
      const [top, mountPoint] = line.split(' ').slice(3);
      const names = posix.relative(top, group).split('/').filter(Boolean);
      if (names.includes('..')) return [];
      return [mountPoint, ...names.map((_, depth) => posix.join(mountPoint, ...names.slice(0, depth + 1)))];
    });
}

function limitIn(folder: string, { limits, usage, caches }: Version): MemoryLimit[] {
  const limitBytes = Math.min(...limits.map((name) => Number(textOf(folder, name))).filter(isLimit));
  if (limitBytes === Infinity) return [];
  // The kernel drops cached files before it kills a process.
  const cachedBytes = textOf(folder, 'memory.stat')
    .split('\n')
    .map((line) => line.split(' '))
    .reduce((sum, [name, bytes]) => sum + (caches.includes(name) ? Number(bytes) : 0), 0);
  const usedBytes = Math.max(0, Number(textOf(folder, usage)) - cachedBytes);
  return [{ limitBytes, freeBytes: Math.max(0, limitBytes - usedBytes) }];
}

/** Both figures are infinite where there is no limit. `root` is that of the file system. */
export function cgroupMemory(root = '/'): MemoryLimit {
  const groups = textOf(root, 'proc/self/cgroup');
  const mounts = textOf(root, 'proc/self/mountinfo').split('\n');
  const found = VERSIONS.flatMap((version) =>
    foldersOf(version, groups, mounts).flatMap((folder) => limitIn(posix.join(root, folder), version)),
  );
  return {
    limitBytes: Math.min(...found.map(({ limitBytes }) => limitBytes)),
    freeBytes: Math.min(...found.map(({ freeBytes }) => freeBytes)),
  };
}
