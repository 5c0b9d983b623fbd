// An agent's answers about its roaming replicas.
import { concatenated } from '../../src/base/collections.js';
import type { Crowds } from '../../src/numerical/roaming/crowds.js';
import {
  ADD_ROWS,
  END_OF_ROWS,
  GATHER_ROWS,
  POPULATE,
  READ_ROWS,
  REGIONS,
  SAMPLE,
  SURVEY,
  WRITE_ROWS,
} from '../../src/numerical/roaming/messages.js';
import { survey } from '../../src/numerical/roaming/survey.js';
import { handler, type Handler } from '../../src/wire/calls.js';
import type { Peers } from '../../src/wire/peers.js';

const answered = (work: Promise<void>): Promise<object> => work.then(() => ({}));

/** `crowds` gives those of the partition that is in use. */
export const crowdHandlers = (crowds: () => Crowds, peers: Peers): Handler[] => [
  handler(POPULATE, ({ population, first, end, expected, nextId }) =>
    answered(crowds().of(population).populate(first, end, expected, nextId)),
  ),
  handler(ADD_ROWS, ({ population, ids, columns, values }) =>
    answered(crowds().of(population).add(ids, columns, values)),
  ),
  handler(WRITE_ROWS, ({ population, ids, columns, values }) =>
    answered(crowds().of(population).write(ids, columns, values)),
  ),
  handler(READ_ROWS, ({ population, firstId, endId, columns, isPast }) =>
    crowds().of(population).read(firstId, endId, columns, isPast),
  ),
  handler(GATHER_ROWS, ({ population, columns, ...test }) => crowds().of(population).gather(test, columns)),
  handler(END_OF_ROWS, async ({ population, firstId, most, isPast }) => ({
    endId: await crowds().of(population).endOf(firstId, most, isPast),
  })),
  handler(SURVEY, (request) => survey(crowds().of(request.population), request)),
  handler(SAMPLE, async ({ population, most }) => ({
    positions: concatenated(Float64Array, (await crowds().of(population).sample(most)).positions),
  })),
  handler(REGIONS, (request) => (crowds().setRegions(request, peers), {})),
];
