// The partition that an agent holds, and the one that is to replace it while blocks are moved.
import type { PhaseTimer } from '../../src/base/timing/phases.js';
import { stateBytes, type PartitionSetup } from '../../src/numerical/engines/engine.js';
import type { Backends } from '../../src/numerical/engines/open.js';
import type { ReplyOf, RequestOf } from '../../src/wire/messages.js';
import { HeldMembranes } from '../active/host.js';
import { checkSetup, LoadedPartition } from './partition.js';

type Setup = PartitionSetup & Pick<RequestOf<'load'>, 'backend'>;

/** Below this, it does no harm to leave a closed partition to the garbage collector. */
const LARGE_BYTES = 2 ** 26;

/** The collector does not weigh shared memory, so it would keep a closed partition beside the next. */
async function collectGarbage(): Promise<void> {
  const [{ setFlagsFromString }, { runInNewContext }] = await Promise.all([
    import('node:v8'),
    import('node:vm'),
  ]);
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}

export class Holding {
  readonly #backends: Backends;
  readonly #timer: PhaseTimer;
  #current: LoadedPartition<Setup> | undefined;
  #staged: LoadedPartition<Setup> | undefined;
  #membranes: HeldMembranes | undefined;

  constructor(backends: Backends, timer: PhaseTimer) {
    this.#backends = backends;
    this.#timer = timer;
  }

  get current(): LoadedPartition<Setup> {
    if (!this.#current) throw new Error('no partition is loaded');
    return this.#current;
  }

  get membranes(): HeldMembranes {
    if (!this.#membranes) throw new Error('no membranes are loaded');
    return this.#membranes;
  }

  get written(): LoadedPartition<Setup> {
    return this.#staged ?? this.current;
  }

  async #open(setup: Setup): Promise<LoadedPartition<Setup>> {
    checkSetup(setup);
    return new LoadedPartition(await this.#backends.open[setup.backend](setup, this.#timer), setup);
  }

  get #isLarge(): boolean {
    return (
      (this.#membranes?.partition.sharedBytes ?? 0) > LARGE_BYTES ||
      [this.#current, this.#staged].some((each) => each && stateBytes(each.setup) > LARGE_BYTES)
    );
  }

  async unload(): Promise<ReplyOf<'unload'>> {
    const wasLarge = this.#isLarge;
    this.close();
    if (wasLarge) await collectGarbage();
    return { kind: 'unload' };
  }

  async load(setup: Setup): Promise<ReplyOf<'load'>> {
    await this.unload();
    this.#current = await this.#open(setup);
    return { kind: 'load', device: this.#current.device };
  }

  async loadMembranes(setup: RequestOf<'loadMembranes'>): Promise<ReplyOf<'loadMembranes'>> {
    await this.unload();
    const { HeldMembranes } = await import('../active/host.js');
    this.#membranes = await HeldMembranes.open(setup, this.#backends.openActive[setup.backend], this.#timer);
    return { kind: 'loadMembranes', device: this.#membranes.partition.device };
  }

  async stage({ ranges }: RequestOf<'stage'>): Promise<ReplyOf<'stage'>> {
    const { current } = this;
    if (this.#staged) throw new Error('a partition is staged already');
    this.#staged = await this.#open({ ...current.setup, ranges, heldBytes: stateBytes(current.setup) });
    await this.#staged.copyFrom(current);
    return { kind: 'stage' };
  }

  async settle({ onStaged }: RequestOf<'settle'>): Promise<ReplyOf<'settle'>> {
    const wasLarge = this.#isLarge;
    if (onStaged && !this.#staged) throw new Error('no partition is staged');
    if (onStaged) [this.#current, this.#staged] = [this.#staged, this.#current];
    this.#staged?.close();
    this.#staged = undefined;
    if (wasLarge) await collectGarbage();
    return { kind: 'settle', device: this.current.device };
  }

  /** Gives the device back. */
  close(): void {
    this.#current?.close();
    this.#staged?.close();
    this.#membranes?.partition.close();
    this.#current = this.#staged = this.#membranes = undefined;
  }
}
