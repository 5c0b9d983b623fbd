// An agent's replicas, and the partition that is to replace them while blocks are moved.
import { type PartitionSetup } from '../../src/numerical/engines/engine.js';
import { NUMERICAL_ENGINES, SENSING_ENGINES } from '../../src/numerical/engines/open.js';
import { MEASURE } from '../../src/numerical/forces/messages.js';
import {
  GATHER,
  LINKS,
  LOAD,
  READ,
  RECALL,
  ROUND,
  ROUTE,
  SETTLE,
  STAGE,
  SUMMARIZE,
  WANTS,
  WRITE,
} from '../../src/numerical/messages.js';
import { checked, handler } from '../../src/wire/calls.js';
import { collectGarbage, type OpenHost } from '../host.js';
import { crowdHandlers } from './crowd-handlers.js';
import { LinkPieces } from './link-pieces.js';
import { LoadedPartition } from './partition.js';
import { RoutePieces } from './route-pieces.js';

export const numericalHost =
  (engines = NUMERICAL_ENGINES, sensingEngines = SENSING_ENGINES): OpenHost =>
  (message) => {
    const first = checked(LOAD.request, message);
    return async (timer, peers) => {
      const open = (setup: PartitionSetup): Promise<LoadedPartition> =>
        LoadedPartition.open(setup, first.backend, timer, engines, sensingEngines);
      const [links, routes] = [new LinkPieces(first), new RoutePieces()];
      let current = await open(first);
      let staged: LoadedPartition | undefined;
      const sharedBytes = (): number => Math.max(...[current, staged ?? current].map(({ bytes }) => bytes));
      const handlers = [
        handler(ROUND, (request) => current.round(request)),
        handler(READ, (request) => current.read(request)),
        handler(GATHER, (request) => current.gather(request)),
        handler(WRITE, (request) => (staged ?? current).write(request)),
        handler(SUMMARIZE, (request) => current.summarize(request)),
        handler(
          RECALL,
          (request) => current.sensing?.lookingBack(() => current.read(request)) ?? current.read(request),
        ),
        ...crowdHandlers(() => current.crowds, peers),
        handler(MEASURE, ({ force }) => current.sensing?.fields?.measure(force) ?? {}),
        handler(LINKS, (request) => (links.add(request), {})),
        handler(WANTS, ({ offset, most }) => {
          const wants = current.sensing?.wants ?? new Uint32Array(0);
          return { length: wants.length, piece: wants.subarray(offset, offset + most) };
        }),
        handler(ROUTE, async (request) => {
          const whole = routes.add(request);
          if (whole) await current.sensing?.route(whole, peers);
          return {};
        }),
        handler(STAGE, async ({ ranges, bands }) => {
          if (staged) throw new Error('a partition is staged already');
          staged = await open({
            ...current.setup,
            ranges,
            bands,
            links: links.take(ranges),
            heldBytes: current.bytes,
          });
          await staged.copyFrom(current);
          return {};
        }),
        handler(SETTLE, async ({ onStaged }) => {
          const bytes = sharedBytes();
          if (onStaged && !staged) throw new Error('no partition is staged');
          if (onStaged && staged) [current, staged] = [staged, current];
          staged?.close();
          staged = undefined;
          links.forget();
          await collectGarbage(bytes);
          return { device: current.device };
        }),
      ];
      return {
        device: current.device,
        handlers,
        get sharedBytes() {
          return sharedBytes();
        },
        close: () => [current, staged].forEach((each) => each?.close()),
      };
    };
  };
