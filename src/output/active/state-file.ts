// `--state` for active membranes.
import { pieceOf, type Piece } from '../../active/model/pieces.js';
import type { ActiveSystem, Membrane } from '../../active/model/system.js';
import { flagPlace } from '../../base/errors.js';
import { prepareToWrite, writeWhole } from '../../base/files/write.js';
import { unknownName } from '../../base/problems.js';
import { flagText } from '../../base/text.js';
import { stateFormatOf } from '../outcome.js';
import { membraneRows } from './membrane-rows.js';

const stemOf = (name: string): string => name.split('{', 1)[0];

/** A name without indices stands for all objects that have it. */
function objectsNamed({ objects }: ActiveSystem, wanted?: readonly string[]): number[] {
  // The flag's list was split at the commas between indices too.
  const names = wanted
    ?.join()
    .replaceAll(' ', '')
    .split(/,(?![^{]*\})/);
  const known = new Set(names && [...objects.map(stemOf), ...objects]);
  const unknown = names?.find((name) => !known.has(name));
  if (unknown !== undefined) throw unknownName(flagText('--state-variables', unknown), known, 'object');
  return [...objects.keys()].filter(
    (object) => !names || names.includes(objects[object]) || names.includes(stemOf(objects[object])),
  );
}

export class MembraneFile {
  readonly paths: readonly string[];
  readonly #format: 'csv' | 'arrow';
  readonly #shown: readonly number[];

  constructor(
    path: string,
    private readonly system: ActiveSystem,
    objects?: readonly string[],
  ) {
    this.paths = [path];
    this.#format = stateFormatOf(path);
    this.#shown = objectsNamed(system, objects);
    prepareToWrite(path, flagPlace('--state', path));
  }

  async write(skin: Membrane, children: AsyncIterable<Piece>): Promise<void> {
    const { system } = this;
    const writeMembranes =
      this.#format === 'csv'
        ? (await import('./state-csv.js')).writeMembranes
        : (await import('./state-arrow.js')).writeMembranes;
    async function* pieces(): AsyncGenerator<Piece> {
      yield pieceOf([skin]);
      yield* children;
    }
    await writeWhole(this.paths[0], (write) =>
      writeMembranes(write, system, membraneRows(pieces(), system, this.#shown)),
    );
  }
}
