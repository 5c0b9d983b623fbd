// Resolves the settings of a run, once.
import type { Settings } from '../../coordinator/settings.js';
import { InputError } from '../base/errors.js';
import { systemClock } from '../base/timing/clock.js';
import type { Job } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';

/** What a caller may ask for. The library promises some of it, and the command has flags for more. */
export interface Asked extends Partial<Omit<Settings, 'cluster' | 'notify'>> {
  /** The path of a cluster file. */
  readonly cluster?: string;
  readonly onNotice?: Settings['notify'];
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
    precision: job.isExact ? 'f64' : (stored ?? asked.precision ?? job.precision?.value ?? 'f64'),
    gpuApi: asked.gpuApi,
    balance: asked.balance ?? cluster?.balance,
    mostStepsPerRound: asked.mostStepsPerRound,
    digest: asked.digest,
    signal: asked.signal,
    notify: asked.onNotice ?? (() => undefined),
  };
}
