// Resolves the settings of a run, once.
import { describeBackend } from '../../coordinator/placement.js';
import type { Settings } from '../../coordinator/settings.js';
import { InputError } from '../base/errors.js';
import { systemClock } from '../base/timing/clock.js';
import { BACKENDS } from '../devices/backends.js';
import type { Cluster } from '../formats/cluster/cluster.js';
import type { Job } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';

/** What a caller may ask for. The library promises some of it, and the command has flags for more. */
export interface Asked extends Partial<Omit<Settings, 'cluster' | 'notify'>> {
  /** The path of a cluster file. */
  readonly cluster?: string;
  readonly onNotice?: Settings['notify'];
}

function precisionOf(
  job: Job,
  { backend = 'auto', precision }: Asked,
  cluster?: Cluster,
  stored?: Precision,
): Precision {
  if (job.isExact) return 'f64';
  const asked = stored ?? precision ?? job.precision?.value;
  const requests = backend === 'auto' ? (cluster?.groups ?? []) : [{ backend, place: undefined }];
  const narrow = requests.find((each) => each.backend && !BACKENDS[each.backend].precisions.includes('f64'));
  if (!narrow) return asked ?? 'f64';
  if (asked !== 'f64') return 'f32';
  throw new InputError(
    `${describeBackend(narrow.backend, backend)} computes in f32, and ${stored ? 'the checkpoint is in f64' : 'f64 was asked for'}`,
    narrow.place ?? (precision || stored ? undefined : job.precision?.place),
    stored ? 'Pass --backend cpu.' : 'Pass --precision f32, or choose another backend.',
  );
}

/** `stored` is the precision of the checkpoint that the run goes on from. */
export async function resolveSettings(job: Job, asked: Asked, stored?: Precision): Promise<Settings> {
  const {
    backend = 'auto',
    threads,
    agents,
    insecure,
    allowMixed,
    codec = 'typed',
    clock = systemClock,
  } = asked;
  if (asked.cluster !== undefined && agents !== undefined)
    throw new InputError('"agents" and "cluster" cannot be used together');
  const cluster =
    asked.cluster === undefined
      ? undefined
      : (await import('../formats/cluster/read-cluster.js')).loadCluster(asked.cluster);
  return {
    ...{ backend, threads, agents, cluster, insecure, allowMixed, codec, clock },
    precision: precisionOf(job, asked, cluster, stored),
    balance: asked.balance ?? cluster?.balance,
    mostStepsPerRound: asked.mostStepsPerRound,
    digest: asked.digest,
    signal: asked.signal,
    notify: asked.onNotice ?? (() => undefined),
  };
}
