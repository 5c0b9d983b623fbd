// A configuration as CSV.
import { chargeOfKind, labelOfKind } from '../../active/model/system.js';
import { csvCell, csvHeader } from '../csv.js';
import { CHARGE_NUMBERS, MEMBRANE_COLUMNS, type WriteMembranes } from './membrane-rows.js';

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
