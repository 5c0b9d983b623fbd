// The life of a team's thread.
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { Board } from './board.js';
import { Desk, type DeskBuffers } from './desk.js';
import type { Briefing, Work } from './team.js';

export function helpTeam<Setup, Order>(makeWork: (setup: Setup, thread: number) => Work<Order>): never {
  const { setup, thread, port, ...shared } = workerData as Briefing<Setup>;
  const work = makeWork(setup, thread);
  const board = new Board(shared.board);
  let desk = new Desk(shared.desk);
  parentPort?.postMessage('ready');
  return board.serve(() => {
    for (let mail; (mail = receiveMessageOnPort(port));) desk = new Desk(mail.message as DeskBuffers);
    const doItem = work(JSON.parse(desk.order) as Order, desk);
    for (let item; (item = board.claim(thread)) !== undefined;) doItem(item);
  });
}
