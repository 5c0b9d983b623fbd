// A further thread of an agent that takes whole runs.
import { on } from 'node:events';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { CapacityError } from '../../../src/base/errors.js';
import { systemClock } from '../../../src/base/timing/clock.js';
import { PhaseTimer } from '../../../src/base/timing/phases.js';
import { runClaimed, type SharedChunk } from './claims.js';
import { WholeSwarm, type BatchSetup } from './whole-swarm.js';

async function serve(port: MessagePort, setup: BatchSetup): Promise<void> {
  const swarm = await WholeSwarm.open(setup, new PhaseTimer(systemClock));
  for await (const [chunk] of on(port, 'message') as AsyncIterable<[SharedChunk]>)
    await runClaimed(swarm, setup.plan, chunk, (ended) => port.postMessage(ended));
}

// A thread that finds no room has claimed no run, and leaves them to the others.
if (parentPort)
  void serve(parentPort, workerData as BatchSetup).catch((error: unknown) => {
    if (!(error instanceof CapacityError)) throw error;
  });
