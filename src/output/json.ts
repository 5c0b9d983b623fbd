// The object of `--json`. Its fields are a promise to users' scripts.
import type { RunResult } from '../../coordinator/result.js';
import { meanOf, phasesOf } from '../base/timing/breakdown.js';
import type { Outcome } from './outcome.js';

/** Of what each step does so many times. */
export const perSecond = (inStep: number, { steps, time }: RunResult): number =>
  steps <= time.firstStep ? 0 : (inStep * (steps - time.firstStep)) / time.seconds;

export function resultObject(
  { result, totalSeconds, fields, timingFields, replicaCount }: Outcome,
  defaults = {},
): object {
  const { steps, ended, backend, precision, devices, digest, time } = result;
  return {
    format: 1,
    steps,
    ended,
    backend,
    precision,
    agents: devices.length,
    lostAgents: result.lost,
    ...defaults,
    ...fields,
    digest,
    timing: {
      totalSeconds,
      firstStep: time.firstStep,
      steppingSeconds: time.seconds,
      programsPerSecond: perSecond(result.programCount, result),
      replicaStepsPerSecond: perSecond(replicaCount, result),
      rounds: time.rounds,
      bytesUp: time.bytesUp,
      bytesDown: time.bytesDown,
      bytesBetween: time.peerTraffic.bytes,
      checkpoints: time.checkpoints,
      moves: time.moves,
      frames: time.frames,
      phases: phasesOf(meanOf(time.agents)),
      ...timingFields,
    },
  };
}

export function formatJson(object: object, indent = 2): string {
  const spellOut = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify(object, spellOut, indent)}\n`;
}
