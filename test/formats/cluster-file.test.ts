import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { launchesOf } from '../../coordinator/launchers/commands.js';
import { formatDiagnostic } from '../../src/base/diagnostics.js';
import { loadCluster, readCluster } from '../../src/formats/cluster/read-cluster.js';
import { endpointToBind, parseAddress } from '../../src/wire/address.js';
import { cli, scratchFolder } from '../support/run.js';

const read = (text) => readCluster({ name: 'c.yaml', text });
const group = (entry) => read(`nodes: [${JSON.stringify(entry)}]`).groups[0];
const commands = (entry, environment = {}) =>
  launchesOf(group(entry), environment).map(({ command }) => command.join(' '));

describe('a cluster file', () => {
  test('is on loopback unless it says otherwise, and knows how to start a host', () => {
    const { address, keys, groups } = read('nodes: [{ host: localhost }, { host: [a, me@b] }]');
    expect([address.host, keys]).toEqual(['127.0.0.1', undefined]);
    expect(groups).toMatchObject([{ launch: 'local' }, { launch: 'ssh', hosts: ['a', 'me@b'] }]);
    expect(read('coordinator: { address: auto }\nnodes: [launch: slurm]').address.host).toBe(hostname());
  });

  test.each([
    [{}, undefined],
    [{ backend: 'cpu' }, [undefined]],
    [{ agents: 2 }, [undefined, undefined]],
    [{ agents: 2, adapter: 'RTX' }, ['RTX', 'RTX']],
    [{ adapter: ['A100', 'T4'] }, ['A100', 'T4']],
  ])('with %j gives a node the adapters %j', (keys, adapters) => {
    expect(group({ host: 'a', ...keys }).adapters).toEqual(adapters);
  });

  test.each([
    ['', '1:1: the cluster must have from 1 to 4096 "nodes"'],
    ['version: 2\nrelays: 4', '1:10: this release reads cluster files of version 1'],
    ['keys: ""\nnodes: [host: a]', '1:7: "keys" is an empty path'],
    ['nodes: [hots: a]', 'Did you mean "host"?'],
    ['nodes: [agents: 2]', '1:9: a node needs "host" or "launch"'],
    ['nodes: [launch: mpirun]', 'needs a "host"'],
    ['nodes: [launch: pbs]', 'must be local, ssh, slurm, mpirun or manual, not "pbs"'],
    ['nodes: [host: -oProxyCommand=x]', '1:15: "-oProxyCommand=x" is not the name or the address of a host'],
    ['nodes: [host: "a;b"]', 'is not the name'],
    ['nodes: [host: "a, b"]', 'Write several as a list'],
    ['nodes: [host: "a:2222"]', 'options: [-p, 2222]'],
    ['nodes: [{ host: "fe80::4", launch: mpirun }]', 'is not the name'],
    ['nodes: [{ host: a, command: --help }]', '"command" must begin with a program'],
    ['nodes: [{ host: a, command: "x\\ny" }]', 'control character'],
    ['nodes: [{ host: a, options: -p 22 }]', '"options" must be a list'],
    ['nodes: [{ host: localhost, command: x }]', '"command" has no use with "launch: local"'],
    ['nodes: [{ host: a, launch: slurm, count: 2 }]', '"count" is for nodes without a "host"'],
    ['nodes: [{ host: a, weight: 0 }]', '"weight" must be from'],
    ['nodes: [{ host: a, agents: 3, adapter: [x, y] }]', 'one for each agent'],
    ['nodes: [{ host: a, backend: cpu, adapter: x }]', 'uses no "adapter"'],
    ['coordinator: { address: 0.0.0.0 }\nnodes: [host: a]', 'no node can reach 0.0.0.0'],
    ['coordinator: { address: "a:5757" }\nnodes: [host: a]', '"port"'],
    ['timeouts: { hangSeconds: 0 }\nnodes: [host: a]', '1:26: "hangSeconds" must be from 1'],
  ])('%j is refused', (text, message) => {
    expect(() => read(text)).toThrow(
      expect.toSatisfy((error) => formatDiagnostic(error.message, error.place, error.fix).includes(message)),
    );
  });
});

describe('the launchers', () => {
  test('run these commands', () => {
    expect(commands({ host: 'me@a', options: ['-p', 22], command: '~/bin/my vesicle' })).toEqual([
      "ssh -p 22 -T -o BatchMode=yes -o ConnectTimeout=30 -- me@a './bin/my vesicle' agent --launched",
    ]);
    expect(commands({ host: ['a', 'b'], launch: 'mpirun' })).toEqual(
      ['a', 'b'].map((host) => `mpirun -np 1 --host ${host} --bind-to none vesicle agent --launched`),
    );
    expect(commands({ launch: 'slurm' }, { SLURM_JOB_NUM_NODES: '3' })).toEqual([
      expect.stringMatching(/^srun --nodes=3 --ntasks=3 .* -- vesicle agent --launched$/),
    ]);
    expect(commands({ launch: 'slurm', host: ['a', 'b'] })).toEqual([
      expect.stringMatching(/--nodes=2 .* --nodelist=a,b /),
    ]);
  });

  test.skipIf(process.platform === 'win32')("keep a command's words as they are, through ssh's shell", () => {
    const word = fc
      .string({ unit: fc.constantFrom(...`a '"\\$();&|<>*?~#!=\`{}é`), minLength: 1 })
      .map((text) => `${text}x`.trim());
    const property = fc.property(fc.array(word, { maxLength: 8 }), (words) => {
      const [{ command }] = launchesOf(group({ host: 'a', command: ['printf', '%s\\n', ...words] }));
      const printed = execFileSync('sh', ['-c', command.at(-1)], { encoding: 'utf8', cwd: scratchFolder() });
      expect(printed.split('\n')).toEqual([...words, 'agent', '--launched', '']);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

test('addresses', () => {
  expect(['a.lab:1', 'tcp://[::1]:65535', 'a', 'a:0', 'a;b:1'].map(parseAddress)).toEqual([
    { host: 'a.lab', port: 1 },
    { host: '::1', port: 65535 },
    undefined,
    undefined,
    undefined,
  ]);
  expect([endpointToBind('localhost'), endpointToBind('::1', 7), endpointToBind('a.lab', 7)]).toEqual([
    'tcp://127.0.0.1:*',
    'tcp://[::1]:7',
    'tcp://*:7',
  ]);
});

describe.skipIf(process.platform === 'win32')('vesicle cluster init', () => {
  function initialized(...flags) {
    const cwd = scratchFolder();
    const vesicle = (...words) => cli(words, { cwd });
    expect(vesicle('cluster', 'init', ...flags).status).toBe(0);
    return { vesicle, at: (name) => join(cwd, name) };
  }

  test('writes a file and private keys, and replaces neither', () => {
    const { vesicle, at } = initialized('--host', 'gpu1', '--host', 'me@null', '--address', 'head');
    expect(loadCluster(at('cluster.yaml'))).toMatchObject({
      address: { host: 'head' },
      keys: { folder: at('cluster-keys') },
      groups: [{ hosts: ['gpu1'] }, { hosts: ['me@null'] }],
    });
    const paths = ['cluster-keys', 'cluster-keys/agent.key', 'cluster-keys/coordinator.key'].map(at);
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
    const key = readFileSync(paths[1], 'utf8');
    expect(vesicle('cluster', 'init')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('exists already'),
    });
    expect(readFileSync(paths[1], 'utf8')).toBe(key);

    rmSync(paths[0], { recursive: true });
    expect(vesicle('cluster', 'init').stdout).toContain('Wrote the keys in cluster-keys.');
    expect(readFileSync(paths[1], 'utf8')).not.toBe(key);
  });

  test('makes keys that are refused when others can read them, or when they are spoiled or mixed up', () => {
    const { vesicle, at } = initialized();
    const path = at('cluster-keys/agent.key');
    const refusal = () => {
      const { status, stderr } = vesicle('cluster', 'check');
      expect(status).toBe(2);
      return stderr;
    };
    const text = readFileSync(path, 'utf8');
    chmodSync(path, 0o640);
    expect(refusal()).toContain('chmod 600 cluster-keys/agent.key');
    chmodSync(path, 0o600);
    writeFileSync(path, text.replace('"secretKey": "', '"secretKey": '));
    expect(refusal()).toContain("cluster-keys/agent.key is not an agent's key");
    expect(refusal()).not.toContain(JSON.parse(text).secretKey.slice(0, 6));
    copyFileSync(initialized().at('cluster-keys/agent.key'), path);
    expect(refusal()).toContain('is not a key that coordinator.key allows');
  });
});
