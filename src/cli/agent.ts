// `vesicle agent`
import { Option, type Command } from 'commander';
import type { NodeOptions } from '../../node-agent/node.js';
import { flagPlace, InputError } from '../base/errors.js';
import { counted } from '../base/words.js';
import { EXIT, onHangUp } from './exit.js';
import { wholeFlag } from './model-flags.js';
import { showNotice } from './warnings.js';

/** A coordinator that launches a node is listening already. */
const LAUNCHED_WAIT_MS = 20_000;
const USUAL_WAIT_SECONDS = 3600;
const MOST_WAIT_SECONDS = 7 * 24 * 3600;

interface AgentFlags {
  readonly connect?: string;
  readonly key?: string;
  readonly name?: string;
  readonly wait: number;
  readonly insecure?: boolean;
  readonly launched?: boolean;
}

async function fromTicket(): Promise<NodeOptions> {
  const { readTicket } = await import('../wire/node-messages.js');
  return { ...(await readTicket(process.stdin)), waitMs: LAUNCHED_WAIT_MS };
}

async function fromFlags({ connect, key, name, wait, insecure }: AgentFlags): Promise<NodeOptions> {
  if (connect === undefined) throw new InputError('--connect HOST:PORT must say where the coordinator is');
  const [{ parseAddress }, { readAgentKey }] = await Promise.all([
    import('../wire/address.js'),
    import('../wire/keys.js'),
  ]);
  const [place, address] = [flagPlace('--connect', connect), parseAddress(connect)];
  if (!address) throw new InputError('expected HOST:PORT', place);
  // Loopback is no exception: any user of the machine can listen on a free port.
  if (key === undefined && !insecure) {
    const fix =
      "Copy agent.key from the cluster's keys, and pass --key. Where you trust all who can reach the port, --insecure does without.";
    throw new InputError(
      'there is no --key, so anyone who listens there could pose as the coordinator',
      place,
      fix,
    );
  }
  return {
    address,
    key: key === undefined ? undefined : readAgentKey(key),
    name,
    waitMs: 1000 * wait,
    onStart: (count) => showNotice(`joined ${connect}, with ${counted(count, 'agent')}`),
  };
}

async function agent(flags: AgentFlags): Promise<void> {
  const { Node } = await import('../../node-agent/node.js');
  const node = new Node(await (flags.launched ? fromTicket() : fromFlags(flags)));
  let isInterrupted = false;
  const quit = (): void => {
    isInterrupted = true;
    node.quit('it was interrupted');
  };
  process.on('SIGINT', quit);
  onHangUp(flags.launched ? () => undefined : quit);
  process.on('SIGTERM', () => {
    isInterrupted = true;
    node.askToLeave();
  });
  await node.serve().catch((error: unknown) => {
    if (!isInterrupted) throw error;
    process.exitCode = EXIT.interrupted;
  });
}

export function addAgentCommand(program: Command): void {
  program
    .command('agent')
    .description('be a node of a cluster, for one run')
    .option('--connect <host:port>', 'where the coordinator is, or will be')
    .option('--key <file>', "the cluster's agent.key")
    .option('--name <host>', "its host in the cluster file (default: this machine's names and addresses)")
    .option(
      '--wait <seconds>',
      'how long to wait for the coordinator',
      wholeFlag('--wait', 'the number of seconds', 1, MOST_WAIT_SECONDS),
      USUAL_WAIT_SECONDS,
    )
    .addOption(new Option('--insecure', 'connect without a key, to whoever listens there').conflicts('key'))
    .addOption(new Option('--launched', 'take a ticket from standard input').hideHelp())
    .action(agent);
}
