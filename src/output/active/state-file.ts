// `--state` for active membranes.
import type { MembraneReader } from '../../../coordinator/active/reader.js';
import { pieceOf, type Piece } from '../../active/model/pieces.js';
import type { ActiveSystem } from '../../active/model/system.js';
import { flagPlace } from '../../base/errors.js';
import { prepareToWrite, writeWhole } from '../../base/files/write.js';
import { unknownName } from '../../base/problems.js';
import { flagText } from '../../base/text.js';
import { stateFormatOf, type StateFiles } from '../outcome.js';
import { membraneRows } from './membrane-rows.js';
import { writeMembranes } from './state-csv.js';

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

async function* piecesOf(reader: MembraneReader): AsyncGenerator<Piece> {
  yield pieceOf([await reader.skin()]);
  yield* reader.pieces();
}

export function membraneFile(
  path: string,
  system: ActiveSystem,
  objects?: readonly string[],
): StateFiles<MembraneReader> {
  const format = stateFormatOf(path);
  const shown = objectsNamed(system, objects);
  prepareToWrite(path, flagPlace('--state', path));
  return {
    paths: [path],
    async write(reader) {
      const writeRows = format === 'csv' ? writeMembranes : (await import('./state-arrow.js')).writeMembranes;
      await writeWhole(path, (write) =>
        writeRows(write, system, membraneRows(piecesOf(reader), system, shown)),
      );
    },
  };
}
