// The interface of an output format, and the checks that the formats share.
import { InputError } from '../../base/errors.js';
import type { Problems } from '../../base/problems.js';
import { listOf } from '../../base/suggest.js';
import type { Operator } from '../../kernel/operators.js';
import { partsOf } from '../model/expression.js';
import { FUNCTION_NAMES } from '../model/spelling.js';
import type { Dialect } from '../model/written-program.js';
import type { FlatProgram, FlatSystem } from './flat-system.js';

export interface Sizes {
  membranes: number;
  variables: number;
  programs: number;
}

export interface Writer {
  readonly dialect: Dialect;
  /** Mends a name that the format cannot take. */
  readonly legalName: (name: string) => string;
  /** Reports everything that the format cannot express. */
  readonly inspect: (system: FlatSystem, problems: Problems, steps?: number) => void;
  /** Yields the file's text, and counts what it writes into `sizes`. */
  readonly texts: (system: FlatSystem, sizes: Sizes, steps?: number) => Iterable<string>;
}

export const allPrograms = ({ parts }: FlatSystem): FlatProgram[] =>
  parts.flatMap(({ programs }) => programs);

export const operatorsOf = ({ production }: FlatProgram): Operator[] => [
  ...new Set(partsOf(production).flatMap((part) => (part.kind === 'apply' ? part.operator : []))),
];

export const spelled = (operators: Iterable<Operator>): string =>
  listOf(
    [...new Set(operators)].map((operator) =>
      operator === 'mod' ? '%' : (FUNCTION_NAMES[operator] ?? operator),
    ),
  );

/** Gives one warning that lists all these programs. */
export function warnOf(programs: readonly FlatProgram[], what: string, { warn }: Problems): void {
  if (programs.length > 0)
    warn({ message: `${what}: ${listOf(programs.map(({ label }) => label))}`, place: programs[0].place });
}

export function refuseOthers(
  program: FlatProgram,
  canWrite: (operator: Operator) => boolean,
  format: string,
  problems: Problems,
): void {
  const { label, place, production } = program;
  const lacking = operatorsOf(program).filter((operator) => !canWrite(operator));
  if (lacking.length > 0)
    problems.add(new InputError(`${label} uses ${spelled(lacking)}, which ${format} cannot express`, place));
  if (partsOf(production).some((part) => part.kind === 'number' && !Number.isFinite(part.value)))
    problems.add(new InputError(`${label} has a number that is not finite`, place));
}
