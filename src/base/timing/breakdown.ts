// An agent's time in full: its own phases, with its wait explained by what the coordinator was doing meanwhile.
import { byPhase, PHASES, type PhaseSeconds } from './phases.js';

export const PARTS = [
  'compute',
  'transfer',
  'serialize',
  'deserialize',
  'network',
  'slowest',
  'skin',
] as const;

export type Part = (typeof PARTS)[number];

/** In seconds. */
export type Breakdown = Record<Part, number>;

export const byPart = (seconds: (part: Part) => number): Breakdown =>
  Object.fromEntries(PARTS.map((part) => [part, seconds(part)])) as Breakdown;

export const totalOf = (breakdown: Breakdown): number =>
  PARTS.reduce((sum, part) => sum + breakdown[part], 0);

export const meanOf = (breakdowns: readonly Breakdown[]): Breakdown =>
  byPart((part) => breakdowns.reduce((sum, each) => sum + each[part], 0) / breakdowns.length);

export const phasesOf = (parts: Breakdown): PhaseSeconds =>
  byPhase((phase) => (phase === 'wait' ? parts.network + parts.slowest : parts[phase]));

/**
 * An agent's phases in a lap of the coordinator. All its work lies inside that lap, and the rest is its wait.
 * The agent's own figure for the wait is not used: it lies between two messages, which a busy host delivers late.
 */
export function within(lapSeconds: number, own: PhaseSeconds): PhaseSeconds {
  const worked = PHASES.reduce((sum, phase) => sum + (phase === 'wait' ? 0 : own[phase]), 0);
  return { ...own, wait: Math.max(0, lapSeconds - worked) };
}

/**
 * `awaitedSeconds` is the part of the coordinator's wait in which this agent's answer was still to come.
 * Each cause gets only what is left of the agent's wait: the coordinator may decode one answer while another is computed.
 */
export function breakDown(own: PhaseSeconds, coordinator: PhaseSeconds, awaitedSeconds: number): Breakdown {
  let left = own.wait;
  const take = (seconds: number): number => {
    const taken = Math.max(0, Math.min(left, seconds));
    left -= taken;
    return taken;
  };
  const [skin, slowest] = [take(coordinator.skin), take(coordinator.wait - awaitedSeconds)];
  const serialize = own.serialize + take(coordinator.serialize);
  const deserialize = own.deserialize + take(coordinator.deserialize);
  return {
    compute: own.compute,
    transfer: own.transfer,
    serialize,
    deserialize,
    network: left,
    slowest,
    skin,
  };
}
