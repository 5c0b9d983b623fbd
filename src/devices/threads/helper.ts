// What a team's helper thread runs.
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { JobMemory, type JobBuffers } from './job-memory.js';
import type { HelperData, Work } from './team.js';
import { WorkQueue } from './work-queue.js';

export function helpTeam<Setup, Order>(makeWork: (setup: Setup, thread: number) => Work<Order>): never {
  const { setup, thread, port, ...shared } = workerData as HelperData<Setup>;
  const work = makeWork(setup, thread);
  const queue = new WorkQueue(shared.queue);
  let memory = new JobMemory(shared.memory);
  parentPort?.postMessage('ready');
  return queue.serve(() => {
    for (let received; (received = receiveMessageOnPort(port));)
      memory = new JobMemory(received.message as JobBuffers);
    const doItem = work(JSON.parse(memory.order) as Order, memory);
    for (let item; (item = queue.claim(thread)) !== undefined;) doItem(item);
  });
}
