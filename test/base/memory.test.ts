// Memory limits, on folders that stand in for Linux's control groups.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadJob, runActive } from '../../bench/runs.js';
import * as cgroups from '../../src/base/host/cgroups.js';
import { heapShortage } from '../../src/base/host/heap.js';
import { checkHostMemory, usableBytes } from '../../src/base/host/host.js';
import { folderOf } from '../support/folders.js';
import { run, yaml } from '../support/run.js';

const { cgroupMemory } = cgroups;
const MB = 1e6;
const NO_LIMIT_1 = '9223372036854771712\n';

const MOUNT_2 = '35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n';
const mounts1 = (top) => `37 36 0:33 ${top} /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct
40 36 0:36 ${top} /sys/fs/cgroup/memory rw shared:15 - cgroup cgroup rw,memory
46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
`;

const hostOf = (groups, mounts, files) =>
  folderOf({
    'proc/self/cgroup': groups,
    'proc/self/mountinfo': mounts,
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`sys/fs/cgroup/${name}`, text])),
  });

const slurmJob = (limitBytes, usedBytes, more = {}) =>
  hostOf('0::/slurmstepd.scope/job_7/step_0/user/task_0\n', MOUNT_2, {
    'slurmstepd.scope/job_7/memory.max': `${limitBytes}\n`,
    'slurmstepd.scope/job_7/memory.high': 'max\n',
    'slurmstepd.scope/job_7/memory.current': `${usedBytes}\n`,
    'slurmstepd.scope/job_7/step_0/user/task_0/memory.max': 'max\n',
    'slurmstepd.scope/job_8/memory.max': '1\n',
    ...more,
  });

test.each([
  [
    "on a job in version 2, where cached files are free and shared memory isn't",
    slurmJob(1000, 700, {
      'slurmstepd.scope/job_7/memory.stat':
        'anon 200\nfile 500\nshmem 100\ninactive_file 250\nactive_file 150\n',
    }),
    [1000, 700],
  ],
  [
    'on a job and on its step, each of which is the tighter in one way',
    slurmJob(1000, 900, {
      'slurmstepd.scope/job_7/step_0/memory.high': '600\n',
      'slurmstepd.scope/job_7/step_0/memory.current': '50\n',
    }),
    [600, 100],
  ],
  [
    'on a job in version 1',
    hostOf('5:cpu,cpuacct:/\n4:memory:/slurm/uid_9/job_7/step_0/task_0\n0::/\n', mounts1('/'), {
      'memory/memory.limit_in_bytes': NO_LIMIT_1,
      'memory/slurm/uid_9/job_7/memory.limit_in_bytes': '1000\n',
      'memory/slurm/uid_9/job_7/memory.usage_in_bytes': '500\n',
      'memory/slurm/uid_9/job_7/memory.stat':
        'inactive_file 1\ntotal_inactive_file 120\ntotal_active_file 80\n',
      'memory/slurm/uid_9/job_7/step_0/task_0/memory.limit_in_bytes': NO_LIMIT_1,
    }),
    [1000, 700],
  ],
  [
    'on a container that mounts only its own group',
    hostOf('4:memory:/docker/abc\n', mounts1('/docker/abc'), { 'memory/memory.limit_in_bytes': '1000\n' }),
    [1000, 1000],
  ],
  [
    'on a container with a namespace',
    hostOf('0::/\n', MOUNT_2, { 'memory.max': '1000\n', 'memory.current': '1200\n' }),
    [1000, 0],
  ],
  [
    'as none where it is unset',
    hostOf('4:memory:/\n', mounts1('/'), { 'memory/memory.limit_in_bytes': NO_LIMIT_1 }),
    [Infinity, Infinity],
  ],
  ['as none on another system', folderOf({}), [Infinity, Infinity]],
])('the limit is found %s', (_, root, [limitBytes, freeBytes]) => {
  expect(cgroupMemory(root)).toEqual({ limitBytes, freeBytes });
});

describe('in a Slurm job', () => {
  /** This process has 10 MB of what is used. */
  function enterJob(limitBytes, usedBytes) {
    const root = slurmJob(limitBytes, usedBytes);
    vi.spyOn(cgroups, 'cgroupMemory').mockImplementation(() => cgroupMemory(root));
    vi.spyOn(process.memoryUsage, 'rss').mockReturnValue(10 * MB);
    onTestFinished(() => vi.restoreAllMocks());
  }

  test.each([
    ['the limit', 10 * MB, '85 MB'],
    ['what others have left', 70 * MB, '34 MB'],
  ])('a swarm is refused that passes %s', async (_, usedBytes, most) => {
    enterJob(100 * MB, usedBytes);
    const path = yaml('steps: 1\npopulations: { p: { count: 2e7, variables: { x: 0 } } }');
    await expect(run(path, { backend: 'cpu' })).rejects.toThrow(`need 160 MB, and it may use ${most}`);
  });

  test('an agent gets its share, also when the other has loaded first', () => {
    enterJob(200 * MB, (10 + 85) * MB);
    expect(() => checkHostMemory({ agentsOnHost: 2 }, 85 * MB)).not.toThrow();
    expect(() => checkHostMemory({ agentsOnHost: 2 }, 86 * MB)).toThrow('it may use 85 MB');
  });

  test('active membranes grow only into what is free', async () => {
    const job = await loadJob('examples/queens.pli', {}, () => undefined);
    enterJob(100 * MB, 99.8 * MB);
    expect(usableBytes({ agentsOnHost: 2 })).toBe(0.085 * MB);
    await expect(runActive(job, { backend: 'reference' })).rejects.toThrow("of the host's memory");
  });

  test('a file that would pass the limit is not read, though the heap would hold it', () => {
    enterJob(2 ** 26, 10 * MB);
    expect(heapShortage('read m.xml', 2 ** 26)).toBeUndefined();
    expect(heapShortage('read m.xml', 2 ** 27).message).toBe(
      'cannot read m.xml: it takes some 128 MiB of memory, and the host allows this process 64',
    );
  });
});
