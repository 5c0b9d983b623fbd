// The flags that `run` and `resume` share: where to run, and what to keep.
import { Option, type Command } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../backends/partition.js';
import { flagText, splitAtCommas } from '../formats/text.js';
import { BALANCE_NAMES, type Balance } from '../model/cluster.js';
import { MAX_COUNT, MAX_LOCAL_AGENTS, MAX_THREADS } from '../model/limits.js';
import { CODEC_NAMES, type CodecName } from '../wire/codecs.js';
import { wholeFlag } from './model-flags.js';

export interface RunFlags {
  readonly backend: BackendName | 'auto';
  readonly threads?: number;
  readonly agents?: number;
  readonly cluster?: string;
  readonly insecure?: boolean;
  readonly allowMixed?: boolean;
  readonly balance?: Balance;
  readonly codec: CodecName;
  readonly maxMembranes?: number;
  readonly json?: boolean;
  readonly digest?: boolean;
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly state?: string;
  readonly stateVariables?: readonly string[];
  readonly trace?: boolean;
  readonly timeline?: string;
  readonly checkpoint?: string;
  readonly checkpointEvery?: number;
}

/** A trace shows a plain model as its file has it. */
export const foldingOf = ({ trace }: RunFlags): { fold?: false } => (trace ? { fold: false } : {});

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
    .option(
      '--threads <n>',
      "each agent's threads on the CPU (default: its share of the cores)",
      wholeFlag('--threads', 'the number of threads', 1, MAX_THREADS),
    )
    .option('--cluster <file>', 'use the nodes of a cluster file')
    .option('--insecure', INSECURE_HELP)
    .option('--allow-mixed', 'let devices that round differently run together');
}

export function addRunFlags(command: Command): Command {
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
    )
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

/** Those that `resume` needs again, as they would be typed. `steps` is a total that no checkpoint may have yet. */
export function resumeArguments(flags: RunFlags, steps?: number): string[] {
  const { backend, threads, agents, cluster, insecure, allowMixed, balance, json, digest, out, state } =
    flags;
  const where = {
    backend: backend === 'auto' ? undefined : backend,
    threads,
    agents,
    cluster,
    insecure,
    'allow-mixed': allowMixed,
    balance,
    'max-membranes': flags.maxMembranes,
  };
  const all = { steps, ...where, json, digest, out, state, 'state-variables': flags.stateVariables?.join() };
  return Object.entries(all).flatMap(([flag, value]) =>
    value === undefined ? [] : value === true ? [`--${flag}`] : [`--${flag}`, String(value)],
  );
}
