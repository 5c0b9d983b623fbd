// What every experiment has around its trials: its system, its agents, its checkpoint and its folder.
import type { Checkpoint } from '../../../coordinator/checkpoints/file.js';
import { CheckpointFolder } from '../../../coordinator/checkpoints/folder.js';
import { Evaluator } from '../../../coordinator/experiments/evaluator.js';
import { Grouper } from '../../../coordinator/experiments/groups.js';
import { OutcomeJournal } from '../../../coordinator/experiments/journal.js';
import { Outcomes, type Finished } from '../../../coordinator/experiments/outcomes.js';
import type { Trial, Variant } from '../../../coordinator/experiments/subject.js';
import { place } from '../../../coordinator/placement.js';
import { InputError, type Notice, type Warn } from '../../base/errors.js';
import type { Text } from '../../base/text.js';
import type { ExperimentFlags } from '../../formats/experiment.js';
import { refuseClashes } from '../../output/clashes.js';
import { ExperimentFolder } from '../../output/experiments/folder.js';
import type { Conditions, Effort } from '../../output/experiments/conditions.js';
import { withAgents } from '../../run/agents.js';
import { resolveSettings, type Asked } from '../../run/settings.js';
import type { Breeder } from '../../search/genetics.js';
import type { ExperimentProgress } from '../api.js';
import { identityOf, manifestOf, warnOfOtherRounding } from './stored.js';
import { largestOf, probe, sourceOf, subjectOf, type Source } from './subject.js';

export interface ExperimentRequest extends Asked {
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly checkpoint?: string;
  /** Of one that is resumed. */
  readonly origin?: { readonly folder: CheckpointFolder; readonly checkpoint: Checkpoint };
  /** Hears of the files, and `warn` of all later. */
  readonly onLoaded?: (warnings: Notice[]) => void;
  readonly warn: Warn;
  /** From now on it can be resumed. */
  readonly onCheckpoint?: () => void;
  readonly onBegin?: (runCount: number) => Promise<void>;
  readonly onProgress?: (progress: ExperimentProgress) => void;
}

export interface Design {
  readonly flags: ExperimentFlags;
  readonly names: readonly Text[];
  /** Some settings from all over. The system must take one of them. */
  readonly sample: readonly Float64Array[];
  readonly objective?: Text;
  readonly runCount: number;
  /** It uses no more seeds than so many. */
  readonly seedSpan: number;
  /** In the folder of --out. */
  readonly fileNames: readonly string[];
}

export interface Bench {
  readonly variant: Variant;
  readonly conditions: Conditions;
  readonly evaluator: Evaluator;
  readonly folder?: ExperimentFolder;
  /** `hear` is first told of none, with the outcomes that a checkpoint had. */
  readonly evaluate: (
    stage: number,
    trial: Trial,
    hear: (outcomes: Outcomes, finished?: Finished) => void,
    breeder?: Breeder,
  ) => Promise<Outcomes>;
  readonly effort: () => Effort;
}

/** A guess. Where most of the sample need a plan of their own, so will the others. */
function planCountOf({ decisions }: Variant, { sample, runCount, flags }: Design): number {
  const { size } = new Set(sample.map((values) => decisions?.outcomeFor(values)));
  return size > 1 && 2 * size > sample.length ? runCount / flags.seeds : size;
}

export async function conduct<T>(
  source: Source,
  design: Design,
  request: ExperimentRequest,
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  const [{ flags, names, sample, objective }, { overrides }, { origin, out, warn }] = [
    design,
    source,
    request,
  ];
  const [startMs, stored] = [performance.now(), origin?.checkpoint.manifest];
  const [system, warnings] = await probe(source, names, sample);
  const { job } = system;
  const resolved = await resolveSettings(job, request, stored?.precision);
  const told = new Set<string>();
  const settings = {
    ...resolved,
    notify: (message: string) => void (told.has(message) || (told.add(message), resolved.notify(message))),
  };
  const subject = subjectOf(sourceOf(system, overrides), names, settings.precision, objective);
  const [variant, values] = await largestOf(subject, sample);
  const firstSeed = job.seed ?? 0;
  if (firstSeed > Number.MAX_SAFE_INTEGER - design.seedSpan)
    throw new InputError('the seeds would count up past 2^53', undefined, 'Pass a smaller --seed.');
  request.onLoaded?.([...warnings, ...(await system.traps(true))]);
  if (flags.seeds > 1 && !variant.hasDraws && !origin)
    warn({ message: 'nothing is drawn at random, so every seed gives the same run' });

  const identity = identityOf({ ...job, overrides }, flags, settings.precision);
  const folder = out === undefined ? undefined : new ExperimentFolder(out, design.fileNames, identity);
  let checkpoints = origin?.folder;
  try {
    if (folder)
      refuseClashes(
        { job, cluster: settings.cluster, checkpoint: request.checkpoint },
        folder.paths.map((path) => ['--out', path]),
      );
    await folder?.take(request.overwrite ?? false, origin !== undefined);
    if (request.checkpoint !== undefined)
      checkpoints ??= await CheckpointFolder.create(request.checkpoint, warn);
    const journal = checkpoints && new OutcomeJournal(checkpoints, warn);
    if (!origin) journal?.setAside();
    return await withAgents(settings, async (communicator) => {
      const isOwnChoice = job.isExact && settings.backend === 'auto';
      const placement = await place(
        communicator,
        variant.demands(design.runCount / planCountOf(variant, design)),
        isOwnChoice ? { ...settings, notify: () => undefined } : settings,
        stored,
      );
      if (stored) warnOfOtherRounding(stored, placement, warn);
      else
        await checkpoints?.add(0, (append) =>
          manifestOf(system, { overrides, flags, precision: settings.precision }, placement, append),
        );
      if (checkpoints) request.onCheckpoint?.();
      folder?.begin(request.overwrite ?? false);
      await request.onBegin?.(design.runCount);

      const evaluator = new Evaluator(
        communicator,
        placement,
        settings,
        subject,
        new Grouper(subject, variant, values),
      );
      const made = { runs: 0, startMs: performance.now() };
      const evaluate: Bench['evaluate'] = async (stage, trial, hear, breeder) => {
        const outcomes = new Outcomes(trial.settingCount, trial.seedCount, variant.names);
        for (const finished of journal?.finishedIn(stage) ?? []) outcomes.add(finished);
        hear(outcomes);
        const onFinished = (finished: Finished): void => {
          journal?.append(stage, finished);
          made.runs += finished.runs.length;
          hear(outcomes, finished);
        };
        await evaluator.evaluate(trial, outcomes, onFinished, breeder);
        return outcomes;
      };
      const effort = (): Effort => ({
        runs: made.runs,
        runningSeconds: (performance.now() - made.startMs) / 1000,
        totalSeconds: (performance.now() - startMs) / 1000,
        backend: isOwnChoice ? 'auto' : (placement.backend ?? 'mixed'),
        devices: [...evaluator.devices],
        agents: communicator.agents.length,
        lostAgents: evaluator.lost,
      });
      const conditions = {
        job: { ...job, overrides },
        flags,
        firstSeed,
        precision: settings.precision,
        gpuApi: placement.inexactApi,
        names: names.map(({ text }) => text),
      };
      return work({ variant, conditions, evaluator, folder, evaluate, effort }).finally(() =>
        journal?.sync(),
      );
    });
  } finally {
    folder?.close();
    checkpoints?.close();
  }
}
