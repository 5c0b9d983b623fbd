// One node of a cluster as the coordinator sees it: awaited, then joined, then with its agents started.
import type { NodeGroup } from '../../src/model/cluster.js';
import { messageOf } from '../../src/model/errors.js';
import { newIdentity } from '../../src/processes/agent-process.js';
import type { Timeouts } from '../../src/timing/timeouts.js';
import type { CoordinatorSocket } from '../../src/wire/coordinator-socket.js';
import { endingWith, type Link } from '../../src/wire/link.js';
import { readReport, tell } from '../../src/wire/node-messages.js';

/** The links to its agents, or what is wrong. */
export type NodeStart = { readonly links: readonly Link[] } | { readonly fault: string };

export class RemoteNode {
  readonly started: Promise<NodeStart>;
  #settle: (start: NodeStart) => void = () => undefined;
  #link: Link | undefined;
  #agents: Link[] = [];
  #hasFailed = false;
  #gone: Promise<void> = Promise.resolve();

  /** `token` is that of its launch. One that is started by hand has none. */
  constructor(
    readonly group: NodeGroup,
    public host: string | undefined,
    readonly token?: string,
  ) {
    this.started = new Promise((resolve) => (this.#settle = resolve));
  }

  get name(): string {
    return this.host ?? `a ${this.group.launch} node`;
  }

  get hasJoined(): boolean {
    return this.#link !== undefined;
  }

  get isAwaited(): boolean {
    return !this.hasJoined && !this.#hasFailed;
  }

  /** It has no effect on a node whose agents are started. */
  failToStart(fault: string): void {
    this.#hasFailed = true;
    this.#settle({ fault });
  }

  join(link: Link, host: string | undefined, socket: CoordinatorSocket, timeouts: Timeouts): void {
    this.host ??= host;
    this.#link = link;
    this.#gone = this.#serve(link, socket, timeouts).catch((error: unknown) => {
      const why = messageOf(error);
      link.cut(why);
      this.failToStart(why);
      for (const agent of this.#agents) agent.cut(why);
    });
  }

  async #adaptersOn(link: Link): Promise<readonly (string | undefined)[]> {
    if (this.group.adapters) return this.group.adapters;
    await tell(link, { kind: 'gpus' });
    const report = readReport(await link.receive());
    if (report.kind !== 'gpus') throw new Error(`it answered "gpus" with "${report.kind}"`);
    return report.adapters.length > 0 ? report.adapters : [undefined];
  }

  async #serve(link: Link, socket: CoordinatorSocket, { startMs, silenceMs }: Timeouts): Promise<void> {
    const agents = (await this.#adaptersOn(link)).map((adapter) => ({ identity: newIdentity(), adapter }));
    this.#agents = agents.map(({ identity }) => socket.expect(identity, startMs));
    await tell(link, { kind: 'start', agents, silenceMs });
    const kill = (rank: number): void => void tell(link, { kind: 'kill', rank });
    this.#settle({ links: this.#agents.map((agent, rank) => endingWith(agent, () => kill(rank))) });

    for (let report; (report = readReport(await link.receive())).kind !== 'left';) {
      if (report.kind !== 'ended') throw new Error(`it sent "${report.kind}" unasked`);
      this.#agents.at(report.rank)?.cut(report.why);
    }
  }

  /** Returns when its agents have ended, or the time is up. */
  async dismiss(withinMs: number): Promise<void> {
    const link = this.#link;
    if (!link) return this.failToStart('the run is over');
    void tell(link, { kind: 'leave' });
    const timer = setTimeout(() => link.cut('the run is over'), withinMs);
    await this.#gone;
    clearTimeout(timer);
  }
}
