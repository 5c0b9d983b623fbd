// The process of a local agent. Its identity comes on standard input, where other users cannot see it.
import { createInterface } from 'node:readline';
import { connectAgent } from '../src/wire/zeromq.js';
import { Agent } from './agent.js';

// Ctrl-C reaches the whole process group, and it is the coordinator that ends the run.
process.on('SIGINT', () => undefined);

const [address] = process.argv.slice(2);
const agent = new Agent();

function leave(): never {
  agent.close();
  process.exit(0);
}

createInterface({ input: process.stdin })
  .once('line', (identity) => void agent.serve(connectAgent(address, identity)).then(leave))
  // The pipe closes however the coordinator ends, SIGKILL included.
  .once('close', leave);
