// What the coordinator asks of an agent that takes whole runs of one plan, skins and all.
import * as v from 'valibot';
import { PRECISIONS } from '../../kernel/precision.js';
import { call, type ReplyOf, type RequestOf } from '../../wire/calls.js';
import { doubles, list, placed, text, whole, words } from '../../wire/schema.js';
import { agentPlan, kernel } from '../messages.js';

const positive = v.pipe(whole, v.minValue(1));

const slots = list(list(whole));

const maybeSlots = list(
  v.pipe(
    v.nullish(whole),
    v.transform((slot) => slot ?? undefined),
  ),
);

const skin = v.object({
  precision: v.picklist(PRECISIONS),
  /** A run's settings follow these. */
  columnCount: whole,
  ...{ initialize: kernel, begin: kernel, end: kernel, record: kernel },
  stepSlots: slots,
  observeSlots: slots,
  astraySlots: maybeSlots,
  countSlots: maybeSlots,
  lateSlots: v.optional(list(v.object({ up: whole, observed: whole }))),
  carriedCount: whole,
  hasLookahead: v.boolean(),
});

const downward = v.variant('kind', [
  v.object({ kind: v.literal('living'), population: whole, part: v.picklist(['high', 'low']) }),
  v.object({ kind: v.literal('total'), slot: whole }),
  v.object({ kind: v.picklist(['varied', 'variable', 'share']) }),
]);

const batchPlan = v.object({
  agents: agentPlan,
  skin,
  exchange: v.object({ down: list(downward) }),
  /** The most of a run. */
  steps: whole,
  /** Of a run's settings: the varied values, and then the parts of its draws' keys. */
  valueCount: whole,
  keyCount: whole,
  /** The values are [row][column]. */
  series: list(v.object({ firstColumn: whole, cycle: positive, columnCount: positive, values: doubles })),
  /** These two are by population. The values of the presets are [column][replica]. */
  presets: list(v.object({ columns: words, values: doubles })),
  links: list(list(v.object({ starts: words, members: words, values: doubles }))),
});

export type BatchPlan = v.InferOutput<typeof batchPlan>;

/** `runCount` is how many runs it is to expect at once, and `width` how many it takes to keep the agent busy. */
export const LOAD_BATCH = call(
  'loadBatch',
  { ...placed, plan: batchPlan, runCount: positive },
  { device: text, width: positive },
  { mayBeRefused: true },
);

/** How a run ended, by the numbers of an experiment's outcomes, in which all from 4 on have failed. One that is `astray` adds the rank of its population, and has the replica's id as its first value. */
export const RUN_ENDINGS = { outgrown: 0, steps: 1, stop: 2, blocked: 4, astray: 5 } as const;

/** A run's number is its setting's rank times `seedCount`, plus its seed's. */
const chunk = v.object({
  /** [setting][value]. Left out, they are the agent's own candidates, from `firstCandidate` on. */
  settings: v.optional(doubles),
  firstCandidate: whole,
  settingCount: positive,
  /** [seed][part] */
  keys: doubles,
  seedCount: positive,
  /** Those to run, if not all. */
  runs: v.optional(words),
});

/**
 * Gives the runs that have ended since the last answer. That comes when all have, or after a moment. A chunk may come only
 * when all of the last have been given. The values are [run][recorded value].
 */
export const ADVANCE = call(
  'advance',
  { chunk: v.optional(chunk) },
  { runs: words, steps: words, endings: words, values: doubles },
  { mayBeRefused: true },
);

export type Chunk = NonNullable<RequestOf<typeof ADVANCE>['chunk']>;

export type Ended = ReplyOf<typeof ADVANCE>;

/** The first generation comes of the genetics, and each later one of the last one's scores. */
export const BREED = call(
  'breed',
  {
    genetics: v.optional(
      v.object({
        genes: list(v.object({ isRange: v.boolean(), values: doubles })),
        size: positive,
        key: v.tuple([whole, whole]),
      }),
    ),
    scores: v.optional(v.object({ failures: v.optional(words), costs: doubles, best: whole })),
  },
  {},
  { mayBeRefused: true },
);

/** Their genes, as [candidate][gene]. */
export const CANDIDATES = call(
  'candidates',
  { first: whole, count: positive },
  { words },
  { phase: 'transfer' },
);
