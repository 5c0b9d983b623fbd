// Keeps two runs on one host out of one folder. The lock is a socket without a file, which no crash leaves behind.
import { statSync } from 'node:fs';
import { createServer } from 'node:net';

const PREFIXES: Partial<Record<NodeJS.Platform, string>> = { linux: '\0', win32: '\\\\.\\pipe\\' };

/** Gives the function that unlocks, or nothing if the folder is taken. */
export function lockFolder(path: string, use: 'checkpoints' | 'out'): Promise<(() => void) | undefined> {
  const { dev, ino } = statSync(path, { bigint: true });
  const prefix = PREFIXES[process.platform];
  const server = createServer((connection) => connection.destroy()).unref();
  const unlock = (): void => void server.close();
  if (prefix === undefined) return Promise.resolve(unlock);
  return new Promise((resolve) => {
    server.on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(code === 'EADDRINUSE' ? undefined : unlock),
    );
    server.listen(`${prefix}vesicle-${use}-${dev}-${ino}`, () => resolve(unlock));
  });
}
