// Where a system with active membranes stands between two steps, and its steps.
import { NONE } from '../../src/active/engines/engine.js';
import { add } from '../../src/active/model/multisets.js';
import { outermostKinds, pieceOf, SHAPE_WORDS, type Piece } from '../../src/active/model/pieces.js';
import { skinKey } from '../../src/active/model/random-choice.js';
import type { RuleBook } from '../../src/active/model/rule-book.js';
import type { Membrane, Multiset } from '../../src/active/model/system.js';
import { CapacityError } from '../../src/base/errors.js';
import { sum } from '../../src/base/sum.js';
import { formatCount } from '../../src/base/words.js';
import type { ActiveJob } from '../../src/formats/active/load.js';
import type { RecordRow } from '../../src/formats/job.js';
import type { Course, RunState } from '../dynamics.js';
import { apportion, Bulk } from './bulk.js';
import type { Children } from './children.js';
import { explained, tooManyMembranes } from './failures.js';
import { ampleCutoffs, contestedCutoffs } from './send-ins.js';
import { Skin } from './skin.js';

export interface ActiveRun extends Pick<ActiveJob, 'system' | 'choice'> {
  readonly seed: number;
  readonly book: RuleBook;
  readonly maxMembranes?: number;
}

export interface Configuration {
  readonly step: number;
  readonly peakMembranes: number;
  readonly environment: Multiset;
  /** Its children are left out. */
  readonly skin: Membrane;
  /** They are gone through twice, and need not all be in memory. */
  readonly children: () => Iterable<Piece>;
}

export class ActiveState implements RunState {
  done = 0;
  /** The skin is one of them. */
  membranes = 1;
  peakMembranes = 1;
  /** By agent: its children, summed over the steps. */
  readonly stepped: number[];
  /** What the fast engines read and wrote, over the steps. */
  bytes = 0;
  readonly bulk: Bulk;
  skin: Skin;
  #isLive = false;

  private constructor(
    readonly run: ActiveRun,
    readonly children: Children,
  ) {
    this.stepped = children.counts.map(() => 0);
    this.bulk = new Bulk(children);
    this.skin = new Skin(run.book, run.system.skin, new Map(), new Map());
  }

  static async initial(run: ActiveRun, children: Children): Promise<ActiveState> {
    const [state, { skin }] = [new ActiveState(run, children), run.system];
    const piece = pieceOf(skin.children);
    await state.become({ step: 0, peakMembranes: 1, environment: new Map(), skin, children: () => [piece] });
    return state;
  }

  get devices(): readonly string[] {
    return this.children.devices;
  }

  get hasStopped(): boolean {
    return !this.#isLive;
  }

  /** The children are split by weight. */
  async become({ step, peakMembranes, environment, skin, children }: Configuration): Promise<void> {
    const census: Multiset = new Map();
    [this.done, this.peakMembranes, this.membranes] = [step, peakMembranes, 1];
    for (const piece of children()) {
      for (const kind of outermostKinds(piece, this.children.sizes) ?? []) add(census, kind, 1);
      this.membranes += piece.shapes.length / SHAPE_WORDS;
    }
    const own = { ...skin, objects: new Map(skin.objects), children: [] };
    this.skin = new Skin(this.run.book, own, environment, census);
    const counts = apportion(sum(census.values()), this.children.communicator.weights);
    this.#takeStock(await this.explaining(() => this.bulk.scatter(children(), counts), `at step ${step}`));
  }

  /** Gives an engine's refusal in the user's terms. */
  async explaining<T>(work: () => Promise<T>, when?: string): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw explained(error, this.run.system, when ?? this.children.communicator.when, this.membranes);
    }
  }

  /** So that a run ends when no rule applies, and not a step later. */
  #takeStock(areChildrenLive: boolean): void {
    const { maxMembranes = Infinity } = this.run;
    if (this.membranes > maxMembranes) throw tooManyMembranes(this.done, this.membranes, maxMembranes);
    this.peakMembranes = Math.max(this.peakMembranes, this.membranes);
    this.#isLive = areChildrenLive || this.skin.isLive;
  }

  rounds(course: Course): () => Promise<void> {
    return () => this.explaining(() => this.#step(course));
  }

  async #step({ recordEvery, stopwatch, onRecords }: Course): Promise<void> {
    const [{ children, run }, step] = [this, this.done + 1];
    const key = run.choice === 'random' ? skinKey(run.seed, step) : undefined;
    const exchange = <T>(round: () => Promise<T>): Promise<T> => stopwatch.countRound(round);
    children.communicator.when = `at step ${step}`;
    children.counts.forEach((count, agent) => (this.stepped[agent] += count));

    const { supply, isContested } = this.skin.offers(key);
    const cutoffs = isContested
      ? await contestedCutoffs(children, supply, key, exchange)
      : ampleCutoffs(supply);
    const reports = await exchange(() => children.step(cutoffs, key));
    children.communicator.timer.enter('skin');
    if (children.total >= NONE)
      throw new CapacityError(`the skin can have ${formatCount(NONE - 1)} children`);
    this.skin.step(reports, key);
    this.done = step;
    this.membranes += sum(reports.map(({ growth }) => growth));
    this.bytes += sum(reports.map(({ bytes }) => bytes));
    this.#takeStock(reports.some(({ isLive }) => isLive));
    if (recordEvery && step % recordEvery === 0) onRecords?.([await this.observe()]);
  }

  observe(): Promise<RecordRow> {
    return Promise.resolve({ step: this.done, values: [this.membranes], traces: [] });
  }
}
