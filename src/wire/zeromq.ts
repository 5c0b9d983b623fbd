// Links over ZeroMQ: one ROUTER socket at the coordinator, and a DEALER at each agent.
import { Dealer, Router } from 'zeromq';
import { messageOf } from '../model/errors.js';
import type { Frames } from './codecs.js';
import { Mailbox, type Link } from './link.js';

/** libzmq's own thread answers heartbeats, so an agent in a long kernel or compile is not taken for dead. */
const HEARTBEAT_INTERVAL_MS = 1000;
const HEARTBEAT_TIMEOUT_MS = 10_000;
const ROLL_CALL_INTERVAL_MS = 1000;
const MAX_FRAME_BYTES = 2 ** 30;

/** A message of one empty frame, which an agent ignores. */
const ROLL_CALL = [new Uint8Array(0)];

/** Hands messages over until the socket is closed. */
async function readAll(
  socket: Router | Dealer,
  deliver: (frames: Buffer[]) => void,
  fail: (reason: string) => void,
): Promise<void> {
  try {
    for await (const frames of socket) deliver(frames);
    fail('the connection was closed');
  } catch (error) {
    fail(messageOf(error));
  }
}

export interface Peer extends Link {
  /** For whoever learns of its end first. */
  readonly markLost: (reason: string) => void;
}

export class CoordinatorSocket {
  readonly #router = new Router({
    mandatory: true,
    linger: 0,
    sendTimeout: 0,
    heartbeatInterval: HEARTBEAT_INTERVAL_MS,
    heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
    maxMessageSize: MAX_FRAME_BYTES,
  });
  readonly #mailboxes = new Map<string, Mailbox>();
  readonly #connected = new Set<string>();
  #lastSend: Promise<unknown> = Promise.resolve();
  #rollCall: NodeJS.Timeout | undefined;

  /** Gives the address that was bound. */
  async listen(address: string): Promise<string> {
    await this.#router.bind(address);
    const deliver = ([sender, ...frames]: Buffer[]): void => {
      const identity = sender.toString('latin1');
      const mailbox = this.#mailboxes.get(identity);
      if (!mailbox) return;
      this.#connected.add(identity);
      mailbox.put(frames);
    };
    void readAll(this.#router, deliver, (reason) =>
      this.#mailboxes.forEach((mailbox) => mailbox.fail(reason)),
    );
    // A ROUTER does not say which peer timed out, except by refusing to send to it.
    this.#rollCall = setInterval(() => this.#callRoll(), ROLL_CALL_INTERVAL_MS);
    return this.#router.lastEndpoint ?? address;
  }

  /** Messages from any identity that is not expected are dropped. */
  expect(identity: string, withinMs: number): Peer {
    const mailbox = new Mailbox();
    this.#mailboxes.set(identity, mailbox);
    const giveUp = (): void => {
      if (!this.#connected.has(identity)) mailbox.fail(`it did not connect within ${withinMs / 1000} s`);
    };
    setTimeout(giveUp, withinMs).unref();
    return {
      send: (frames) => this.#send(identity, frames).catch(() => this.#lose(identity)),
      receive: () => mailbox.take(),
      markLost: (reason) => mailbox.fail(reason),
    };
  }

  /** A socket takes one send at a time. Each peer has a request and a roll call waiting at most. */
  #send(identity: string, frames: Frames): Promise<void> {
    const sent = this.#lastSend.then(() => this.#router.send([identity, ...frames]));
    this.#lastSend = sent.catch(() => undefined);
    return sent;
  }

  #callRoll(): void {
    for (const identity of this.#connected) {
      this.#send(identity, ROLL_CALL).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'EHOSTUNREACH') this.#lose(identity);
      });
    }
  }

  #lose(identity: string): void {
    this.#connected.delete(identity);
    // A moment's delay lets the launcher, which may know how the process ended, speak first.
    setTimeout(() => this.#mailboxes.get(identity)?.fail('it stopped answering'), 100);
  }

  close(): void {
    clearInterval(this.#rollCall);
    this.#router.close();
  }
}

export interface AgentSocket extends Link {
  readonly close: () => void;
}

export function connectAgent(address: string, identity: string): AgentSocket {
  // An agent that was given up for lost must not come back in the middle of a run.
  const dealer = new Dealer({
    routingId: identity,
    linger: 0,
    reconnectInterval: -1,
    maxMessageSize: MAX_FRAME_BYTES,
  });
  const mailbox = new Mailbox();
  dealer.connect(address);
  const deliver = (frames: Buffer[]): void => {
    if (frames[0].length > 0) mailbox.put(frames);
  };
  void readAll(dealer, deliver, (reason) => mailbox.fail(reason));
  return {
    send: (frames) => dealer.send([...frames]).catch((error: unknown) => mailbox.fail(messageOf(error))),
    receive: () => mailbox.take(),
    close: () => dealer.close(),
  };
}
