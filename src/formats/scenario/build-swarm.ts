// Resolves a scenario's names, and gives the swarm that it describes.
import { InputError } from '../../model/errors.js';
import type { Expression } from '../../model/expression.js';
import { fullName, type Recording, type Swarm, type Trace } from '../../model/swarm.js';
import { parseWhole, quote, type Text } from '../text.js';
import { buildCompartment, type SwarmContext } from './build-compartment.js';
import { Names, SwarmNames } from './names.js';
import { resolveExpression } from './resolve.js';
import type { Entry, PopulationSection, RecordSection, Scenario, TraceSection } from './scenario.js';
import { parseExpression } from './syntax.js';

function countOf({ name, count }: PopulationSection): number {
  if (count) return count.value;
  const fix = `Add "count", or pass --replicas ${name.text}=N.`;
  throw new InputError(`the population ${quote(name.text)} has no count`, name.at(), fix);
}

function contextOf({ skin, populations }: Scenario, seed: number, settings: readonly Entry[]): SwarmContext {
  const names = new SwarmNames(
    new Names('skin', 'skin', [], skin.variables),
    populations.map(
      ({ name, model, variables }) =>
        new Names(name.text, model?.membranes[0].name ?? name.text, model?.variables ?? [], variables),
    ),
    populations.map(countOf),
  );
  const [skinConstants, ...constants] = [skin, ...populations].map((section, rank) => {
    const own = rank === 0 ? names.skin : names.populations[rank - 1];
    return new Map(section.constants.map((name) => [own.require(name), name]));
  });
  const located = settings.map(({ name, value }) => ({ ...names.require(name), value }));
  return {
    names,
    seed,
    constantsOf: (population) => (population === undefined ? skinConstants : constants[population]),
    settingsOf: (population) =>
      new Map(
        located.filter((each) => each.population === population).map(({ index, value }) => [index, value]),
      ),
  };
}

/** `stop` and recorded values read what a skin input may read. */
function observed({ names, seed }: SwarmContext, written: Text, ...drawName: string[]): Expression {
  return resolveExpression(parseExpression(written), {
    names,
    part: 'inputs',
    drawName: [seed, 'skin', ...drawName],
  });
}

function buildTrace(names: SwarmNames, section: TraceSection): Trace {
  const population = names.population(section.population);
  const own = names.populations[population];
  const replicas = section.replicas.map((id) =>
    parseWhole(id, `a replica of ${own.owner}`, 0, names.counts[population] - 1),
  );
  return {
    population,
    replicas: [...new Set(replicas)].sort((a, b) => a - b),
    variables:
      section.variables?.map((name) => ({ label: name.text, index: own.require(name) })) ??
      own.variables.map((each, index) => ({ label: fullName(each), index })),
  };
}

function buildRecording(context: SwarmContext, { every, values, traces }: RecordSection): Recording {
  return {
    every,
    values: values.map(({ name, value }) => {
      if (name.text === 'step')
        throw new InputError('"step" is the first column of every record', name.at(), 'Choose another name.');
      return { name: name.text, value: observed(context, value, 'record', name.text) };
    }),
    traces: traces.map((trace) => buildTrace(context.names, trace)),
  };
}

/** `settings` are initial values that replace the scenario's own. */
export function buildSwarm(scenario: Scenario, seed: number, settings: readonly Entry[]): Swarm {
  const context = contextOf(scenario, seed, settings);
  return {
    skin: buildCompartment(context, undefined, scenario.skin),
    populations: scenario.populations.map((section, population) => ({
      ...buildCompartment(context, population, section, section.model, section.randomize),
      name: section.name.text,
      count: context.names.counts[population],
      countPlace: section.count?.place,
    })),
    stop: scenario.stop && observed(context, scenario.stop, 'stop'),
    record: scenario.record && buildRecording(context, scenario.record),
  };
}
