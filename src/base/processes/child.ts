// A child process that gets its secrets on standard input, says how it ended, and is not left behind.
import { spawn, type ChildProcess } from 'node:child_process';
import { describeFileError } from '../files/errors.js';
import { secretLine, withoutSecret } from './secret.js';

const KEPT_CHARACTERS = 4000;
const KEPT_LINES = 3;
/** How long to wait for a child's last output, since its own children may keep the pipe open. */
const LAST_OUTPUT_MS = 200;

const living = new Set<Child>();
process.on('exit', () => living.forEach((child) => child.abandon()));

/** The lines of a failed process's output that are most likely to say why. */
function likelyCause(output: string): string {
  const lines = output.split('\n').flatMap((line) => (/\w/.test(line) ? [line.trim()] : []));
  const words = lines.find((line) => /^\w*error\b/i.test(line)) ?? lines.slice(-KEPT_LINES).join(' ');
  return words ? `, saying: ${words}` : '';
}

/** Kills a launcher's process group, since a suspended agent cannot notice that its node is gone. */
function endGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has no process left.
  }
}

export class Child {
  /** Resolves to how the process ended, in words that complete "its process ...". */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;
  readonly #isLauncher: boolean;

  /**
   * A launcher is kept from the terminal's Ctrl-C, which would end its agents before a checkpoint is made.
   * Any other child has its standard input kept open, and leaves when that closes.
   */
  constructor([program, ...args]: readonly string[], secret: object, { isLauncher = false } = {}) {
    const child: ChildProcess = spawn(program, args, {
      stdio: ['pipe', 'ignore', 'pipe'],
      detached: isLauncher,
      windowsHide: true,
    });
    this.#process = child;
    this.#isLauncher = isLauncher;
    living.add(this);
    const line = secretLine(secret);
    let output = '';
    this.ended = new Promise<string>((resolve) => {
      const end = (status: number | null, signal: string | null): void =>
        resolve(
          `${signal ? `was ended by ${signal}` : `exited with status ${status}`}${likelyCause(withoutSecret(output, line))}`,
        );
      child.on('error', (error) => resolve(`could not be started: ${describeFileError(error)}`));
      child.on('exit', (status, signal) => setTimeout(end, LAST_OUTPUT_MS, status, signal).unref());
      child.on('close', end);
      if (isLauncher) child.on('exit', () => endGroup(child));
    }).finally(() => {
      living.delete(this);
      child.stderr?.destroy();
    });
    // A spawn that fails for want of file descriptors has no streams.
    child.stderr?.on('data', (data) => (output = (output + String(data)).slice(-KEPT_CHARACTERS)));
    child.stdin?.on('error', () => undefined).write(`${line}\n`);
    if (isLauncher) child.stdin?.end();
  }

  kill(): void {
    this.#process.kill('SIGKILL');
  }

  /** A launcher gets SIGTERM, so that it can end what it has started on other hosts. */
  abandon(): void {
    this.#process.kill(this.#isLauncher ? 'SIGTERM' : 'SIGKILL');
  }

  /** Gives the process `withinMs` to exit by itself, and then ends it. */
  async stop(withinMs: number): Promise<void> {
    this.#process.stdin?.end();
    const timers = [
      setTimeout(() => this.abandon(), withinMs),
      setTimeout(() => this.kill(), withinMs + 2000),
    ];
    await this.ended;
    timers.forEach(clearTimeout);
  }
}
