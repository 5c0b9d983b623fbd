// The commands that start nodes. Each is a list of words, which no shell on this side reads.
import { programPath } from '../../src/base/package.js';
import { shellWord } from '../../src/base/words.js';
import type { NodeGroup } from '../../src/formats/cluster/cluster.js';

export interface Launch {
  /** None, for nodes that are started by hand. */
  readonly command?: readonly string[];
  /** One for each node that it starts, where the host is known. */
  readonly hosts: readonly (string | undefined)[];
}

const NODE_ARGUMENTS = ['agent', '--launched'];

const unnamed = (count: number): undefined[] => Array.from({ length: count }, () => undefined);

/** The other side does run a shell. It starts in the home folder, and quotes would keep it from expanding "~". */
const remoteLine = (words: readonly string[]): string =>
  words.map((word) => shellWord(word.replace(/^~\//, './'))).join(' ');

export function launchesOf(group: NodeGroup, environment = process.env): Launch[] {
  const { hosts, options } = group;
  const node = [...group.command, ...NODE_ARGUMENTS];
  const oneEach = (command: (host: string) => string[]): Launch[] =>
    hosts.map((host) => ({ command: command(host), hosts: [host] }));

  switch (group.launch) {
    case 'local':
      return oneEach(() => [process.execPath, programPath('vesicle'), ...NODE_ARGUMENTS]);
    case 'ssh':
      // Of two settings ssh takes the first, so the user's come before ours.
      return oneEach((host) => [
        'ssh',
        ...options,
        '-T',
        '-o',
        'BatchMode=yes',
        '-o',
        'ConnectTimeout=30',
        '--',
        host,
        remoteLine(node),
      ]);
    case 'mpirun':
      // A job for each host, since MPI ends all ranks of a job when it loses one.
      return oneEach((host) => [
        'mpirun',
        '-np',
        '1',
        '--host',
        host,
        '--bind-to',
        'none',
        ...options,
        ...node,
      ]);
    case 'slurm': {
      const count = group.count ?? (Number(environment.SLURM_JOB_NUM_NODES) || 1);
      const command = [
        'srun',
        ...[`--nodes=${count}`, `--ntasks=${count}`, '--ntasks-per-node=1', '--cpu-bind=none', '--input=all'],
        // The other nodes go on when one is lost.
        ...['--no-kill', '--kill-on-bad-exit=0', '--wait=0'],
        ...(hosts.length > 0 ? [`--nodelist=${hosts.join()}`] : []),
        ...options,
        '--',
        ...node,
      ];
      return [{ command, hosts: unnamed(count) }];
    }
    case 'manual':
      return [{ hosts: hosts.length > 0 ? hosts : unnamed(group.count ?? 1) }];
  }
}
