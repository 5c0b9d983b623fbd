// What the coordinator asks of an agent about its roaming replicas, and what agents send each other of them.
import * as v from 'valibot';
import { call } from '../../wire/calls.js';
import { doubles, floats, list, upTo, whole, words } from '../../wire/schema.js';

/** Replaces the agent's replicas by those with the ids from `first` to before `end`. It makes room for `expected`. */
export const POPULATE = call(
  'populate',
  { population: whole, first: whole, end: whole, expected: whole, nextId: whole },
  {},
  { mayBeRefused: true },
);

/** The values of these are [column][replica]. */
const rows = { population: whole, ids: words, columns: words, values: floats };

/** Adds replicas, whose other columns are 0. */
export const ADD_ROWS = call('addRows', rows, {}, { phase: 'transfer', mayBeRefused: true });

/** The agent must hold them all. */
export const WRITE_ROWS = call('writeRows', rows, {}, { phase: 'transfer' });

/** With `isPast`, of the replicas as the last step found them. */
const from = { population: whole, firstId: whole, isPast: v.boolean() };

/** Those of the agent's replicas whose ids lie before `endId`, in ascending order. */
export const READ_ROWS = call(
  'readRows',
  { ...from, endId: whole, columns: words },
  { ids: words, values: floats },
  { phase: 'transfer' },
);

/** Those of the agent's replicas whose id is among these ascending ones, or has a hash below the limit. They come in no order. */
export const GATHER_ROWS = call(
  'gatherRows',
  { population: whole, ids: words, hashBelow: upTo(2 ** 32), columns: words },
  { ids: words, values: floats },
  { phase: 'transfer' },
);

/** The last `endId` that would give no more than so many. */
export const END_OF_ROWS = call('endOfRows', { ...from, most: whole }, { endId: whole });

/** survey.ts says what the rows are. */
export const SURVEY = call(
  'survey',
  { population: whole, firstColumn: whole, columnCount: whole, withHash: v.boolean() },
  { rows: doubles },
);

/** The positions of some replicas from all over the agent's part, as [axis][replica]. */
export const SAMPLE = call('sample', { population: whole, most: whole }, { positions: doubles });

/** Boxes are [box][axis][low, high]. A population without a position has one axis: the rest of the id by `ID_BASE`. */
export const REGIONS = call(
  'regions',
  {
    rank: whole,
    agentCount: whole,
    /** For each roaming population in turn. */
    maps: list(
      v.object({
        /** A box for each agent. Together they fill the space. */
        owned: doubles,
        /** Where replicas are sensed from some agent, and which agent that is, in ascending order. */
        wanted: doubles,
        wanters: words,
      }),
    ),
  },
  {},
);

/** From one agent to another: a piece of some lists, and how many records each has. */
export const PARCEL = v.object({ step: whole, counts: list(whole), values: v.union([floats, words]) });
