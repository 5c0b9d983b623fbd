// Tells each agent what it needs in order to sense: its links, and with whom it exchanges which values.
import { addTo, concatenated } from '../../src/base/collections.js';
import { hasRegions, type AgentPlan, type Plan } from '../../src/numerical/compiler/plan.js';
import { BLOCK_SIZE, type BlockRange } from '../../src/numerical/engines/blocks.js';
import { LINK_ARRAYS, LINKS, ROUTE, WANTS } from '../../src/numerical/messages.js';
import { partOf } from '../../src/numerical/neighbours/links/lists.js';
import { WANT_WORDS, type Route, type Wants } from '../../src/numerical/neighbours/routes.js';
import { steppedIdsOf } from '../../src/numerical/neighbours/sections.js';
import type { ReplyOf } from '../../src/wire/calls.js';
import { allDone, type Communicator } from '../../src/wire/communicator.js';
import { connectPairs, type Pair } from '../../src/wire/mesh.js';
import { PiecePace } from '../piece-pace.js';
import type { Split } from './split.js';

export async function sendLinks(
  communicator: Communicator,
  plan: Plan,
  agent: number,
  ranges: readonly BlockRange[],
): Promise<void> {
  const pace = new PiecePace(communicator);
  for (const [population, own] of plan.agents.populations.entries()) {
    const [{ sensing }, { first, end }] = [own, steppedIdsOf(own, ranges[population], { bands: [] })];
    for (const [list, { columnCount }] of sensing?.lists.entries() ?? []) {
      const part = partOf({ ...plan.links[population][list], firstId: 0 }, columnCount, first, end - first);
      for (const array of LINK_ARRAYS) {
        const { length } = part[array];
        for (let offset = 0; offset < length;) {
          const piece = part[array].subarray(offset, offset + pace.sizeFor(agent));
          await pace.ask(
            agent,
            LINKS,
            { population, list, array, length, offset, piece },
            () => piece.length,
          );
          offset += piece.length;
        }
      }
    }
  }
}

/** Cuts an agent's wants by the agents that hold them. Gives nothing if they are malformed. */
export function wantsByHolder(
  { populations }: AgentPlan,
  split: Split,
  wants: Wants,
): Map<number, Wants> | undefined {
  const byHolder = new Map<number, number[]>();
  let holder = 0;
  for (let at = 0; at < wants.length; at += WANT_WORDS) {
    const [section, population, end] = [wants[at], wants[at + 1], wants[at + 3]];
    if (!(end <= (populations.at(population)?.count ?? 0))) return undefined;
    const ranges = split[population];
    for (let first = wants[at + 2]; first < end;) {
      // Wants mostly ascend, so the search goes on from the last holder.
      if (first < ranges[holder].first * BLOCK_SIZE) holder = 0;
      while (first >= ranges[holder].end * BLOCK_SIZE) holder++;
      const until = Math.min(end, ranges[holder].end * BLOCK_SIZE);
      for (const word of [section, population, first, until]) addTo(byHolder, holder, word);
      first = until;
    }
  }
  return new Map(Array.from(byHolder, ([agent, words]) => [agent, Uint32Array.from(words)]));
}

const NO_WANTS = new Uint32Array(0);

/** `wanted` is [agent that wants][agent that holds]. Gives each agent's routes. */
function routesOf(wanted: readonly ReadonlyMap<number, Wants>[]): Route[][] {
  const partners = wanted.map((byHolder) => new Set(byHolder.keys()));
  wanted.forEach((byHolder, agent) => byHolder.forEach((_, holder) => partners[holder].add(agent)));
  return partners.map((own, agent) =>
    Array.from(own, (other) => ({
      ...(other !== agent && { peer: other }),
      sent: wanted[other].get(agent) ?? NO_WANTS,
      received: wanted[agent].get(other) ?? NO_WANTS,
    })),
  );
}

async function wantsOfAgent(communicator: Communicator, pace: PiecePace, agent: number): Promise<Wants> {
  const next = (offset: number): Promise<ReplyOf<typeof WANTS>> =>
    pace.ask(agent, WANTS, { offset, most: pace.sizeFor(agent) }, ({ piece }) => piece.length);
  const pieces: Wants[] = [];
  for (let [offset, length] = [0, 1]; offset < length;) {
    const reply = await next(offset);
    if (reply.piece.length === 0) communicator.expectLength(agent, reply, offset);
    pieces.push(reply.piece);
    [offset, length] = [offset + reply.piece.length, reply.length];
  }
  return concatenated(Uint32Array, pieces);
}

async function sendRoutes(pace: PiecePace, agent: number, own: readonly Route[]): Promise<void> {
  const routes = own.map((route) => ({ ...route, sent: route.sent.length, received: route.received.length }));
  const wants = concatenated(
    Uint32Array,
    own.flatMap(({ sent, received }) => [sent, received]),
  );
  let offset = 0;
  do {
    const piece = wants.subarray(offset, offset + pace.sizeFor(agent));
    await pace.ask(agent, ROUTE, { routes, offset, piece }, () => piece.length);
    offset += piece.length;
  } while (offset < wants.length);
}

/** Gives whether any agents now wait for each other. A roaming replica may go from any agent to any other. */
export async function routeHalos(
  communicator: Communicator,
  plan: AgentPlan,
  split: Split,
): Promise<boolean> {
  const pace = new PiecePace(communicator);
  const wanted = await allDone(
    communicator.agents.map((_, agent) => wantsOfAgent(communicator, pace, agent)),
  );
  const routes = routesOf(
    wanted.map((wants, agent) => {
      const byHolder = wantsByHolder(plan, split, wants);
      if (!byHolder) throw communicator.distrust(agent, 'it wants replicas that there are not');
      return byHolder;
    }),
  );
  const peersOf = (own: readonly Route[]): number[] =>
    hasRegions(plan) ? [...routes.keys()] : own.map(({ peer = -1 }) => peer);
  const pairs = routes.flatMap((own, agent) =>
    peersOf(own).flatMap((peer): Pair[] => (peer > agent ? [[agent, peer]] : [])),
  );
  await connectPairs(communicator, pairs);
  await allDone(routes.map((own, agent) => sendRoutes(pace, agent, own)));
  return pairs.length > 0;
}
