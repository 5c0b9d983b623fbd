// The process of one agent. Its briefing comes on standard input, where other users cannot see it.
import { createInterface } from 'node:readline';
import { TERM_GRACE_MS, type Briefing } from '../src/processes/agent-process.js';
import { dial } from '../src/wire/agent-socket.js';
import { Agent } from './agent.js';

const agent = new Agent();

function leave(): never {
  agent.close();
  process.exit(0);
}

// Ctrl-C reaches the whole process group, and it is the coordinator that ends the run.
process.on('SIGINT', () => undefined);
process.on('SIGTERM', () => setTimeout(leave, TERM_GRACE_MS));

async function serve(briefing: Briefing): Promise<void> {
  if (briefing.adapter) (await import('../src/backends/gpu/adapter.js')).wishForAdapter(briefing.adapter);
  await agent.serve(dial(briefing));
}

createInterface({ input: process.stdin })
  .once('line', (line) => void serve(JSON.parse(line) as Briefing).then(leave))
  // The pipe closes however its parent ends, SIGKILL included.
  .once('close', leave);
