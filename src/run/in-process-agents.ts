// Dev mode: agents in the coordinator's own process, behind the same links and codecs.
import { Agent } from '../../node-agent/agent.js';
import { messageOf } from '../model/errors.js';
import type { AgentGroup } from '../wire/communicator.js';
import { inProcessLinks } from '../wire/link.js';

export function startInProcessAgents(agents: readonly Agent[] = [new Agent()]): AgentGroup {
  const started = agents.map((agent) => {
    const links = inProcessLinks();
    return {
      ...links,
      ended: agent.serve(links.agentEnd).catch((error: unknown) => links.cut(messageOf(error))),
    };
  });
  return {
    agents: started.map(({ coordinatorEnd }, index) => ({
      name: `agent ${index + 1}`,
      link: coordinatorEnd,
    })),
    async close() {
      for (const { cut } of started) cut('the run is over');
      await Promise.all(started.map(({ ended }) => ended));
    },
  };
}
