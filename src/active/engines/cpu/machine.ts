// The cpu engine for active membranes: chunks in shared memory, and a team of threads.
import { threadsFor, usableBytes } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { counted } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import type { ActivePartition, ActiveSetup } from '../engine.js';
import type { Job, JobResult, Machine, Tuning } from '../flat/machine.js';
import { openFlat } from '../flat/open.js';
import type { RuleTable } from '../flat/rule-table.js';
import { Arena, type Block } from './arena.js';
import { membraneWork, TILE, type Order, type ThreadSetup } from './kernels.js';
import { withLaunches } from './launches.js';
import { Tally } from './tally.js';

/** A chunk is what one thread takes at a time, and fits its core's cache. A batch has enough to even out the threads. */
const tuningFor = (threads: number): Tuning => ({
  chunkWords: 2 ** 17,
  batchWords: threads * 2 ** 21,
  fewMembranes: 4096,
});

/** The helpers start with the first job of so many launches, since a small run is over before they are up. */
const LAUNCHES_FOR_HELPERS = 4;

class CpuMachine implements Machine<Block> {
  readonly lanes = 1;
  readonly tile = TILE;
  readonly mostInChunk = Infinity;
  readonly #setup: ThreadSetup;
  readonly #tallies: readonly Tally[];
  #team: Team<Order> | undefined;
  #teamSize = 0;

  constructor(
    table: RuleTable,
    tallySize: number,
    private readonly threads: number,
    private readonly arena: Arena,
    readonly tuning: Tuning,
  ) {
    this.#setup = { table, tallies: Array.from({ length: threads }, () => Tally.bufferFor(tallySize)) };
    this.#tallies = this.#setup.tallies.map((buffer) => new Tally(buffer));
  }

  get description(): string {
    return counted(this.threads, 'thread');
  }

  get sharedBytes(): number {
    return this.arena.takenBytes;
  }

  expect(words: number): void {
    this.arena.expect(words);
  }

  allocate(words: number): Promise<Block> {
    return Promise.resolve(this.arena.allocate(words));
  }

  free(block: Block): void {
    this.arena.free(block);
  }

  write({ slab, start }: Block, words: Uint32Array): Promise<void> {
    return Promise.resolve(this.arena.slabs[slab].set(words, start));
  }

  read({ slab, start }: Block, first: number, end: number): Promise<Uint32Array> {
    return Promise.resolve(new Uint32Array(this.arena.slabs[slab].buffer, 4 * (start + first), end - first));
  }

  async #teamFor(launches: number): Promise<Team<Order>> {
    const size = launches < LAUNCHES_FOR_HELPERS ? 1 : this.threads;
    if (this.#team && this.#teamSize >= size) return this.#team;
    const team = await Team.start(
      membraneWork(this.#setup, 0),
      size,
      programPath('membrane-thread'),
      this.#setup,
    );
    this.#teamSize = size;
    return (this.#team = team);
  }

  async run({ kernel, launches, given, resultWords }: Job<Block>): Promise<JobResult> {
    const team = await this.#teamFor(launches.length);
    team.share(this.arena.slabs.map(({ buffer }) => buffer));
    const results = team.prepare(withLaunches(given, launches), resultWords).fill(0);
    await team.run({ kernel, givenWords: given.length }, launches.length);
    const tally = new Map<number, number>();
    for (const own of this.#tallies) own.drainInto(tally);
    return { results: new Uint32Array(results), tally };
  }

  close(): void {
    this.#team?.close();
  }
}

export function openCpuMembranes(
  setup: ActiveSetup,
  tuning: Partial<Tuning> = {},
  mostBytes = usableBytes(setup),
): Promise<ActivePartition> {
  return openFlat(setup, (table, tallySize) => {
    const threads = threadsFor(setup, Infinity);
    return Promise.resolve(
      new CpuMachine(table, tallySize, threads, new Arena(mostBytes), { ...tuningFor(threads), ...tuning }),
    );
  });
}
