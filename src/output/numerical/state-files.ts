// `--state`: a row for each replica, and a file for each population.
import { extname } from 'node:path';
import type { SwarmReader } from '../../../coordinator/numerical/reader.js';
import { flagPlace, InputError, tryEach } from '../../base/errors.js';
import { prepareToWrite, writeWhole } from '../../base/files/write.js';
import { flagText, quote } from '../../base/text.js';
import { reportedNames, type SwarmNames } from '../../numerical/model/names.js';
import { fullName, type Swarm } from '../../numerical/model/swarm.js';
import { stateFormatOf, type StateFiles } from '../outcome.js';
import { writeReplicas } from './state-csv.js';

/** By population. A name picks its variable in every population that has it. */
function columnsOf(names: SwarmNames, wanted?: readonly string[]): number[][] {
  if (!wanted) return names.populations.map(({ variables }) => [...variables.keys()]);
  const found = wanted.map((text) => {
    const name = flagText('--state-variables', text);
    const owners = names.populations.filter((own) => own.claims(text) && own.matches(text).length > 0);
    const indices = names.populations.map((own) =>
      owners.length === 0 || owners.includes(own) ? own.find(name) : undefined,
    );
    if (indices.some((index) => index !== undefined)) return indices;
    names.require(name);
    throw new InputError(
      `${quote(text)} is a variable of the skin, and the state has only the replicas'`,
      name.at(),
    );
  });
  return names.populations.map((_, population) => [
    ...new Set(found.flatMap((indices) => indices[population] ?? [])),
  ]);
}

export function replicaFiles(
  path: string,
  swarm: Swarm,
  variables?: readonly string[],
): StateFiles<SwarmReader> {
  const [place, extension, names] = [flagPlace('--state', path), extname(path), reportedNames(swarm)];
  const format = stateFormatOf(path);
  if (names.populations.length === 0) throw new InputError('the scenario has no replicas to write', place);

  const files = columnsOf(names, variables).flatMap((columns, population, { length }) => {
    const own = names.populations[population];
    const file = {
      path: length === 1 ? path : `${path.slice(0, -extension.length)}.${own.owner}${extension}`,
      population,
      columns: Uint32Array.from(columns),
      names: columns.map((index) => fullName(own.variables[index])),
    };
    return variables && columns.length === 0 ? [] : file;
  });
  const paths = files.map((file) => file.path);
  for (const each of paths) prepareToWrite(each, place);

  return {
    paths,
    async write(reader) {
      const writeRows = format === 'csv' ? writeReplicas : (await import('./state-arrow.js')).writeReplicas;
      await tryEach(
        files.map(
          ({ path, population, columns, names }) =>
            () =>
              writeWhole(path, (write) =>
                writeRows(write, names, reader.readState(population, columns), reader.result.precision),
              ),
        ),
      );
    },
  };
}
