// What a child is told on standard input, where other users cannot see it.
import { createInterface } from 'node:readline';

/** Encodes a secret as one word after "#": a shell that reads it by mistake ignores it, and an echo is easy to hide. */
export const secretLine = (secret: object): string =>
  `#${Buffer.from(JSON.stringify(secret)).toString('base64url')}`;

export const withoutSecret = (text: string, line: string): string =>
  text.replace(/#?[\w-]{16,}/g, (word) => (line.includes(word.slice(-16)) ? '(hidden)' : word));

/** Resolves to the secret's JSON, or to an empty text if the input ends first. */
export function readSecret(input: NodeJS.ReadableStream): Promise<string> {
  return new Promise((resolve) => {
    createInterface({ input })
      .once('line', (line) => resolve(Buffer.from(line.slice(1), 'base64url').toString()))
      .once('close', () => resolve(''));
  });
}

/** Runs a child's work, and calls `leave` when standard input closes, which it does however the parent ends. */
export function serveParent(serve: (secret: unknown) => Promise<void>, leave: () => void): void {
  // These signals reach the whole process group, but only the parent should end the run.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => undefined);
  process.stdin.once('end', leave);
  void readSecret(process.stdin)
    .then((json) => (json ? serve(JSON.parse(json)) : undefined))
    .then(leave);
}
