// Serves a page and its feed on loopback, at an address that holds a secret. It reads nothing of a request but where that goes.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { flagPlace, InputError, messageOf, RunError } from '../../base/errors.js';

const LOOPBACK = '127.0.0.1';

/** A foreign site can point its own name at loopback, but cannot send one of these. A tunnel may have changed the port. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
};

/** Bounds what others on this host can make it hold. */
const MOST_CONNECTIONS = 64;
const REQUEST_MS = 10_000;

export interface Site {
  readonly page: string;
  /** Takes a stream of server-sent events. */
  subscribe(response: ServerResponse): void;
}

export class LiveServer {
  readonly #path = `/${randomBytes(18).toString('base64url')}/`;
  readonly #server: Server;

  private constructor(private readonly site: Site) {
    const timeouts = {
      headersTimeout: REQUEST_MS,
      requestTimeout: REQUEST_MS,
      connectionsCheckingInterval: REQUEST_MS,
    };
    this.#server = createServer(timeouts, (request, response) => this.#answer(request, response));
    this.#server.maxConnections = MOST_CONNECTIONS;
  }

  /** Without a port, it takes a free one. */
  static async start(site: Site, port?: number): Promise<LiveServer> {
    const live = new LiveServer(site);
    await once(live.#server.listen(port ?? 0, LOOPBACK), 'listening').catch((error: unknown) => {
      const why =
        (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
          ? 'another program has that port'
          : messageOf(error);
      throw port === undefined
        ? new RunError(`the live page cannot be served: ${why}`)
        : new InputError(why, flagPlace('--watch-port', String(port)));
    });
    // A connection that cannot be taken is the browser's loss, and no reason to end the run.
    live.#server.on('error', () => undefined);
    return live;
  }

  get address(): string {
    return `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}${this.#path}`;
  }

  #answer({ headers, method, url = '' }: IncomingMessage, response: ServerResponse): void {
    const begin = (status: number, type = 'text/plain', more = {}): ServerResponse =>
      response.writeHead(status, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8`, ...more });
    const refuse = (status: number, why: string, more = {}): void =>
      void begin(status, undefined, { Connection: 'close', ...more }).end(`${why}\n`);
    const [[path], secret] = [url.split('?'), Buffer.from(this.#path)];
    const given = Buffer.alloc(secret.length);
    given.write(`${path}/`);
    if (!OWN_HOST.test(headers.host ?? ''))
      return refuse(403, 'This page is served only to 127.0.0.1 and localhost.');
    if (!timingSafeEqual(given, secret)) return refuse(403, 'Use the whole address that the run printed.');
    if (method !== 'GET') return refuse(405, 'This page only shows.', { Allow: 'GET' });
    if (path.length < secret.length)
      return refuse(308, 'The address ends with a slash.', { Location: this.#path });
    const rest = path.slice(secret.length);
    if (rest === '') begin(200, 'text/html').end(this.site.page);
    else if (rest === 'feed') this.site.subscribe(begin(200, 'text/event-stream'));
    else refuse(404, 'There is no such page.');
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
