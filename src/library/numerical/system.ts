// A numerical P system, for the library and the command.
import { demandsOf } from '../../../coordinator/numerical/demands.js';
import { swarmDynamics } from '../../../coordinator/numerical/dynamics.js';
import { FirstNanError } from '../../../coordinator/numerical/nan-search.js';
import { SwarmReader } from '../../../coordinator/numerical/reader.js';
import type { FinalValues } from '../../../coordinator/numerical/result.js';
import type { SwarmState } from '../../../coordinator/numerical/state.js';
import type { Settings } from '../../../coordinator/settings.js';
import { CapacityError, flagPlace, InputError, type Warn } from '../../base/errors.js';
import type { Stored } from '../../formats/numerical/files.js';
import { readSwarmJob, type SwarmJob } from '../../formats/numerical/load.js';
import { compile } from '../../numerical/compiler/compile.js';
import { watchingForFirst } from '../../numerical/compiler/nan-watch.js';
import { layersOf } from '../../numerical/model/view.js';
import { swarmReport } from '../../output/numerical/report.js';
import type { Precision } from '../api.js';
import type { Listing, LoadedSystem, LoadSystem, Origin, PreparedRun, RunRequest } from '../family.js';
import { allTraps, quickTraps } from './traps.js';

/** Only the run knows its precision, so this is not among the warnings of reading the files. */
async function warnOfRounding(
  { swarm, csvFiles }: SwarmJob,
  { precision }: Settings,
  warn: Warn,
): Promise<void> {
  if (precision === 'f32' && csvFiles.length > 0)
    for (const notice of (await import('../../numerical/check/rounded-data.js')).roundedData(swarm))
      warn(notice);
}

async function prepare(
  job: SwarmJob,
  settings: Settings,
  request: RunRequest,
): Promise<PreparedRun<SwarmState, FinalValues>> {
  const [{ swarm }, { precision }] = [job, settings];
  const { state, stateVariables, tracing, maxMembranes } = request;
  if (maxMembranes !== undefined)
    throw new InputError('only active membranes divide', flagPlace('--max-membranes', String(maxMembranes)));
  if (!request.origin) await warnOfRounding(job, settings, request.warn);
  const tracer =
    tracing && (await (await import('../../output/numerical/trace.js')).Tracer.of(job, precision, tracing));
  const stateFiles =
    state === undefined
      ? undefined
      : (await import('../../output/numerical/state-files.js')).replicaFiles(state, swarm, stateVariables);
  const layers = layersOf(swarm);
  return {
    dynamics: swarmDynamics(
      job,
      compile(swarm, precision, request.stopOnNan ? watchingForFirst(swarm) : 'passing'),
    ),
    statePaths: stateFiles?.paths ?? [],
    tracer,
    camera:
      layers.length === 0
        ? undefined
        : async () =>
            (await import('../../../coordinator/numerical/view/camera.js')).swarmCamera(
              swarm,
              layers,
              precision,
            ),
    reportOf: ({ result, read }) => swarmReport(new SwarmReader(result, swarm, read), stateFiles),
  };
}

/** A swarm that cannot even be loaded was asked for wrongly. */
async function explainError(
  job: SwarmJob,
  error: unknown,
  { precision }: Settings,
  isResumed = false,
): Promise<unknown> {
  if (error instanceof FirstNanError)
    return (await import('../../output/numerical/first-nan.js')).explainFirstNan(job, precision, error.found);
  if (!(error instanceof CapacityError)) return error;
  const message = `the swarm is too big: ${error.message}`;
  if (isResumed) return new InputError(message, undefined, 'Resume it on more or larger nodes.');
  const [largest] = job.swarm.populations.toSorted(
    (a, b) => b.count * b.variables.length - a.count * a.variables.length,
  );
  const fix = `Use fewer replicas${precision === 'f64' ? ', or --precision f32, which takes half the memory' : ''}.`;
  return new InputError(message, largest?.countPlace, fix);
}

async function explain(job: SwarmJob, asked?: Precision, listing?: Listing): Promise<string> {
  const { swarm } = job;
  if (listing === 'rules') throw new InputError('--rules is for active membranes');
  if (listing === 'dot')
    return `${[...(await import('../../output/numerical/dot.js')).dotLines(swarm)].join('\n')}\n`;
  if (listing === 'wgsl' && asked === 'f64') throw new InputError('--wgsl: WGSL has no f64');
  const plan = compile(swarm, listing === 'wgsl' ? 'f32' : (asked ?? job.precision?.value ?? 'f64'));
  if (listing) {
    const { wgslOf, watOf } = await import('../../output/numerical/kernels.js');
    return listing === 'wgsl' ? wgslOf(plan.agents) : watOf(plan.agents);
  }

  return (await import('../../output/numerical/explanation.js')).formatExplanation(job, plan);
}

async function storedOf({ texts, checkpoint, earlier }: Origin): Promise<Stored> {
  const { csvFiles, images } = (earlier ?? {}) as Partial<SwarmJob>;
  if (csvFiles && images)
    return {
      texts,
      csv: ({ owner, use }) => csvFiles.find((each) => each.owner === owner && each.use === use),
      image: ({ text }) => images.get(text)?.bytes,
    };
  if (!checkpoint) return { texts };
  const { csvFileOf, imageOf } = await import('../../../coordinator/numerical/stored-tables.js');
  return {
    texts,
    csv: (request) => csvFileOf(checkpoint, request),
    image: (name) => imageOf(checkpoint, name),
  };
}

export const numericalSystem = (job: SwarmJob): LoadedSystem<SwarmState, FinalValues> => ({
  job,
  length: job.steps,
  traps: (isQuick) => (isQuick ? quickTraps(job) : allTraps(job)),
  prepare: (settings, request) => prepare(job, settings, request),
  explainError: (error, settings, isResumed) => explainError(job, error, settings, isResumed),
  async profiled({ precision }) {
    const { swarmSubject } = await import('../../../coordinator/numerical/profile/subject.js');
    const plan = compile(job.swarm, precision);
    return {
      demands: (steps) => demandsOf(job.swarm, plan, steps),
      subject: (profiling) => Promise.resolve(swarmSubject(job, plan, profiling)),
    };
  },
  explain: (precision, listing) => explain(job, precision, listing),
  convert: async (target, warn) =>
    (await import('../../output/numerical/convert.js')).convertJob(job, target, warn),
  variant: async (...asked) =>
    (await import('../../../coordinator/numerical/variant.js')).swarmVariant(job, ...asked),
  loneRun: async (...asked) =>
    (await import('../../../coordinator/numerical/variant.js')).loneSwarm(job, ...asked),
  saveData: async (append) =>
    (await import('../../../coordinator/numerical/stored-tables.js')).saveData(job, append, true),
  async open(settings, warn) {
    await warnOfRounding(job, settings, warn);
    return (await import('./open-simulation.js')).OpenSimulation.open(job, settings);
  },
});

export const loadNumerical: LoadSystem = async (path, overrides, problems, origin) =>
  numericalSystem(await readSwarmJob(path, overrides, problems, origin && (await storedOf(origin))));
