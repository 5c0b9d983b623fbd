// The configuration after a run, while the agents still hold it.
import type { Piece } from '../../src/active/model/pieces.js';
import type { Membrane } from '../../src/active/model/system.js';
import type { ReadFinal } from '../dynamics.js';
import type { ActiveResult } from './result.js';
import type { ActiveState } from './state.js';

export class MembraneReader {
  constructor(
    readonly result: ActiveResult,
    private readonly read: ReadFinal<ActiveState>,
  ) {}

  /** Without its children. */
  skin(): Promise<Membrane> {
    return this.read(({ skin }) => Promise.resolve(skin.membrane));
  }

  /** The skin's children, in order. */
  async *pieces(): AsyncGenerator<Piece> {
    const total = await this.read(({ children }) => Promise.resolve(children.total));
    for (let index = 0; index < total;) {
      const { piece, count } = await this.read(({ bulk }) => bulk.pieceFrom(index));
      yield piece;
      index += count;
    }
  }
}
