// Checks the coordinator's requests about active membranes, and passes them to the engine.
import type { ActivePartition, OpenActivePartition, Span, Turn } from '../../src/active/engines/engine.js';
import { countsOf, multisetOf, type Counts } from '../../src/active/model/multisets.js';
import { unpackRules } from '../../src/active/model/packed-rules.js';
import { outermostKinds } from '../../src/active/model/pieces.js';
import type { Multiset } from '../../src/active/model/system.js';
import type { PhaseTimer } from '../../src/base/timing/phases.js';
import type { Reply, RequestOf } from '../../src/wire/messages.js';

export type MembraneRequest = RequestOf<'claim' | 'step' | `${'read' | 'insert' | 'keep' | 'hash'}Membranes`>;

export class HeldMembranes {
  private constructor(
    readonly partition: ActivePartition,
    private readonly setup: RequestOf<'loadMembranes'>,
  ) {}

  static async open(
    setup: RequestOf<'loadMembranes'>,
    open: OpenActivePartition,
    timer: PhaseTimer,
  ): Promise<HeldMembranes> {
    return new HeldMembranes(await open({ ...setup, rules: unpackRules(setup.rules, setup) }, timer), setup);
  }

  #own(span: Span): Span {
    if (span.end > this.partition.count) throw new Error("the membranes asked for are not this agent's");
    return span;
  }

  #turn(turn: Turn): Turn {
    const isSound =
      turn.position + this.partition.count <= turn.total && this.setup.isRandom === (turn.key !== undefined);
    if (!isSound) throw new Error('a step is malformed');
    return turn;
  }

  #objects(counts: Counts): Multiset {
    if (counts.keys.some((object) => object >= this.setup.objectCount))
      throw new Error('an object is unknown');
    return multisetOf(counts);
  }

  async handle(request: MembraneRequest): Promise<Reply> {
    const { partition } = this;
    switch (request.kind) {
      case 'step': {
        const report = await partition.step(this.#turn(request.turn), this.#objects(request.cutoffs));
        const [taken, given, census] = [report.taken, report.given, report.census].map(countsOf);
        return { kind: 'step', ...report, taken, given, census };
      }
      case 'claim': {
        const { turn, span, supply } = request;
        const { taken, ends } = await partition.claim(
          this.#turn(turn),
          this.#own(span),
          this.#objects(supply),
        );
        return { kind: 'claim', taken: countsOf(taken), ends: countsOf(ends) };
      }
      case 'readMembranes':
        return {
          kind: request.kind,
          piece: await partition.read(this.#own(request.span), Math.max(1, request.size)),
        };
      case 'insertMembranes': {
        const { at, piece } = request;
        if (at > partition.count || !outermostKinds(piece, this.setup))
          throw new Error('a piece is malformed');
        return { kind: request.kind, isLive: await partition.insert(at, piece) };
      }
      case 'keepMembranes':
        await partition.keep(this.#own(request.span));
        return { kind: request.kind };
      case 'hashMembranes':
        return { kind: request.kind, hash: await partition.hash(request.position) };
    }
  }
}
