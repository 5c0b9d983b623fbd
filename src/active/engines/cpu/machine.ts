// The cpu engine for active membranes: chunks in shared memory, and a team of threads.
import { threadsFor, usableBytes } from '../../../base/host/host.js';
import { programPath } from '../../../base/package.js';
import { counted } from '../../../base/words.js';
import { Team } from '../../../devices/threads/team.js';
import type { ActivePartition, ActiveSetup } from '../engine.js';
import type { Machine, Tuning } from '../flat/machine.js';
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

/** Gives the function that runs a job on the threads, and the one that ends them. */
function onThreads(
  table: RuleTable,
  tallySize: number,
  threads: number,
  arena: Arena,
): Pick<Machine<Block>, 'run' | 'close'> {
  const setup: ThreadSetup = {
    table,
    tallies: Array.from({ length: threads }, () => Tally.bufferFor(tallySize)),
  };
  const tallies = setup.tallies.map((buffer) => new Tally(buffer));
  let team: Team<Order> | undefined;
  let teamSize = 0;

  return {
    async run({ kernel, launches, given, resultWords }) {
      const size = launches.length < LAUNCHES_FOR_HELPERS ? 1 : threads;
      if (!team || teamSize < size) {
        team = await Team.start(membraneWork(setup, 0), size, programPath('membrane-thread'), setup);
        teamSize = size;
      }
      team.share(arena.slabs.map(({ buffer }) => buffer));
      const results = team.prepare(withLaunches(given, launches), resultWords).fill(0);
      await team.run({ kernel, givenWords: given.length }, launches.length);
      const tally = new Map<number, number>();
      for (const own of tallies) own.drainInto(tally);
      return { results: new Uint32Array(results), tally };
    },
    close: () => team?.close(),
  };
}

export function openCpuMembranes(
  setup: ActiveSetup,
  tuning: Partial<Tuning> = {},
  mostBytes = usableBytes(setup),
): Promise<ActivePartition> {
  const [threads, arena] = [threadsFor(setup, Infinity), new Arena(mostBytes)];
  return openFlat(setup, (table, tallySize) =>
    Promise.resolve<Machine<Block>>({
      tuning: { ...tuningFor(threads), ...tuning },
      description: counted(threads, 'thread'),
      get sharedBytes() {
        return arena.takenBytes;
      },
      lanes: 1,
      tile: TILE,
      mostInChunk: Infinity,
      expect: (words) => arena.expect(words),
      allocate: (words) => Promise.resolve(arena.allocate(words)),
      free: (block) => arena.free(block),
      write: ({ slab, start }, words) => Promise.resolve(arena.slabs[slab].set(words, start)),
      read: ({ slab, start }, first, end) =>
        Promise.resolve(new Uint32Array(arena.slabs[slab].buffer, 4 * (start + first), end - first)),
      ...onThreads(table, tallySize, threads, arena),
    }),
  );
}
