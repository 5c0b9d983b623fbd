// The replicas and variables that a record follows.
import { InputError } from '../../../base/errors.js';
import { MAX_COUNT } from '../../../base/limits.js';
import type { Problems } from '../../../base/problems.js';
import { parseWhole, sliceText, textAt, type Text } from '../../../base/text.js';
import { counted, formatCount } from '../../../base/words.js';
import { MAX_TRACED } from '../../../numerical/model/limits.js';
import { fullName, lastTracedIdOf, type Population, type Trace } from '../../../numerical/model/swarm.js';
import type { YamlValue } from '../../yaml.js';
import type { SwarmContext } from './build-compartment.js';
import type { Parameters } from './parameters.js';
import type { TraceSection } from './scenario.js';

export const TRACE_KEYS = ['replicas', 'variables'] as const;

/** Between plain numbers a dash is no subtraction, and a word processor may have made it long. */
const DASHED = /(?<=^[\d_]+\s*)[-–](?=\s*[\d_]*$)/;

function readIds(item: Text, parameters: Parameters): TraceSection['replicas'][number] {
  if (item.text === 'all') return { first: textAt('0', item.at()), isRange: true };
  const mark = /\.\./.exec(item.text) ?? DASHED.exec(item.text);
  if (!mark) return { first: parameters.computed(item), isRange: false };
  const [first, last] = [sliceText(item, 0, mark.index), sliceText(item, mark.index + mark[0].length)];
  return {
    first: parameters.computed(first),
    last: last.text === '' ? undefined : parameters.computed(last),
    isRange: true,
  };
}

export function readTrace(
  population: Text,
  value: YamlValue,
  parameters: Parameters,
  problems: Problems,
): TraceSection {
  const { replicas, variables } = value.fields(TRACE_KEYS);
  if (!replicas)
    throw new InputError(
      'a trace needs "replicas"',
      population.at(),
      'Add replicas: [0, 1, 2], or 0-9, or all.',
    );
  const textsOf = (items: readonly YamlValue[]): Text[] => problems.attemptEach(items, (item) => item.text());
  return {
    population,
    replicas: problems.attemptEach(textsOf(replicas.isList ? replicas.items() : [replicas]), (item) =>
      readIds(item, parameters),
    ),
    variables: variables && textsOf(variables.items()),
  };
}

/** Those that the population lacks are left out, so that a scenario still runs when it is made smaller. */
function tracedIds(own: Population, { replicas }: TraceSection, problems: Problems): number[] {
  const [ids, lastId, what] = [new Set<number>(), lastTracedIdOf(own), `a replica of ${own.name}`];
  const missing: Text[] = [];
  let room = MAX_TRACED;
  problems.attemptEach(replicas, ({ first, last, isRange }) => {
    const from = parseWhole(first, what, 0, MAX_COUNT - 1);
    const asked = last
      ? parseWhole(last, `the end of a range of ${own.name}`, from, MAX_COUNT - 1)
      : undefined;
    const to = Math.min(lastId, asked ?? (!isRange ? from : own.count === 0 ? -1 : lastId));
    if (from > lastId) missing.push(first);
    if (isRange && (room -= Math.max(0, to - from + 1)) < 0)
      throw new InputError(
        `ranges may trace up to ${formatCount(MAX_TRACED)} replicas of a population, and ${own.name} ${to >= own.count ? 'may come to have more' : `has ${formatCount(own.count)}`}`,
        first.at(),
        'Give a shorter one, as in replicas: 0-99.',
      );
    for (let id = from; id <= to; id++) ids.add(id);
  });
  if (missing.length > 0)
    problems.warn({
      message: `${own.name} has ${counted(own.count, 'replica')}, so the trace leaves out ${missing[0].text}${missing.length > 1 ? ` and ${formatCount(missing.length - 1)} more` : ''}`,
      place: missing[0].at(),
    });
  return [...ids].sort((a, b) => a - b);
}

export function buildTrace(
  { names, problems }: SwarmContext,
  populations: readonly Population[],
  section: TraceSection,
): Trace {
  const population = names.population(section.population);
  const own = names.populations[population];
  const traced = (index: number, { at }: Text, label?: string): Trace['variables'][number] => {
    const name = fullName(own.variables[index]);
    return { label: label ?? name, name, index, place: at() };
  };
  return {
    population,
    replicas: tracedIds(populations[population], section, problems),
    isMortal: names.mortal.has(population),
    variables: section.variables
      ? problems.attemptEach(section.variables, (name) => traced(own.require(name), name, name.text))
      : own.variables.map((_, index) => traced(index, section.population)),
  };
}
