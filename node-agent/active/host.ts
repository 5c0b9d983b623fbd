// Checks the coordinator's requests about active membranes, and passes them to the engine.
import type { ActivePartition, Span, Turn } from '../../src/active/engines/engine.js';
import { ACTIVE_ENGINES } from '../../src/active/engines/open.js';
import {
  CLAIM,
  HASH_MEMBRANES,
  INSERT_MEMBRANES,
  KEEP_MEMBRANES,
  LOAD_MEMBRANES,
  READ_MEMBRANES,
  STEP_MEMBRANES,
} from '../../src/active/messages.js';
import { countsOf, multisetOf, type Counts } from '../../src/active/model/multisets.js';
import { unpackRules } from '../../src/active/model/packed-rules.js';
import { outermostKinds } from '../../src/active/model/pieces.js';
import type { Multiset } from '../../src/active/model/system.js';
import { checked, handler, type Handler, type RequestOf } from '../../src/wire/calls.js';
import type { OpenHost } from '../host.js';

function handlersOf(partition: ActivePartition, setup: RequestOf<typeof LOAD_MEMBRANES>): Handler[] {
  function own(span: Span): Span {
    if (span.end > partition.count) throw new Error("the membranes asked for are not this agent's");
    return span;
  }
  function sound(turn: Turn): Turn {
    if (turn.position + partition.count > turn.total || setup.isRandom !== (turn.key !== undefined))
      throw new Error('a step is malformed');
    return turn;
  }
  function objectsOf(counts: Counts): Multiset {
    if (counts.keys.some((object) => object >= setup.objectCount)) throw new Error('an object is unknown');
    return multisetOf(counts);
  }
  return [
    handler(STEP_MEMBRANES, async ({ turn, cutoffs }) => {
      const report = await partition.step(sound(turn), objectsOf(cutoffs));
      const [taken, given, census] = [report.taken, report.given, report.census].map(countsOf);
      return { ...report, taken, given, census };
    }),
    handler(CLAIM, async ({ turn, span, supply }) => {
      const { taken, ends } = await partition.claim(sound(turn), own(span), objectsOf(supply));
      return { taken: countsOf(taken), ends: countsOf(ends) };
    }),
    handler(READ_MEMBRANES, async ({ span, size }) => ({
      piece: await partition.read(own(span), Math.max(1, size)),
    })),
    handler(INSERT_MEMBRANES, async ({ at, piece }) => {
      if (at > partition.count || !outermostKinds(piece, setup)) throw new Error('a piece is malformed');
      return { isLive: await partition.insert(at, piece) };
    }),
    handler(KEEP_MEMBRANES, ({ span }) => Promise.resolve(partition.keep(own(span))).then(() => ({}))),
    handler(HASH_MEMBRANES, async ({ position }) => ({ hash: await partition.hash(position) })),
  ];
}

export const activeHost =
  (engines = ACTIVE_ENGINES): OpenHost =>
  (message) => {
    const setup = checked(LOAD_MEMBRANES.request, message);
    return async (timer) => {
      const partition = await engines[setup.backend](
        { ...setup, rules: unpackRules(setup.rules, setup) },
        timer,
      );
      return {
        device: partition.device,
        handlers: handlersOf(partition, setup),
        get sharedBytes() {
          return partition.sharedBytes ?? 0;
        },
        close: () => partition.close(),
      };
    };
  };
