// A force on a GPU. The bodies of roaming replicas, and the branches over them, are made there. The host sees only a
// sample and the branches' roots, unless other agents need more.
import type { DeviceKernel, Dispatch } from '../../../../devices/gpu/device.js';
import { FLOAT_ARRAYS } from '../../../../kernel/precision.js';
import { BUCKET_BITS } from '../../../forces/branches.js';
import type { Cells } from '../../../forces/cells.js';
import type { Built, Census, ForceEngine, Holders } from '../../../forces/engine.js';
import { populationOf, ROLES, type Force, type Role } from '../../../forces/plan.js';
import { BODY_WIDTH, LINK, type Bodies, type Strictness, type Tree } from '../../../forces/tree.js';
import { grownCapacity, type Moment } from '../../../roaming/engine.js';
import type { GpuCrowds } from '../gpu-crowds.js';
import { scanCounts } from '../row-sort.js';
import { LOOPS_WERE_CUT, SCAN, THREADS, WORD_BYTES } from '../view-layout.js';
import { bodiesIn, loosened, looseWordsOf, type BufferName } from './force-buffers.js';
import { compileForce, type ForceProgram } from './force-kernels.js';
import { FEW_THREADS, GpuSummer, type GpuPlace } from './gpu-summer.js';

interface Home extends GpuPlace {
  readonly crowds: GpuCrowds | undefined;
  readonly force: Force;
  readonly holders: Holders;
}

/** Each thread of a survey gives a count and the bounds. */
const SURVEY = { width: 7, bodiesForAThread: 64, mostWorkgroups: 16 };

const FEW_PICKED = 256;

/** The words of a sort's launch that say where things lie, for the kernels that need none. */
const NO_PLACES = new Array<number>(10).fill(0);

const tilesFor = (count: number): number => Math.ceil((count + 1) / SCAN.tileBuckets);

/** Places in the index, for a sort of so many bodies into so many branches. */
function layOutIndex(
  length: number,
  branchCount: number,
): Record<
  | 'keys'
  | 'buckets'
  | 'turns'
  | 'order'
  | 'listedKeys'
  | 'sortedKeys'
  | 'starts'
  | 'firstNodes'
  | 'totals'
  | 'end',
  number
> {
  let next = LOOPS_WERE_CUT + 1;
  const take = (words: number): number => (next += words) - words;
  const [keys, buckets, turns, order, listedKeys, sortedKeys] = [0, 1, 2, 3, 4, 5].map(() => take(length));
  const [starts, firstNodes] = [branchCount << BUCKET_BITS, length].map((count) =>
    take(tilesFor(count) * SCAN.tileBuckets),
  );
  return {
    keys,
    buckets,
    turns,
    order,
    listedKeys,
    sortedKeys,
    starts,
    firstNodes,
    totals: take(SCAN.mostStretches),
    end: next,
  };
}

function censusOf(rows: ArrayLike<number>): Census {
  const bounds = [Infinity, -Infinity, Infinity, -Infinity, Infinity, -Infinity];
  let count = 0;
  for (let at = 0; at < rows.length; at += SURVEY.width) {
    count += rows[at];
    for (let face = 0; rows[at] > 0 && face < bounds.length; face += 2) {
      bounds[face] = Math.min(bounds[face], rows[at + 1 + face]);
      bounds[face + 1] = Math.max(bounds[face + 1], rows[at + 2 + face]);
    }
  }
  return { count, bounds };
}

class GpuForce extends GpuSummer<ForceProgram> implements ForceEngine {
  /** Of the loose bodies, and of those that count among them. */
  readonly #lengths = { sources: 0, targets: 0 };
  #counts = { sources: 0, targets: 0 };
  #lastLeavers = 0;
  #branches: Tree | undefined;

  constructor(
    private readonly home: Home,
    program: ForceProgram,
  ) {
    super(home, program);
  }

  #looseOf(role: Role): BufferName {
    return this.home.method.isMutual ? 'sources' : role;
  }

  get #looseBytes(): number {
    return looseWordsOf(this.home.method.precision) * WORD_BYTES;
  }

  /** Gives how many there are. */
  async #load(role: Role, moment: Moment): Promise<number> {
    const [{ crowds, force, method, holders }, kernel, { buffers, queue }] = [
      this.home,
      this.program.collect[role],
      this,
    ];
    if (!crowds || !kernel) {
      const bodies = await holders[role].bodies(moment);
      await buffers.write(role, 0, loosened(bodies, method));
      return bodies.ids.length;
    }
    const { rows, length, stride } = crowds.placeOf(populationOf(force, role));
    await buffers.reserve(role, length * this.#looseBytes);
    const givenOffset = (queue.give(this.realsOf(moment.given)) * WORD_BYTES) / this.realBytes;
    queue.addOver(length, THREADS, {
      kernel,
      buffers: { rows, loose: buffers.all[role] },
      launch: [length, stride, moment.step, givenOffset],
    });
    return length;
  }

  /** For shaders/forces/sort.wgsl. `rest` are the words that follow the role. */
  #sorting(
    kernel: DeviceKernel,
    role: Role,
    length: number,
    rest: readonly number[],
  ): Omit<Dispatch, 'workgroups'> {
    const { all } = this.buffers;
    return {
      kernel,
      buffers: { ...all, loose: all[this.#looseOf(role)] },
      launch: [length, Number(role === 'sources'), ...rest],
    };
  }

  async collect(moment: Moment): Promise<Record<Role, Census>> {
    const [{ crowds, method }, lengths] = [this.home, this.#lengths];
    await crowds?.finish();
    [this.own, this.#branches] = [{ nodeCount: 0, bodyCount: 0 }, undefined];
    lengths.sources = await this.#load('sources', moment);
    lengths.targets = method.isMutual ? lengths.sources : await this.#load('targets', moment);
    const surveys = ROLES.map((role) => {
      const threads =
        THREADS *
        Math.min(SURVEY.mostWorkgroups, Math.ceil((lengths[role] + 1) / THREADS / SURVEY.bodiesForAThread));
      const rows = new method.Reals(threads * SURVEY.width);
      const result = (this.takeReals(rows) * this.realBytes) / WORD_BYTES;
      this.queue.addOver(
        threads,
        THREADS,
        this.#sorting(this.program.sort.survey, role, lengths[role], [...NO_PLACES, result, threads]),
      );
      return rows;
    });
    await this.queue.flush();
    const [sources, targets] = surveys.map(censusOf);
    this.#counts = { sources: sources.count, targets: targets.count };
    return { sources, targets };
  }

  /** Where more are handed over than there is room for, it tries again. */
  async #handedOver(
    role: Role,
    most: number,
    { cells, mostHash = 0 }: { cells?: Cells; mostHash?: number },
  ): Promise<Bodies> {
    const [{ queue, program }, { method }, length] = [this, this.home, this.#lengths[role]];
    const width = looseWordsOf(method.precision);
    let [count, bodies] = [0, bodiesIn(new Uint32Array(0), method)];
    if (length === 0) return bodies;
    const result = queue.take(1 + most * width, (words) => {
      count = words[0];
      bodies = bodiesIn(words.subarray(1, 1 + count * width), method);
    });
    const places = cells
      ? [queue.give(cells.words), queue.give(cells.reals), ...NO_PLACES.slice(2)]
      : NO_PLACES;
    queue.addOver(
      length,
      THREADS,
      this.#sorting(program.sort[cells ? 'leave' : 'pick'], role, length, [
        ...places,
        result,
        most,
        mostHash,
      ]),
    );
    await queue.flush();
    return count <= most ? bodies : this.#handedOver(role, count, { cells, mostHash });
  }

  pick(role: Role, mostHash: number): Promise<Bodies> {
    return this.#handedOver(role, FEW_PICKED + grownCapacity((this.#counts[role] * mostHash) / 2 ** 32), {
      mostHash,
    });
  }

  async leavers(cells: Cells): Promise<Bodies> {
    const leavers = await this.#handedOver('sources', FEW_PICKED + grownCapacity(this.#lastLeavers), {
      cells,
    });
    this.#lastLeavers = leavers.ids.length;
    return leavers;
  }

  /** Lists the bodies by bucket. Gives the places in the index, and the dispatch of a further kernel over the bodies. */
  async #sort(
    role: Role,
    length: number,
    cells: Cells,
  ): Promise<{ index: ReturnType<typeof layOutIndex>; over: (kernel: DeviceKernel) => void }> {
    const [{ queue, buffers, program }, branchCount] = [
      this,
      (role === 'sources' ? cells.ownBranches : cells.owners).length,
    ];
    const [index, tiles] = [layOutIndex(length, branchCount), tilesFor(branchCount << BUCKET_BITS)];
    await buffers.reserve('index', index.end * WORD_BYTES);
    await buffers.reserve('counts', Math.max(tiles, tilesFor(length)) * SCAN.tileBuckets * WORD_BYTES);
    const { keys, buckets, turns, order, starts, listedKeys, sortedKeys, totals } = index;
    const given = [cells.words, cells.reals].map((each) => queue.give(each));
    const places = [
      ...given,
      keys,
      buckets,
      turns,
      order,
      starts,
      listedKeys,
      sortedKeys,
      branchCount << BUCKET_BITS,
    ];
    const over = (kernel: DeviceKernel): void =>
      queue.addOver(length, THREADS, this.#sorting(kernel, role, length, places));
    over(program.sort.count);
    scanCounts(queue, program.scan, { ...buffers.all }, { tiles, totals, starts });
    over(program.sort.list);
    return { index, over };
  }

  async build(cells: Cells, arrivals: Bodies): Promise<Built> {
    const [{ queue, buffers, program, realBytes }, { method }] = [this, this.home];
    const [length, branchCount] = [this.#lengths.sources + arrivals.ids.length, cells.ownBranches.length];
    await buffers.write('sources', this.#lengths.sources * this.#looseBytes, loosened(arrivals, method));
    await buffers.reserve('bodies', length * BODY_WIDTH * realBytes);
    await buffers.reserve('ids', length * WORD_BYTES);
    const { index, over } = await this.#sort('sources', length, cells);
    over(program.sort.place);
    const linking = (kernel: DeviceKernel, count: number, result = 0): void =>
      queue.addOver(count, THREADS, {
        kernel,
        buffers: { ...buffers.all },
        launch: [index.starts, index.sortedKeys, index.turns, index.firstNodes, branchCount, result],
      });
    linking(program.link.count, length);
    scanCounts(
      queue,
      program.scan,
      { ...buffers.all },
      { tiles: tilesFor(length), totals: index.totals, starts: index.firstNodes },
    );
    linking(
      program.link.report,
      1,
      queue.take(2, ([bodyCount, nodeCount]) => (this.own = { bodyCount, nodeCount })),
    );
    await queue.flush();

    const { nodeCount, bodyCount } = this.own;
    await buffers.reserve('nodes', nodeCount * method.stride * realBytes);
    await buffers.reserve('links', nodeCount * LINK.width * WORD_BYTES);
    linking(program.link.link, bodyCount);
    queue.addOver(nodeCount, FEW_THREADS, {
      kernel: program.moments,
      buffers: { ...buffers.all },
      launch: [nodeCount],
    });
    const [words, nodes] = [
      new Uint32Array((1 + LINK.width) * branchCount),
      new method.Reals(method.stride * branchCount),
    ];
    if (branchCount > 0) {
      const result = queue.take(words.length + nodes.byteLength / WORD_BYTES, (taken) => {
        words.set(taken.subarray(0, words.length));
        new Uint32Array(nodes.buffer).set(taken.subarray(words.length));
      });
      linking(program.link.roots, branchCount, result);
    }
    await queue.flush();
    return { ...this.own, roots: words.subarray(0, branchCount), links: words.subarray(branchCount), nodes };
  }

  async #read(name: BufferName, bytes: number): Promise<ArrayBuffer> {
    const { gpu, timer } = this.home;
    return bytes > 0
      ? (await gpu.read(this.buffers.all[name], 0, bytes, timer)).slice(0, bytes)
      : new ArrayBuffer(0);
  }

  async branches(): Promise<Tree> {
    const [{ nodeCount, bodyCount }, { stride, precision }, { realBytes }] = [
      this.own,
      this.home.method,
      this,
    ];
    return (this.#branches ??= {
      nodes: new FLOAT_ARRAYS[precision](await this.#read('nodes', nodeCount * stride * realBytes)),
      links: new Uint32Array(await this.#read('links', nodeCount * LINK.width * WORD_BYTES)),
      bodies: {
        values: new FLOAT_ARRAYS[precision](await this.#read('bodies', bodyCount * BODY_WIDTH * realBytes)),
        ids: new Uint32Array(await this.#read('ids', bodyCount * WORD_BYTES)),
      },
    });
  }

  /** Its buffers go with the device, which may be hung. */
  override close(): void {
    this.#branches = undefined;
  }

  async sum(strictness: Strictness, cells?: Cells): Promise<void> {
    const [{ crowds, force, setup, holders, method }, length] = [this.home, this.#lengths.targets];
    if (this.#counts.targets === 0) return;
    const order = cells && (await this.#sort('targets', length, cells)).index.order;
    const targets = { loose: this.#looseOf('targets'), count: cells ? this.#counts.targets : length, order };
    if (crowds && setup.plan.populations[force.on].roaming) {
      const { rows, stride } = crowds.placeOf(force.on);
      return this.walk({ ...targets, results: rows, result: force.firstColumn * stride, stride }, [
        strictness,
      ]);
    }
    const bytes = BODY_WIDTH * length * this.realBytes;
    await this.buffers.reserve('pulls', bytes);
    await this.walk({ ...targets, results: this.buffers.all.pulls, result: 0, stride: length }, [strictness]);
    await holders.targets.write(
      force.firstColumn,
      this.pullsOf(new FLOAT_ARRAYS[method.precision](await this.#read('pulls', bytes))),
    );
  }
}

export async function openGpuForce(home: Home): Promise<ForceEngine> {
  const engine = new GpuForce(home, await compileForce(home.gpu, home.setup.plan, home.force, home.method));
  await engine.allocate();
  return engine;
}
