// `--state`: a row for each replica, and a file for each population.
import { extname } from 'node:path';
import { flagPlace, InputError } from '../model/errors.js';
import type { StatePiece } from '../model/result.js';
import { fullName, reportedPopulations, type Swarm, type Variable } from '../model/swarm.js';
import { formatExact } from '../report/format.js';
import { csvHeader } from './csv.js';
import { prepareToWrite, writeWhole } from './files.js';

async function* linesOf(
  variables: readonly Variable[],
  pieces: AsyncIterable<StatePiece>,
): AsyncGenerator<string> {
  yield csvHeader(['id', ...variables.map(fullName)]);
  for await (const { firstId, count, values } of pieces) {
    let text = '';
    for (let replica = 0; replica < count; replica++) {
      const cells = [String(firstId + replica)];
      for (let at = replica; at < values.length; at += count) cells.push(formatExact(values[at]));
      text += `${cells.join()}\n`;
    }
    yield text;
  }
}

export class StateFiles {
  readonly paths: readonly string[];
  readonly #populations: ReturnType<typeof reportedPopulations>;

  constructor(path: string, swarm: Swarm) {
    const populations = reportedPopulations(swarm);
    const place = flagPlace('--state', path);
    const extension = extname(path);
    if (extension.toLowerCase() !== '.csv')
      throw new InputError('the name of the file must end in .csv', place);
    if (populations.length === 0) throw new InputError('the scenario has no replicas to write', place);
    const stem = path.slice(0, -extension.length);
    this.#populations = populations;
    this.paths = populations.map(({ name }) =>
      populations.length === 1 ? path : `${stem}.${name}${extension}`,
    );
    for (const each of this.paths) prepareToWrite(each, place);
  }

  async write(read: (population: number) => AsyncIterable<StatePiece>): Promise<void> {
    for (const [index, population] of this.#populations.entries()) {
      await writeWhole(this.paths[index], async (write) => {
        for await (const lines of linesOf(population.variables, read(index))) write(lines);
      });
    }
  }
}
