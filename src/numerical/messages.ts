// What the coordinator asks of an agent that holds replicas.
import * as v from 'valibot';
import { MAX_COUNT } from '../base/limits.js';
import { PRECISIONS } from '../kernel/precision.js';
import { call } from '../wire/calls.js';
import {
  bytes,
  doubles,
  floats,
  integer,
  list,
  placed,
  range,
  text,
  upTo,
  whole,
  words,
} from '../wire/schema.js';
import { MAX_LAUNCH_STEPS } from './engines/engine.js';

export const kernel = v.object({
  codes: bytes,
  operands: words,
  constants: doubles,
  storedColumns: words,
  storedValues: words,
  outputs: list(v.object({ value: whole, reduction: v.picklist(['sum', 'min', 'max']) })),
});

const finite = v.pipe(v.number(), v.finite());

const positive = v.pipe(whole, v.minValue(1));

const sensing = v.object({
  published: list(whole),
  reaches: list(
    v.object({
      ...{ of: whole, slope: finite, least: finite, most: finite, isCyclic: v.boolean() },
      layers: v.optional(v.object({ size: positive, shift: integer })),
    }),
  ),
  lists: list(
    v.object({
      of: whole,
      columnCount: whole,
      readsMembers: v.boolean(),
      meanMembers: finite,
      mostMembers: whole,
    }),
  ),
  banded: list(whole),
  everyone: list(whole),
  searches: list(
    v.object({
      view: whole,
      axes: list(v.object({ reach: finite, mostCells: positive })),
      radius: v.optional(finite),
      meanMembers: finite,
    }),
  ),
  interior: v.optional(
    v.object({
      step: kernel,
      least: v.pipe(integer, v.maxValue(0)),
      most: whole,
      axes: list(v.object({ sites: positive, first: whole, end: whole })),
    }),
  ),
});

const cellAxis = v.object({
  origin: finite,
  scale: finite,
  period: positive,
  mostCells: positive,
  seams: v.optional(v.tuple([finite, finite])),
});

const roaming = v.object({
  idCount: whole,
  position: list(whole),
  views: list(v.object({ axes: list(cellAxis), columns: list(whole), isSensed: v.boolean() })),
  life: v.optional(v.object({ settle: kernel, divides: v.boolean(), countOutput: whole })),
});

const force = v.object({
  ...{
    of: whole,
    softening: finite,
    error: finite,
    cycle: positive,
    axisCount: positive,
    firstColumn: whole,
  },
  box: v.optional(list(v.object({ origin: finite, size: finite }))),
  sourceCount: whole,
  readsPotential: v.boolean(),
  sources: kernel,
  targets: kernel,
});

const held = { ranges: list(range), bands: v.optional(list(list(range))) };

export const agentPlan = v.object({
  precision: v.picklist(PRECISIONS),
  givenCount: whole,
  populations: list(
    v.object({
      count: whole,
      variableCount: whole,
      columnCount: whole,
      initialize: kernel,
      step: kernel,
      observe: kernel,
      trace: v.object({ replicas: list(whole), columns: list(whole) }),
      sensing: v.optional(sensing),
      roaming: v.optional(roaming),
      forces: v.optional(list(force)),
    }),
  ),
});

export const LOAD = call(
  'load',
  { ...placed, plan: agentPlan, ...held },
  { device: text },
  { mayBeRefused: true },
);

/** Steps from `firstStep` on. Step 0 gives the replicas their initial values, and has a round to itself. */
export const ROUND = call(
  'round',
  {
    firstStep: upTo(MAX_COUNT + 1),
    steps: upTo(MAX_LAUNCH_STEPS),
    /** [step][slot] */
    given: doubles,
    /** Ascending steps of this round, or the step before it. */
    observeAfter: list(whole),
  },
  {
    /** round-layout.ts says what is where. */
    values: doubles,
    /** For each roaming population in turn: how many replicas the agent has now, and the next id to be given. */
    crowds: v.optional(list(v.object({ count: whole, nextId: whole }))),
    /** What each stage of its forces took. */
    forceSeconds: v.optional(doubles),
  },
);

const blocks = { population: whole, range, columns: words };

/** The values of these two are [column][replica]. */
export const READ = call('read', blocks, { values: floats }, { phase: 'transfer' });
export const WRITE = call('write', { ...blocks, values: floats }, {}, { phase: 'transfer' });

/** Of chosen replicas, whose ids ascend. */
export const GATHER = call(
  'gather',
  { population: whole, ids: words, columns: words },
  { values: floats },
  { phase: 'transfer' },
);

/** Like `READ`, but the published columns are as the last step found them. */
export const RECALL = call('recall', blocks, { values: floats }, { phase: 'transfer' });

export const LINK_ARRAYS = ['starts', 'members', 'values'] as const;

/** A piece of one array of the links that the next `STAGE` needs. `length` is that of the whole array. */
export const LINKS = call(
  'links',
  {
    population: whole,
    list: whole,
    array: v.picklist(LINK_ARRAYS),
    length: whole,
    offset: whole,
    piece: v.union([words, doubles]),
  },
  {},
  { phase: 'transfer', mayBeRefused: true },
);

/** A piece of what the agent senses and does not hold. neighbours/routes.ts says how that is written. */
export const WANTS = call('wants', { offset: whole, most: whole }, { length: whole, piece: words });

/** A piece of the wants that the agent's routes send and receive, one after another. Those give only their lengths. */
export const ROUTE = call(
  'route',
  {
    routes: list(v.object({ peer: v.optional(whole), sent: whole, received: whole })),
    offset: whole,
    piece: words,
  },
  {},
  { mayBeRefused: true },
);

/** From one agent to another: its published values as this step begins. */
export const HALO = v.object({ step: whole, values: floats });

/** Opens a second partition, with the blocks that the two share and all roaming replicas. Writes go there until `SETTLE` keeps one of them. */
export const STAGE = call('stage', held, {}, { mayBeRefused: true });
export const SETTLE = call('settle', { onStaged: v.boolean() }, { device: text });

/** The rows are [column][summary field][subtree]. */
export const SUMMARIZE = call(
  'summarize',
  { population: whole, firstColumn: whole, columnCount: whole, withHash: v.boolean() },
  { rows: doubles },
);
