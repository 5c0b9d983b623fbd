// Runs the built command in the background, and watches the processes that it starts.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { COMMAND } from './run.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/** Those that are alive. */
export const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([id, parent, , ...words]) => ({ id: Number(id), parent: Number(parent), line: words.join(' ') }));

export const alive = (some) => processes().filter(({ id }) => some.some((each) => each.id === id));

const below = (id, all) =>
  all.filter(({ parent }) => parent === id).flatMap((each) => [each, ...below(each.id, all)]);

/** In a process group of its own. */
export function start(words, options = {}) {
  const child = spawn(process.execPath, [COMMAND, ...words], { detached: true, ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (output[name] += data));
  const descendants = () => below(child.pid, processes());
  return {
    child,
    output,
    ended: once(child, 'close').then(([status]) => ({ status, ...output })),
    descendants,
    agents: () => descendants().filter(({ line }) => line.endsWith('agent.cjs')),
  };
}
