// ZeroMQ contexts for sockets that need one of their own. The binding frees a context's threads and
// descriptors only when it is collected, so a program that makes many runs must use them again.
import { Context } from 'zeromq';

const SETTLE_MS = 1000;

const idle: Context[] = [];

export const takeContext = (): Context => idle.pop() ?? new Context({ blocky: false });

/** Its sockets are closed. They give up their addresses in the background, which takes a moment. */
export function returnContext(context: Context): void {
  setTimeout(() => idle.push(context), SETTLE_MS).unref();
}
