// Dev mode: agents in the coordinator's own process, behind the same links and codecs.
import { Agent } from '../../node-agent/agent.js';
import { messageOf } from '../base/errors.js';
import type { AgentGroup } from '../wire/communicator.js';
import { inProcessLinks } from '../wire/link.js';

export function startInProcessAgents(agents: readonly Agent[] = [new Agent()]): AgentGroup {
  const started = agents.map((agent) => {
    const { coordinatorEnd, agentEnd } = inProcessLinks();
    return {
      link: coordinatorEnd,
      ended: agent.serve(agentEnd).catch((error: unknown) => agentEnd.cut(messageOf(error))),
    };
  });
  return {
    agents: started.map(({ link }, index) => ({ name: `agent ${index + 1}`, link })),
    async close() {
      for (const { link } of started) link.cut('the run is over');
      await Promise.all(started.map(({ ended }) => ended));
    },
  };
}
