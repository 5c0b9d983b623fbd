// The flags that `run` and `resume` share: where to run, and what to keep.
import { Option, type Command } from 'commander';
import { MAX_COUNT, MAX_LOCAL_AGENTS, MAX_THREADS } from '../base/limits.js';
import { flagText, splitAtCommas } from '../base/text.js';
import { BACKEND_NAMES } from '../devices/backends.js';
import { GPU_APIS } from '../devices/device-info.js';
import { BALANCE_NAMES } from '../formats/cluster/cluster.js';
import type { RunRequest } from '../library/family.js';
import { CODEC_NAMES } from '../wire/codecs.js';
import { repeatable, wholeFlag } from './model-flags.js';

export interface RunFlags extends Omit<RunRequest, 'agents' | 'warn' | 'onProgress'> {
  readonly agents?: number;
  readonly trace?: boolean;
  readonly traceSteps?: string;
  readonly traceReplicas?: readonly string[];
}

export const INSECURE_HELP = 'use no keys, also off loopback: anyone who can reach the port can join';

/** Those that `profile` has too. */
export function addPlacementFlags(command: Command): Command {
  return command
    .optionsGroup('Where to run it:')
    .addOption(
      new Option('--backend <backend>', 'what steps the replicas or the membranes')
        .choices(['auto', ...BACKEND_NAMES])
        .default('auto'),
    )
    .addOption(
      new Option('--gpu-api <api>', 'what drives a GPU (default: cuda where that has a card)').choices(
        GPU_APIS,
      ),
    )
    .option(
      '--threads <n>',
      "each agent's threads on the CPU (default: its share of the cores)",
      wholeFlag('--threads', 'the number of threads', 1, MAX_THREADS),
    )
    .option('--cluster <file>', 'use the nodes of a cluster file')
    .option('--insecure', INSECURE_HELP)
    .option('--allow-mixed', 'let devices that round differently run together');
}

/** Those that experiments have too. */
export function addAgentFlags(command: Command): Command {
  return addPlacementFlags(command)
    .addOption(
      new Option('--agents <n>', 'use n local agent processes, over real sockets')
        .argParser(wholeFlag('--agents', 'the number of agents', 1, MAX_LOCAL_AGENTS))
        .conflicts('cluster'),
    )
    .addOption(
      new Option(
        '--balance <by>',
        'move work to the faster agents (the default), or keep the split by weight',
      ).choices(BALANCE_NAMES),
    )
    .addOption(
      new Option('--codec <codec>', 'how numbers cross the wire').choices(CODEC_NAMES).default('typed'),
    );
}

export function addRunFlags(command: Command): Command {
  return addAgentFlags(command)
    .option(
      '--max-membranes <n>',
      'fail once active membranes are more than n (default: what memory holds)',
      wholeFlag('--max-membranes', 'the number of membranes', 1, Number.MAX_SAFE_INTEGER),
    )
    .optionsGroup('What to keep:')
    .option('--json', 'print the result as one JSON object')
    .option('--digest', 'add a hash of the final state')
    .option('--out <dir>', 'write run.json, record.csv, traces.csv and report.html')
    .option('--overwrite', "replace another run's results in the folder of --out")
    .option('--watch', "serve the run's page live, to a browser on this machine")
    .addOption(
      new Option('--watch-port <port>', 'on this port, as for a tunnel (default: a free one)')
        .argParser(wholeFlag('--watch-port', 'the port', 1, 65_535))
        .implies({ watch: true }),
    )
    .option('--timeline <file>', 'write what each agent did when, for Perfetto')
    .option(
      '--state <file>',
      "write every replica's final values, or every membrane's objects, as .csv or .arrow",
    )
    .option('--state-variables <a,b>', 'only these of them', (text, earlier: string[] = []) => [
      ...earlier,
      ...splitAtCommas(flagText('--state-variables', text)).map((name) => name.text),
    ])
    .option('--trace', 'print each step of a small model: what fired, what it consumed, the new values')
    .addOption(
      new Option('--trace-steps <list>', 'trace only these steps, as in 40-43,100').implies({ trace: true }),
    )
    .addOption(
      new Option(
        '--trace-replicas <[population=]list>',
        'trace only these replicas, of a swarm of any size (repeatable)',
      )
        .argParser(repeatable)
        .implies({ trace: true }),
    )
    .option('--stop-on-nan', 'fail at the first NaN or Infinity, and say where it came from')
    .option(
      '--checkpoint <dir>',
      'keep checkpoints there, for "vesicle resume" and for when an agent is lost',
    )
    .option(
      '--checkpoint-every <steps>',
      'how often (default: every 10 minutes); there is also one at the end',
      wholeFlag('--checkpoint-every', 'the number of steps', 1, MAX_COUNT),
    );
}

const typed = (flags: Record<string, string | number | boolean | undefined>): string[] =>
  Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : value === true ? [`--${flag}`] : [`--${flag}`, String(value)],
  );

/** Those that say which machines to use, as they would be typed. */
export const agentArguments = ({ threads, agents, cluster, insecure }: RunFlags): string[] =>
  typed({ threads, agents, cluster, insecure });

/** Those that `resume` needs again. `steps` is a total that no checkpoint may have yet. */
export function resumeArguments(flags: RunFlags, steps?: number): string[] {
  const { backend, allowMixed, balance, maxMembranes, json, digest, out, state, stateVariables } = flags;
  return [
    ...typed({ steps, backend: backend === 'auto' ? undefined : backend, 'gpu-api': flags.gpuApi }),
    ...agentArguments(flags),
    ...typed({ 'allow-mixed': allowMixed, balance, 'max-membranes': maxMembranes, json, digest, out, state }),
    ...typed({ 'state-variables': stateVariables?.join() }),
  ];
}
