// The final state as CSV.
import type { StatePiece } from '../../coordinator/result.js';
import { chargeOfKind, labelOfKind } from '../active/model/system.js';
import { CHARGE_NUMBERS, MEMBRANE_COLUMNS, type WriteMembranes } from './active/membrane-rows.js';
import { csvCell, csvHeader, csvNumber } from './csv.js';

export async function writeReplicas(
  write: (text: string) => void,
  names: readonly string[],
  pieces: AsyncIterable<StatePiece>,
): Promise<void> {
  write(csvHeader(['id', ...names]));
  for await (const { firstId, count, values } of pieces) {
    let text = '';
    for (let replica = 0; replica < count; replica++) {
      const cells = [String(firstId + replica)];
      for (let at = replica; at < values.length; at += count) cells.push(csvNumber(values[at]));
      text += `${cells.join()}\n`;
    }
    write(text);
  }
}

export const writeMembranes: WriteMembranes = async (write, system, batches) => {
  const [labels, names] = [system.labels, [...system.objects, '']].map((texts) => texts.map(csvCell));
  write(csvHeader(MEMBRANE_COLUMNS));
  for await (const { membranes, parents, kinds, objects, counts } of batches) {
    const lines = membranes.map((membrane, row) => {
      const [label, charge] = [labels[labelOfKind(kinds[row])], CHARGE_NUMBERS[chargeOfKind(kinds[row])]];
      return `${membrane},${parents[row] < 0 ? '' : parents[row]},${label},${charge},${names[objects[row]]},${counts[row]}\n`;
    });
    write(lines.join(''));
  }
};
