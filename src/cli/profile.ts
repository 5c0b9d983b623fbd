// `vesicle profile`
import { Option, type Command } from 'commander';
import { flagPlace, InputError, InterruptError, RunError } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { suggest } from '../base/suggest.js';
import { flagText, parseWhole, quote, splitAtCommas, type Text } from '../base/text.js';
import type { BackendName } from '../devices/backends.js';
import { overridesOfFlags } from '../formats/overrides.js';
import { parseBytesPerSecond, parseSeconds } from '../formats/quantities.js';
import { loadSystem, refuseModelName } from '../library/load-system.js';
import { formatJson } from '../output/json.js';
import { createStatusLine } from '../output/progress.js';
import { resolveSettings } from '../run/settings.js';
import { CODEC_NAMES, type CodecName } from '../wire/codecs.js';
import { EXIT, watchForInterrupt } from './exit.js';
import { addModelFlags, wholeFlag, type ModelFlags } from './model-flags.js';
import { addPlacementFlags } from './run-flags.js';
import { showNotice, withWarnings } from './warnings.js';

const MOST_REPEATS = 1000;

interface ProfileFlags extends ModelFlags {
  readonly backend: BackendName | 'auto';
  readonly cluster?: string;
  readonly agents?: readonly number[];
  readonly codec?: readonly CodecName[];
  readonly repeat?: number;
  readonly latency?: number;
  readonly bandwidth?: number;
  readonly wire?: boolean;
  readonly limit?: number;
  readonly json?: boolean;
  readonly html?: string;
}

/** The others are for a model. */
const WIRE_FLAGS = ['wire', 'limit', 'codec', 'repeat', 'json', 'html'];

interface Findings {
  readonly object: object;
  readonly text: string;
  readonly page: () => Promise<string>;
}

interface Watch {
  readonly signal: AbortSignal;
  readonly onStatus: (what: string) => void;
  readonly onNotice: (message: string) => void;
}

const listFlag =
  <Item>(flag: string, parse: (text: Text) => Item) =>
  (text: string): Item[] => [...new Set(splitAtCommas(flagText(flag, text)).map(parse))];

function codecOf({ text, at }: Text): CodecName {
  const codec = CODEC_NAMES.find((name) => name === text);
  if (codec) return codec;
  throw new InputError(`there is no codec ${quote(text)}`, at(), suggest(text, CODEC_NAMES));
}

async function profileModel(file: string, flags: ProfileFlags, watch: Watch): Promise<Findings> {
  const system = await withWarnings((warn) => loadSystem(file, overridesOfFlags(flags), warn));
  const [{ profileJob }, { formatProfile, profileObject }, { refuseClashes }] = await Promise.all([
    import('../run/profile.js'),
    import('../output/profile-text.js'),
    import('../output/clashes.js'),
  ]);
  const [{ job }, { agents, codec, repeat, latency, bandwidth, html, ...asked }] = [system, flags];
  const settings = await resolveSettings(job, { ...asked, ...watch });
  if (html !== undefined) refuseClashes({ job, cluster: settings.cluster }, [['--html', html]]);
  const profile = await profileJob(job, await system.profiled(settings), settings, {
    agentCounts: agents,
    codecs: codec,
    repeats: repeat,
    network: { latencySeconds: latency, bytesPerSecond: bandwidth },
    onStatus: watch.onStatus,
  }).catch(async (error: unknown) => {
    throw await system.explainError(error, settings);
  });
  const page = async (): Promise<string> =>
    (await import('../output/html/profile-page.js')).profilePage(profile);
  return { object: profileObject(profile), text: formatProfile(profile), page };
}

async function profileWire({ codec, repeat, limit }: ProfileFlags, watch: Watch): Promise<Findings> {
  const [{ studyWire }, { formatWireStudy }] = await Promise.all([
    import('../run/wire-study/study-wire.js'),
    import('../output/wire-text.js'),
  ]);
  const study = await studyWire({ ...watch, codecs: codec, repeats: repeat, limitSeconds: limit });
  const page = async (): Promise<string> => (await import('../output/html/wire-page.js')).wirePage(study);
  return { object: study, text: formatWireStudy(study), page };
}

function checkUsage(file: string | undefined, flags: ProfileFlags, command: Command): void {
  if (!flags.wire && file === undefined)
    throw new InputError('name a model or a scenario to profile, or pass --wire');
  if (flags.wire && file !== undefined)
    throw new InputError('--wire measures the wire alone, and takes no file');
  const fits = (name: string): boolean => (flags.wire ? WIRE_FLAGS.includes(name) : name !== 'limit');
  const odd = command.options.find(
    (option) =>
      command.getOptionValueSource(option.attributeName()) === 'cli' && !fits(option.attributeName()),
  );
  if (odd) throw new InputError(`${odd.long} has no use ${flags.wire ? 'with' : 'without'} --wire`);
}

async function profile(file: string | undefined, flags: ProfileFlags, command: Command): Promise<void> {
  checkUsage(file, flags, command);
  const { html } = flags;
  const { prepareToWrite, writeWhole } = await import('../base/files/write.js');
  if (html !== undefined) {
    refuseModelName('--html', html);
    prepareToWrite(html, flagPlace('--html', html));
    (await import('../output/clashes.js')).refuseClashes({}, [['--html', html]]);
  }
  const status = createStatusLine();
  const onNotice = (message: string): void => {
    status.clear();
    showNotice(message);
  };
  const watch = { signal: watchForInterrupt(), onStatus: status.show, onNotice };

  let findings: Findings;
  try {
    findings = await (file === undefined ? profileWire(flags, watch) : profileModel(file, flags, watch));
  } catch (error) {
    if (!(error instanceof InterruptError || (watch.signal.aborted && error instanceof RunError)))
      throw error;
    process.exitCode = EXIT.interrupted;
    return;
  } finally {
    status.clear();
  }
  process.stdout.write(flags.json ? formatJson({ format: 1, ...findings.object }) : findings.text);
  if (html !== undefined) await writeWhole(html, async (write) => write(await findings.page()));
}

export function addProfileCommand(program: Command): void {
  const command = program
    .command('profile')
    .description('measure serialization against compute, and predict what a cluster would do');
  addPlacementFlags(addModelFlags(command, { isFileOptional: true }))
    .optionsGroup('What to compare:')
    .option(
      '--agents <n,...>',
      'numbers of agents (default: 1, 2, 4 and so on, as the cores or the cluster allow)',
      listFlag('--agents', (text) => parseWhole(text, 'a number of agents', 1, MAX_COUNT)),
    )
    .option(
      '--codec <codec,...>',
      `of ${CODEC_NAMES.join(', ')} (default: all)`,
      listFlag('--codec', codecOf),
    )
    .option(
      '--repeat <n>',
      'timed runs of each (default: 3)',
      wholeFlag('--repeat', 'the number of repeats', 1, MOST_REPEATS),
    )
    .optionsGroup('The network to predict for (default: the one that is measured):')
    .option('--latency <time>', 'one way, as in 50us', (text) =>
      parseSeconds(flagText('--latency', text), 'the latency'),
    )
    .option('--bandwidth <rate>', 'as in 10Gbit/s or 125MB/s', (text) =>
      parseBytesPerSecond(flagText('--bandwidth', text), 'the bandwidth'),
    )
    .optionsGroup('In place of a model:')
    .addOption(new Option('--wire', 'ping-pong from 8 bytes to 64 MB, for each codec and link'))
    .option('--limit <time>', 'leave out round trips that would take longer (default: 0.5s)', (text) =>
      parseSeconds(flagText('--limit', text), 'the limit'),
    )
    .optionsGroup('What to keep:')
    .option('--json', 'print the findings as one JSON object')
    .option('--html <file>', 'write them as one page, with charts')
    .action(profile);
}
