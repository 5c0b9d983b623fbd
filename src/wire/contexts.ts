// ZeroMQ contexts for sockets that need one of their own. The binding frees a context's threads and
// descriptors only when it is collected, so a program that makes many runs must use them again.
import { Context } from 'zeromq';

const SETTLE_MS = 1000;

const idle: Context[] = [];

export const takeContext = (): Context => idle.pop() ?? new Context({ blocky: false });

/** The context is reused only after a delay, since its closed sockets release their addresses in the background. */
export function returnContext(context: Context): void {
  setTimeout(() => idle.push(context), SETTLE_MS).unref();
}
