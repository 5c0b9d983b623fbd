// The latency and the bandwidth between the coordinator and one agent.
import type { Communicator } from '../../src/wire/communicator.js';
import { ECHO } from '../../src/wire/messages.js';
import type { Network } from './findings.js';
import { median, randomFloats } from './statistics.js';

const PINGS = { count: 201, bytes: 8 };
const LOADS = { count: 5, bytes: 2 ** 22 };

export const MESSAGE_SIZES = [3, 6, 9, 12, 15, 18, 21].map((power) => ({
  count: power < 15 ? 51 : 3,
  bytes: 2 ** power,
}));

/** Of an array of f64, with the communicator's codec. */
export async function oneWaySeconds(
  communicator: Communicator,
  agent: number,
  { count, bytes }: typeof PINGS,
): Promise<number> {
  const request = { values: randomFloats(new Float64Array(bytes / 8)) };
  const seconds: number[] = [];
  while (seconds.length < count) {
    const startMs = performance.now();
    await communicator.ask(agent, ECHO, request);
    seconds.push((performance.now() - startMs) / 2000);
  }
  return median(seconds);
}

/** For a communicator whose codec is `typed`: the others would measure themselves. */
export async function measureLink(communicator: Communicator, agent: number): Promise<Network> {
  return {
    latencySeconds: await oneWaySeconds(communicator, agent, PINGS),
    bytesPerSecond: LOADS.bytes / (await oneWaySeconds(communicator, agent, LOADS)),
  };
}
