// Each thread takes one run after another. A small run fills a core's vectors by itself, and stays in its cache.
import { Worker } from 'node:worker_threads';
import { counting } from '../../../src/base/collections.js';
import { threadsFor } from '../../../src/base/host/host.js';
import { programPath } from '../../../src/base/package.js';
import { sum } from '../../../src/base/sum.js';
import type { PhaseTimer } from '../../../src/base/timing/phases.js';
import { counted } from '../../../src/base/words.js';
import type { Chunk, Ended } from '../../../src/numerical/batch/messages.js';
import { joinedEnds, MOMENT_MS, type Runner } from '../../../src/numerical/batch/runner.js';
import { HostBreeder, type GeneticBreeder, type Genetics } from '../../../src/search/genetics.js';
import { runClaimed, type SharedChunk } from './claims.js';
import { WholeSwarm, type BatchSetup } from './whole-swarm.js';

/** Less work than this is done before another thread has started. */
const ALONE_MS = 150;

const REPLICAS_FOR_A_THREAD = 2048;

function shared<Numbers extends Float64Array | Uint32Array>(
  Kind: new (buffer: SharedArrayBuffer) => Numbers,
  numbers: Numbers,
): Numbers {
  const copy = new Kind(new SharedArrayBuffer(numbers.byteLength));
  copy.set(numbers);
  return copy;
}

export class RunsInTurn implements Runner {
  readonly device: string;
  readonly #helpers: Worker[] = [];
  readonly #openedMs = performance.now();
  #breeder: GeneticBreeder | undefined;
  #chunk: SharedChunk | undefined;
  #ended: Ended[] = [];
  #openCount = 0;
  #failure: Error | undefined;
  #wake = (): void => undefined;
  /** The work of this thread. */
  #own: Promise<void> = Promise.resolve();

  /** `setup` is that of each run's share of the agent. */
  private constructor(
    private readonly setup: BatchSetup,
    private readonly swarm: WholeSwarm,
    readonly width: number,
  ) {
    this.device = width > 1 ? `${swarm.device} for each of ${counted(width, 'run')}` : swarm.device;
  }

  /** Where the runs are too few for all threads, each gets several. */
  static async open(setup: BatchSetup, timer: PhaseTimer): Promise<RunsInTurn> {
    const all = setup.backend === 'gpu' ? 1 : threadsFor(setup, Infinity);
    const replicas = sum(setup.plan.agents.populations.map(({ count }) => count));
    const threads = Math.max(1, Math.floor(Math.min(all / setup.runCount, replicas / REPLICAS_FOR_A_THREAD)));
    const width = Math.floor(all / threads);
    const own = { ...setup, threads, agentsOnHost: setup.agentsOnHost * width };
    return new RunsInTurn(own, await WholeSwarm.open(own, timer), width);
  }

  openBreeder(genetics: Genetics): Promise<GeneticBreeder> {
    return Promise.resolve((this.#breeder = new HostBreeder(genetics)));
  }

  readonly #onEnded = (ended: Ended): void => {
    this.#ended.push(ended);
    if (--this.#openCount === 0) this.#wake();
  };

  readonly #onFailure = (error: Error): void => {
    this.#failure ??= error;
    this.#wake();
  };

  async take(chunk: Chunk): Promise<void> {
    const settings =
      chunk.settings ?? (await this.#breeder?.valuesOf(chunk.firstCandidate, chunk.settingCount));
    const own = (this.#chunk = {
      settings: shared<Float64Array>(Float64Array, settings ?? new Float64Array(0)),
      keys: shared<Float64Array>(Float64Array, chunk.keys),
      seedCount: chunk.seedCount,
      runs: shared<Uint32Array>(Uint32Array, chunk.runs ?? counting(0, chunk.settingCount * chunk.seedCount)),
      claimed: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    });
    this.#openCount = own.runs.length;
    for (const helper of this.#helpers) helper.postMessage(own);
    this.#own = this.#own
      .then(() => runClaimed(this.swarm, this.setup.plan, own, this.#onEnded))
      .catch(this.#onFailure);
  }

  #startHelpers(chunk: SharedChunk): void {
    const wanted = Math.min(this.width, chunk.runs.length) - 1;
    while (this.#helpers.length < wanted && performance.now() - this.#openedMs > ALONE_MS) {
      const helper = new Worker(programPath('batch-thread'), { workerData: this.setup, execArgv: [] });
      helper.on('message', this.#onEnded).on('error', this.#onFailure).postMessage(chunk);
      this.#helpers.push(helper);
    }
  }

  async advance(): Promise<Ended> {
    if (this.#chunk && this.#openCount > 0 && !this.#failure) {
      this.#startHelpers(this.#chunk);
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.#wake = resolve), MOMENT_MS)));
      clearTimeout(timer);
    }
    if (this.#failure) throw this.#failure;
    return joinedEnds(this.#ended.splice(0));
  }

  close(): void {
    for (const helper of this.#helpers) void helper.terminate();
    this.swarm.close();
  }
}
