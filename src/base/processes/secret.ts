// What a child is told on standard input, where other users cannot see it.
import { createInterface } from 'node:readline';

/** One word behind a "#": a shell that reads it by mistake does nothing, and an echo of it is easy to find. */
export const secretLine = (secret: object): string =>
  `#${Buffer.from(JSON.stringify(secret)).toString('base64url')}`;

export const withoutSecret = (text: string, line: string): string =>
  text.replace(/#?[\w-]{16,}/g, (word) => (line.includes(word.slice(-16)) ? '(hidden)' : word));

/** Gives its JSON, or an empty text if the input ends first. */
export function readSecret(input: NodeJS.ReadableStream): Promise<string> {
  return new Promise((resolve) => {
    createInterface({ input })
      .once('line', (line) => resolve(Buffer.from(line.slice(1), 'base64url').toString()))
      .once('close', () => resolve(''));
  });
}

/** For one of our own programs. It leaves when the pipe closes, which it does however the parent ends. */
export function serveParent(serve: (secret: unknown) => Promise<void>, leave: () => void): void {
  // These reach the whole process group, and it is the parent that ends the run.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => undefined);
  process.stdin.once('end', leave);
  void readSecret(process.stdin)
    .then((json) => (json ? serve(JSON.parse(json)) : undefined))
    .then(leave);
}
