// What all agents send each other in a step, when replicas roam. Each waits for every other, so none can run ahead.
import { concatenated, type Numbers } from '../../base/collections.js';
import { sum } from '../../base/sum.js';
import type { Peers } from '../../wire/peers.js';
import { piecesOfValues } from '../neighbours/exchange.js';
import { PARCEL } from './messages.js';

export interface Mesh {
  readonly peers: Peers;
  /** This agent's. */
  readonly rank: number;
  readonly agentCount: number;
}

/** Some lists of records. `widths` are the numbers in a record of each list, the same for all agents. */
export interface Parcels<Values extends Numbers> {
  readonly step: number;
  readonly Kind: new (length: number) => Values;
  readonly widths: readonly number[];
}

async function receive<Values extends Numbers>(
  peers: Peers,
  peer: number,
  { step, Kind, widths }: Parcels<Values>,
): Promise<Values[]> {
  const pieces: Numbers[] = [];
  let lengths: readonly number[] = [];
  for (let left: number | undefined; left !== 0;) {
    const { values } = await peers.receive(peer, PARCEL, (parcel) => {
      if (left === undefined) lengths = widths.map((width, list) => width * parcel.counts[list]);
      left = (left ?? sum(lengths)) - parcel.values.length;
      return parcel.step === step && parcel.counts.length === widths.length && left >= 0;
    });
    pieces.push(values);
  }
  let at = 0;
  const all = concatenated(Kind, pieces);
  return lengths.map((length) => all.subarray(at, (at += length)) as Values);
}

/** Gives the lists of each other agent, in the order of their ranks. */
export async function swapParcels<Values extends Numbers>(
  { peers, rank, agentCount }: Mesh,
  parcels: Parcels<Values>,
  listsFor: (peer: number) => readonly Values[],
): Promise<Values[][]> {
  const others = Array.from({ length: agentCount - 1 }, (_, turn) => (rank + 1 + turn) % agentCount);
  for (const peer of others) {
    const lists = listsFor(peer);
    const counts = lists.map(({ length }, list) => length / parcels.widths[list]);
    for (const values of piecesOfValues(concatenated(parcels.Kind, lists)))
      await peers.send(peer, { step: parcels.step, counts, values });
  }
  const received: Values[][] = [];
  for (const peer of others.reverse()) received[peer] = await receive(peers, peer, parcels);
  return received.filter((_, peer) => peer !== rank);
}
