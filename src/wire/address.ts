// Hosts and ports, and which of them only this machine can reach.
import { isIP, isIPv4, isIPv6 } from 'node:net';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const MAX_PORT = 65535;

/** Refuses anything that a launcher or ZeroMQ could take for an option, a list or a second address. */
export const isHost = (text: string): boolean =>
  /^\w[\w.-]*$/.test(text) || (isIPv6(text) && !text.includes('%'));

export const isLoopback = (host: string): boolean =>
  host.toLowerCase() === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));

const bracketed = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

export const formatAddress = ({ host, port }: Address): string => `${bracketed(host)}:${port}`;

export function parseAddress(text: string): Address | undefined {
  const [, host = '', port] = /^(?:tcp:\/\/)?\[?(.+?)\]?:(\d+)$/.exec(text) ?? [];
  const isSound = isHost(host) && Number(port) >= 1 && Number(port) <= MAX_PORT;
  return isSound ? { host, port: Number(port) } : undefined;
}

const numbered = (host: string): string => (host.toLowerCase() === 'localhost' ? '127.0.0.1' : host);

export const endpointToConnect = ({ host, port }: Address): string =>
  `tcp://${formatAddress({ host: numbered(host), port })}`;

/** A host name binds every interface, since a host often resolves its own name to a loopback address. */
export const endpointToBind = (host: string, port?: number): string =>
  `tcp://${isIP(numbered(host)) ? bracketed(numbered(host)) : '*'}:${port ?? '*'}`;
