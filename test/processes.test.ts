import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { COMMAND, scratchFolder, yaml } from './support/run.js';

const ENDLESS = `steps: 1e9
skin: { variables: { m: 0 }, inputs: { m: mean(p.x) } }
populations: { p: { count: 1000, variables: { x: 0 }, inputs: { x: skin.m + 1 } } }
record: { every: 7, values: { x: max(p.x) } }`;

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** The processes that are alive, as pairs of an id and its parent's. */
const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([id, parent]) => [Number(id), Number(parent)]);

const alive = (ids) => processes().filter(([id]) => ids.includes(id));

/** Starts a run in a process group of its own, and waits until it is stepping. */
async function start(flags, onTestFinished) {
  const folder = scratchFolder();
  const child = spawn(
    process.execPath,
    [
      COMMAND,
      'run',
      yaml(ENDLESS),
      '--json',
      '--out',
      folder,
      '--backend',
      'cpu',
      '--threads',
      '2',
      ...flags,
    ],
    { detached: true },
  );
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (output[name] += data));
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  const record = () => readFileSync(join(folder, 'record.csv'), 'utf8');
  await eventually(() => expect(record()).toContain('\n14,14\n'));
  const agents = processes().flatMap(([id, parent]) => (parent === child.pid ? [id] : []));
  return { child, agents, ended, record };
}

describe.skipIf(process.platform === 'win32')('no agent is left behind', () => {
  test.for([
    ['SIGKILL', 'its process was ended by SIGKILL'],
    ['SIGSTOP', 'it stopped answering'],
  ])('when an agent gets %s', async ([signal, why], { onTestFinished }) => {
    const { agents, ended } = await start(['--agents', '2'], onTestFinished);
    expect(agents).toHaveLength(2);
    process.kill(agents[1], signal);
    expect(await ended).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^vesicle: agent \\d was lost at step \\d+: ${why}\n$`)),
    });
    expect(alive(agents)).toEqual([]);
  });

  test('when the coordinator gets SIGKILL', async ({ onTestFinished }) => {
    const { child, agents } = await start(['--agents', '2'], onTestFinished);
    expect(agents).toHaveLength(2);
    child.kill('SIGKILL');
    await eventually(() => expect(alive(agents)).toEqual([]));
  });

  test.for([
    ['Ctrl-C', ['--agents', '2'], (child) => process.kill(-child.pid, 'SIGINT')],
    ['Ctrl-C in dev mode', [], (child) => process.kill(-child.pid, 'SIGINT')],
    ['SIGTERM', ['--agents', '2'], (child) => child.kill('SIGTERM')],
  ])('after %s, which keeps the result so far', async ([, flags, interrupt], { onTestFinished }) => {
    const { child, agents, ended, record } = await start(flags, onTestFinished);
    interrupt(child);
    const { status, stdout } = await ended;
    const { steps, ended: how, populations } = JSON.parse(stdout);
    expect([status, how, populations.p.variables['p.x'].min]).toEqual([130, 'interrupted', steps]);
    expect(record().endsWith(`\n${steps},${steps}\n`)).toBe(true);
    expect(alive(agents)).toEqual([]);
  });
});
