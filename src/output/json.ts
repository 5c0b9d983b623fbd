// The object of `--json`. Its fields are a promise to users' scripts.
import type { AnyResult, RunResult } from '../../coordinator/result.js';
import { meanOf, phasesOf } from '../base/timing/breakdown.js';
import type { Result } from '../library/api.js';

const perSecond = (inStep: number, { steps, time }: RunResult): number =>
  steps <= time.firstStep ? 0 : (inStep * (steps - time.firstStep)) / time.seconds;

export const programsPerSecond = (result: RunResult): number => perSecond(result.programCount, result);

/** 0 where there are no replicas. */
export const replicaStepsPerSecond = (result: AnyResult): number =>
  'populations' in result
    ? perSecond(
        result.populations.reduce((sum, { count }) => sum + count, 0),
        result,
      )
    : 0;

function finalFields(
  result: AnyResult,
): Pick<
  Result,
  'values' | 'populations' | 'recorded' | 'environment' | 'skin' | 'membranes' | 'peakMembranes'
> {
  if ('membranes' in result) {
    const [environment, skin] = [result.environment, result.skin].map((counts) => Object.fromEntries(counts));
    return {
      values: {},
      populations: {},
      recorded: {},
      environment,
      skin,
      membranes: result.membranes,
      peakMembranes: result.peakMembranes,
    };
  }
  const populations = result.populations.map(({ name, count, variables }) => {
    const entries = [...variables].map(
      ([variable, { min, mean, max, nonFinite }]) => [variable, { min, mean, max, nonFinite }] as const,
    );
    return [name, { count, variables: Object.fromEntries(entries) }] as const;
  });
  return {
    values: Object.fromEntries(result.values),
    populations: Object.fromEntries(populations),
    recorded: Object.fromEntries(result.recorded),
  };
}

export function resultObject(result: AnyResult, totalSeconds: number): Result {
  const { steps, ended, backend, precision, devices, digest, time } = result;
  return {
    format: 1,
    steps,
    ended,
    backend,
    precision,
    agents: devices.length,
    lostAgents: result.lost,
    ...finalFields(result),
    digest,
    timing: {
      totalSeconds,
      firstStep: time.firstStep,
      steppingSeconds: time.seconds,
      programsPerSecond: programsPerSecond(result),
      replicaStepsPerSecond: replicaStepsPerSecond(result),
      rounds: time.rounds,
      bytesUp: time.bytesUp,
      bytesDown: time.bytesDown,
      checkpoints: time.checkpoints,
      moves: time.moves,
      phases: phasesOf(meanOf(time.agents)),
    },
  };
}

/** The library's type has `values`, `populations` and `recorded` in any result. What is printed has them only where they apply. */
export const printedObject = (result: AnyResult, totalSeconds: number): object => ({
  ...resultObject(result, totalSeconds),
  ...('membranes' in result && { values: undefined, populations: undefined, recorded: undefined }),
});

export function formatJson(object: object): string {
  const spellOut = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify(object, spellOut, 2)}\n`;
}
