// What the agents send each other for a force. Each message goes from all to all, as lists of words.
import type { Numbers } from '../../base/collections.js';
import type { FloatArray } from '../../kernel/precision.js';
import { swapParcels, type Mesh } from '../roaming/parcels.js';
import { BODY_WIDTH, type Bodies, type Reals } from './tree.js';

const wordsOf = ({ buffer, byteOffset, byteLength }: Numbers): Uint32Array =>
  new Uint32Array(buffer, byteOffset, byteLength / 4);

export class Exchange {
  readonly rank: number;
  readonly agentCount: number;

  /** Without a mesh, the agent is alone. */
  constructor(
    private readonly mesh: Mesh | undefined,
    private readonly step: number,
  ) {
    [this.rank, this.agentCount] = [mesh?.rank ?? 0, mesh?.agentCount ?? 1];
  }

  /** Gives, by agent, what each has for this one. That includes this one. All send the same kinds of lists. */
  async swap<const Lists extends readonly Numbers[]>(listsFor: (agent: number) => Lists): Promise<Lists[]> {
    const [{ mesh, step, rank }, own] = [this, listsFor(this.rank)];
    if (!mesh) return [own];
    const widths = own.map(({ BYTES_PER_ELEMENT }) => BYTES_PER_ELEMENT / 4);
    const received = await swapParcels<Uint32Array>(mesh, { step, Kind: Uint32Array, widths }, (peer) =>
      listsFor(peer).map(wordsOf),
    );
    const typed = (words: Uint32Array, list: number): Numbers =>
      own[list] instanceof Uint32Array
        ? words
        : new (own[list] instanceof Float32Array ? Float32Array : Float64Array)(words.slice().buffer);
    return received.map((lists) => lists.map(typed) as readonly Numbers[] as Lists).toSpliced(rank, 0, own);
  }

  /** For lists that are the same for all, and as long on every agent. */
  async share(numbers: Float64Array): Promise<Float64Array[]> {
    const all = (await this.swap(() => [numbers])).map(([each]) => each);
    if (all.some(({ length }) => length !== numbers.length))
      throw new Error('a peer has sent too many numbers, or too few');
    return all;
  }
}

export function bodiesOf(values: FloatArray, ids: Uint32Array): Bodies {
  if (values.length !== BODY_WIDTH * ids.length) throw new Error('a peer has sent bodies that are malformed');
  return { values, ids };
}

export const noBodies = (Kind: Reals): Bodies => ({ values: new Kind(0), ids: new Uint32Array(0) });
