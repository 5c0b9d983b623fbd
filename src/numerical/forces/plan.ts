// What an agent learns of a force from afar.
import type { Kernel } from '../../kernel/kernel.js';
import type { Extent } from '../model/neighbourhoods.js';

export interface ForcePlan {
  /** The population that pulls. */
  readonly of: number;
  /** At the start. It only guides estimates. */
  readonly sourceCount: number;
  readonly softening: number;
  readonly error: number;
  /** It is read in steps 1, cycle + 1 and so on. */
  readonly cycle: number;
  /** Otherwise only the pull is held to the error. */
  readonly readsPotential: boolean;
  readonly axisCount: number;
  /** Only of a space that wraps. */
  readonly box?: readonly Pick<Extent, 'origin' | 'size'>[];
  /** The first of the columns that take the pull along three axes, and the potential. */
  readonly firstColumn: number;
  /** Their outputs are a replica's three coordinates and its mass. That of a target is 0, unless it is a source too. */
  readonly sources: Kernel;
  readonly targets: Kernel;
}

export const ROLES = ['sources', 'targets'] as const;

export type Role = (typeof ROLES)[number];

export interface Force extends ForcePlan {
  /** The population that is pulled. */
  readonly on: number;
}

type Populations = readonly { readonly forces?: readonly ForcePlan[] }[];

export const forcesIn = ({ populations }: { readonly populations: Populations }): Force[] =>
  populations.flatMap(({ forces = [] }, on) => forces.map((force) => ({ ...force, on })));

export const populationOf = ({ of, on }: Force, role: Role): number => (role === 'sources' ? of : on);
