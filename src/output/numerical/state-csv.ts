// The final state as CSV.
import type { StatePiece } from '../../../coordinator/numerical/result.js';
import { csvHeader, csvNumber } from '../csv.js';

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
