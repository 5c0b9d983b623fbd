// Starts agents as child processes on loopback, and leaves none behind.
import { spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { programPath } from '../src/package.js';
import type { AgentGroup } from '../src/wire/communicator.js';
import { CoordinatorSocket, type Peer } from '../src/wire/zeromq.js';

/** Long enough for a busy host to start a few hundred processes. */
const START_TIMEOUT_MS = 120_000;
/** Time to give a GPU back, before SIGKILL. */
const LEAVE_TIMEOUT_MS = 2000;
const KEPT_ERROR_CHARACTERS = 4000;

/** The line of a crashed process's output that is most likely to say why. */
function lastWords(output: string): string {
  const lines = output.split('\n').filter((line) => line.trim());
  const line = lines.find((each) => /^\w*error\b/i.test(each)) ?? lines.at(-1);
  return line ? `, saying: ${line.trim()}` : '';
}

interface LocalAgent {
  readonly child: ChildProcess;
  readonly peer: Peer;
  readonly ended: Promise<void>;
}

function startAgent(socket: CoordinatorSocket, address: string): LocalAgent {
  // Hard to guess, since every user of the host can reach a loopback port.
  const identity = randomBytes(16).toString('hex');
  const peer = socket.expect(identity, START_TIMEOUT_MS);
  const child = spawn(process.execPath, [programPath('agent'), address], {
    stdio: ['pipe', 'ignore', 'pipe'],
  });

  let output = '';
  const ended = new Promise<void>((resolve) => {
    const end = (reason: string): void => resolve(peer.markLost(reason));
    child.on('error', ({ message }) => end(`its process could not be started: ${message}`));
    child.on('close', (status, signal) => {
      end(
        `its process ${signal ? `was ended by ${signal}` : `exited with status ${status}`}${lastWords(output)}`,
      );
    });
  });
  // A spawn that fails for want of file descriptors has no streams.
  const { stdin, stderr } = child as ChildProcess;
  stderr?.on('data', (data) => (output = (output + String(data)).slice(-KEPT_ERROR_CHARACTERS)));
  stdin?.on('error', () => undefined).write(`${identity}\n`);
  return { child, peer, ended };
}

export async function startLocalAgents(count: number): Promise<AgentGroup> {
  const socket = new CoordinatorSocket();
  const address = await socket.listen('tcp://127.0.0.1:*');
  const agents = Array.from({ length: count }, () => startAgent(socket, address));
  const killAll = (): void => agents.forEach(({ child }) => child.kill('SIGKILL'));
  process.on('exit', killAll);

  return {
    agents: agents.map(({ peer }, index) => ({ name: `agent ${index + 1}`, link: peer })),
    async close() {
      for (const { child } of agents) child.stdin?.end();
      const timer = setTimeout(killAll, LEAVE_TIMEOUT_MS);
      await Promise.all(agents.map(({ ended }) => ended));
      clearTimeout(timer);
      process.off('exit', killAll);
      socket.close();
    },
  };
}
