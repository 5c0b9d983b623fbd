// The forces from afar that a population feels.
import type { Place } from '../../base/errors.js';
import type { Expression } from './expression.js';

/** What an input reads of a force. Each has a column, in this order. */
export const FORCE_PARTS = ['x', 'y', 'z', 'potential'] as const;

export interface Force {
  readonly name: string;
  readonly place: Place;
  /** The population that pulls. */
  readonly of: number;
  /** On a source's variables. */
  readonly mass: Expression;
  readonly softening: number;
  readonly error: number;
  readonly errorPlace?: Place;
  /** That of the inputs. */
  readonly cycle: number;
  readonly firstColumn: number;
}

/** How many cubes of its shortest side a box holds. */
export const cubesIn = (sizes: readonly number[]): number =>
  sizes.reduce((cubes, size) => cubes * (size / Math.min(...sizes)), 1);
