// The fast engines, for a skin whose children have none. This is their part on the host, which both share.
import { addHash, type Hash } from '../../model/hashes.js';
import { add, addAll, none } from '../../model/multisets.js';
import { PieceBuilder, type Piece } from '../../model/pieces.js';
import type { RuleBook } from '../../model/rule-book.js';
import { kindOf, type Multiset } from '../../model/system.js';
import type { ActivePartition, Claims, Span, StepReport, Turn } from '../engine.js';
import { hold, launchesOver, takeStatus, type HeldChunk } from './chunks.js';
import { Contest } from './contest.js';
import { FLAG, GIVEN, STATUS, strideOf, wordsOf, type JobResult, type Machine } from './machine.js';
import { pack, Unpacker } from './packing.js';
import { isUnfit, Relayout } from './relayout.js';
import { tallyStarts, type RuleTable } from './rule-table.js';
import { givenFor } from './send-ins.js';

const NOTHING_GIVEN = new Uint32Array(GIVEN.words);

export class FlatPartition<Memory> implements ActivePartition {
  readonly #relayout: Relayout<Memory>;
  readonly #unpacker: Unpacker;
  #chunks: HeldChunk<Memory>[] = [];
  #steppedWords = 0;
  /** Whether the headers hold the random choices of the coming step. */
  #hasDrawn = false;

  constructor(
    private readonly machine: Machine<Memory>,
    private readonly book: RuleBook,
    private readonly table: RuleTable,
    private readonly tallySize: number,
  ) {
    this.#relayout = new Relayout(machine);
    this.#unpacker = new Unpacker(table, machine.lanes);
  }

  get device(): string {
    return this.machine.description;
  }

  get sharedBytes(): number | undefined {
    return this.machine.sharedBytes;
  }

  get count(): number {
    return this.#chunks.reduce((sum, { count }) => sum + count, 0);
  }

  async #run(
    kernel: 'step' | 'select',
    chunks: readonly HeldChunk<Memory>[],
    position: number,
    given: Uint32Array,
  ): Promise<JobResult> {
    const over = launchesOver(chunks, position, () => STATUS.words);
    const tallySize = kernel === 'step' ? this.tallySize : undefined;
    const done = await this.machine.run({ kernel, given, tallySize, ...over });
    for (const { chunk, result } of over.launches) {
      chunk.flags = 0;
      this.#steppedWords += takeStatus(chunk, done.results, result);
    }
    return done;
  }

  /** Gives whether anything was moved. */
  async #fit(): Promise<boolean> {
    const wasUnfit = this.#chunks.some(isUnfit);
    while (this.#chunks.some(isUnfit)) this.#chunks = await this.#relayout.of(this.#chunks);
    return wasUnfit;
  }

  /** Random choices depend on a membrane's position, so unlike declared ones they cannot be made a step ahead. */
  async #draw(turn: Turn): Promise<void> {
    if (!this.table.isRandom || this.#hasDrawn) return;
    do await this.#run('select', this.#chunks, turn.position, givenFor(turn, new Map(), this.book));
    while (await this.#fit());
    this.#hasDrawn = true;
  }

  async claim(turn: Turn, span: Span, supply: Multiset): Promise<Claims> {
    await this.#draw(turn);
    const contest = new Contest(this.machine, this.#chunks, this.book, turn, supply);
    await contest.settle(span);
    return contest.claims;
  }

  async step(turn: Turn, cutoffs: ReadonlyMap<number, number>): Promise<StepReport> {
    await this.#draw(turn);
    this.#hasDrawn = false;
    const before = this.count;
    const { tally } = await this.#run(
      'step',
      this.#chunks,
      turn.position,
      givenFor(turn, cutoffs, this.book),
    );
    await this.#fit();
    const bytes = 4 * (this.#steppedWords + this.#relayout.words);
    this.#steppedWords = this.#relayout.words = 0;
    const isLive = this.#chunks.some(({ flags }) => flags & FLAG.isLive);
    return { ...this.#effectsOf(tally), growth: this.count - before, isLive, bytes };
  }

  /** All that a rule other than evolution does outside its membrane follows from how often it was applied. */
  #effectsOf(tally: JobResult['tally']): Pick<StepReport, 'taken' | 'given' | 'census'> {
    const [taken, given, census] = [none(), none(), none()];
    const starts = tallyStarts(this.table);
    for (const [index, times] of tally) {
      if (index < starts.rules) add(given, index, times);
      else if (index >= starts.charges) {
        const [kind, charge] = [Math.floor((index - starts.charges) / 3), (index - starts.charges) % 3];
        add(census, kind, -times);
        add(census, kind - (kind % 3) + charge, times);
      } else {
        const rule = this.book.rules[index - starts.rules];
        const { type, label, outcomes } = rule;
        if (type === 'sendIn') add(taken, rule.object, times);
        if (type === 'sendOut' || type === 'dissolution') addAll(given, outcomes[0].products, times);
        if (type === 'dissolution' || type === 'division') add(census, kindOf(rule), -times);
        if (type === 'division')
          for (const { charge } of outcomes) add(census, kindOf({ label, charge }), times);
      }
    }
    return { taken, given, census };
  }

  async read(span: Span, size: number): Promise<Piece> {
    const [{ lanes }, builder] = [this.machine, new PieceBuilder()];
    for (const { chunk, first, end } of launchesOver(this.#chunks, 0, () => 0, span).launches) {
      const stride = strideOf(chunk);
      const [from, to] = [
        first - (first % lanes),
        Math.min(end, first + Math.ceil((size - builder.size) / stride)),
      ];
      const words = await this.machine.read(
        chunk.memory,
        from * stride,
        wordsOf({ ...chunk, count: to }, lanes),
      );
      this.#unpacker.unpack(words, chunk, { first: first - from, end: to - from }, builder);
      if (to < end || builder.size >= size) break;
    }
    return builder.finish();
  }

  async insert(at: number, piece: Piece): Promise<boolean> {
    const { machine } = this;
    const added: HeldChunk<Memory>[] = [];
    try {
      for (const { shape, words } of pack(piece, this.table, machine)) {
        added.push(hold({ ...shape, memory: await machine.allocate(words.length) }));
        await machine.write(added[added.length - 1].memory, words);
      }
    } catch (error) {
      for (const { memory } of added) machine.free(memory);
      throw error;
    }
    const before = launchesOver(this.#chunks, 0, () => 0, { first: 0, end: at }).launches;
    if (before.some(({ chunk, end }) => end < chunk.count)) throw new Error('a piece cannot go there');
    this.#chunks = this.#chunks.slice(0, before.length).concat(added, this.#chunks.slice(before.length));
    await this.#run('select', added, 0, NOTHING_GIVEN);
    // They are laid out with their neighbours, and with room to grow, once all pieces are there.
    for (const chunk of added) chunk.flags |= FLAG.isUnfit;
    return added.some(({ flags }) => flags & FLAG.isLive);
  }

  async keep(span: Span): Promise<void> {
    const kept = new Map(
      launchesOver(this.#chunks, 0, () => 0, span).launches.map((part) => [part.chunk, part]),
    );
    for (const chunk of this.#chunks) if (!kept.has(chunk)) this.machine.free(chunk.memory);
    for (const { chunk, first, end } of kept.values()) {
      chunk.span = { first, end };
      if (end - first < chunk.count) chunk.flags |= FLAG.isUnfit;
    }
    this.#chunks = [...kept.keys()];
    await this.#fit();
    this.#hasDrawn = false;
    this.#steppedWords = this.#relayout.words = 0;
  }

  async hash(position: number): Promise<Hash> {
    const over = launchesOver(this.#chunks, position, () => STATUS.words);
    const { results } = await this.machine.run({ kernel: 'hash', given: NOTHING_GIVEN, ...over });
    const sum: Hash = [0, 0];
    for (const { chunk, result } of over.launches) {
      takeStatus(chunk, results, result);
      addHash(sum, [results[result + 1], results[result + 2]]);
    }
    return sum;
  }

  close(): void {
    this.machine.close();
  }
}
