// An agent's replicas, and the partition that is to replace them while blocks are moved.
import { stateBytes, type PartitionSetup } from '../../src/numerical/engines/engine.js';
import { NUMERICAL_ENGINES } from '../../src/numerical/engines/open.js';
import { LOAD, READ, ROUND, SETTLE, STAGE, SUMMARIZE, WRITE } from '../../src/numerical/messages.js';
import { checked, handler } from '../../src/wire/calls.js';
import { collectGarbage, type OpenHost } from '../host.js';
import { checkSetup, LoadedPartition } from './partition.js';

export const numericalHost =
  (engines = NUMERICAL_ENGINES): OpenHost =>
  (message) => {
    const first = checked(LOAD.request, message);
    return async (timer) => {
      async function open(setup: PartitionSetup): Promise<LoadedPartition> {
        checkSetup(setup);
        return new LoadedPartition(await engines[first.backend](setup, timer), setup);
      }
      let current = await open(first);
      let staged: LoadedPartition | undefined;
      const sharedBytes = (): number =>
        Math.max(...[current, staged ?? current].map(({ setup }) => stateBytes(setup)));
      const handlers = [
        handler(ROUND, (request) => current.round(request)),
        handler(READ, (request) => current.read(request)),
        handler(WRITE, (request) => (staged ?? current).write(request)),
        handler(SUMMARIZE, (request) => current.summarize(request)),
        handler(STAGE, async ({ ranges }) => {
          if (staged) throw new Error('a partition is staged already');
          staged = await open({ ...current.setup, ranges, heldBytes: stateBytes(current.setup) });
          await staged.copyFrom(current);
          return {};
        }),
        handler(SETTLE, async ({ onStaged }) => {
          const bytes = sharedBytes();
          if (onStaged && !staged) throw new Error('no partition is staged');
          if (onStaged && staged) [current, staged] = [staged, current];
          staged?.close();
          staged = undefined;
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
