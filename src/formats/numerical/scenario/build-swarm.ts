// Resolves a scenario's names, and gives the swarm that it describes.
import { basename } from 'node:path';
import { InputError } from '../../../base/errors.js';
import { MAX_COUNT } from '../../../base/limits.js';
import { LEAVES_GAP, MissingError, type Problems } from '../../../base/problems.js';
import { quote, type Text } from '../../../base/text.js';
import { counted, formatCount } from '../../../base/words.js';
import type { Expression } from '../../../numerical/model/expression.js';
import { Names, SwarmNames } from '../../../numerical/model/names.js';
import { type Population, type Recording, type Swarm } from '../../../numerical/model/swarm.js';
import type { Setting } from '../../overrides.js';
import { CompartmentBuilder, type SwarmContext } from './build-compartment.js';
import { standingsOf } from './build-space.js';
import { buildView } from './build-view.js';
import { Definitions } from './definitions.js';
import { refuseDefined } from './parameters.js';
import { resolveExpression } from './resolve.js';
import type { PopulationSection, RecordSection, Scenario, Section } from './scenario.js';
import { parseExpression } from './syntax.js';
import { buildTrace } from './traces.js';

function countOf({ name, count, table }: PopulationSection, { warn }: Problems): number {
  // A table has no rows only where all were refused.
  if (!table?.rowCount || !count) {
    const value = count?.value ?? (table && (table.rowCount || MAX_COUNT));
    if (value !== undefined) return value;
    const fix = `Add "count", or pass --replicas ${name.text}=N.`;
    throw new MissingError(`the population ${quote(name.text)} has no count`, name.at(), fix);
  }
  const rows = `${table.path} has ${counted(table.rowCount, 'row')}`;
  if (count.value > table.rowCount)
    throw new InputError(`${counted(count.value, 'replica')} need a row each, and ${rows}`, count.place);
  if (count.value < table.rowCount)
    warn({ message: `${rows}, and only the first ${formatCount(count.value)} are used`, place: count.place });
  return count.value;
}

function namesOf(section: Section & Partial<PopulationSection>, problems: Problems): Names {
  const { name, model, grid, table, variables } = section;
  const names = new Names(name?.text ?? 'skin', model?.variables ?? [], model?.membranes[0].name);
  for (const each of [...(grid?.position ?? []), ...(grid?.images.map((image) => image.name) ?? [])])
    problems.attempt(() => names.ensure(each), LEAVES_GAP);
  const otherFix = ' To leave it out, pick the others: table: { file: ..., columns: [...] }.';
  for (const column of table?.columns ?? [])
    problems.attempt(() => names.ensure(column, otherFix), LEAVES_GAP);
  for (const entry of variables) problems.attempt(() => names.ensure(entry.name), LEAVES_GAP);
  return names;
}

function contextOf(
  scenario: Scenario,
  seed: number,
  settings: readonly Setting[],
  problems: Problems,
): SwarmContext {
  const { skin, populations } = scenario;
  const within = ({ name }: Partial<PopulationSection>): Problems =>
    name ? problems.within(name.text) : problems;
  const counts = populations.map(
    (section) => within(section).attempt(() => countOf(section, problems)) ?? MAX_COUNT,
  );
  const names = new SwarmNames(
    namesOf(skin, problems),
    populations.map((section) => namesOf(section, within(section))),
    counts,
    new Set([...populations.keys()].filter((each) => populations[each].life ?? counts[each] === 0)),
  );
  const definitions = new Definitions(scenario.definitions, names, problems);
  // By compartment, with the skin first.
  const sections: (Section & Partial<PopulationSection>)[] = [skin, ...populations];
  const constants = sections.map((section, rank) => {
    const own = names.of(rank === 0 ? undefined : rank - 1);
    return new Map(
      within(section).attemptEach([...section.constants, ...(section.grid?.position ?? [])], (name) => {
        refuseDefined(name, 'a constant', definitions);
        return [own.require(name), name] as const;
      }),
    );
  });
  const defined = definitions.all.map(({ name }) => name.text);
  // Those of parameters took effect as the file was read.
  const ofVariables = settings.filter(({ name }) => !defined.includes(name.text));
  const located = problems.attemptEach(ofVariables, (setting) => ({
    ...names.require(setting.name, defined),
    setting,
  }));
  return {
    names,
    definitions,
    neighbourhoodNames: populations.flatMap(({ neighbours = [] }) => neighbours.map(({ name }) => name.text)),
    forceNames: populations.flatMap(({ forces = [] }) => forces.map(({ name }) => name.text)),
    standings: standingsOf(scenario, names, problems),
    problems,
    seed,
    decisions: scenario.decisions,
    constantsOf: (population = -1) => constants[population + 1],
    settingsOf: (population) =>
      new Map(
        located
          .filter((each) => each.population === population)
          .map(({ index, setting }) => [index, setting]),
      ),
    seriesColumnOf: (population = -1) =>
      sections
        .slice(0, population + 1)
        .reduce((column, { series }) => column + (series?.columns.length ?? 0), names.skin.variables.length),
  };
}

/** `stop` and recorded values read what a skin input may read. */
function observed(
  { names, definitions, problems, seed, neighbourhoodNames, forceNames }: SwarmContext,
  written: Text,
  ...drawName: string[]
): Expression | undefined {
  const scope = {
    names,
    definitions,
    problems,
    neighbourhoodNames,
    forceNames,
    part: 'inputs',
    drawName: [seed, 'skin', ...drawName],
  } as const;
  return resolveExpression(parseExpression(written), scope);
}

function buildRecording(
  context: SwarmContext,
  populations: readonly Population[],
  { every, values, traces }: RecordSection,
): Recording {
  return {
    every,
    values: context.problems.attemptEach(values, ({ name, value }) => {
      if (name.text === 'step')
        throw new InputError('"step" is the first column of every record', name.at(), 'Choose another name.');
      const expression = observed(context, value, 'record', name.text);
      return expression && { name: name.text, value: expression, place: value.at() };
    }),
    traces: context.problems.attemptEach(traces, (trace) => buildTrace(context, populations, trace)),
  };
}

/** `settings` are initial values that replace the scenario's own. */
export function buildSwarm(
  scenario: Scenario,
  seed: number,
  settings: readonly Setting[],
  problems: Problems,
): Swarm {
  const context = contextOf(scenario, seed, settings, problems);
  const { skin, populations, stop, record, view } = scenario;
  const played = [{ ...skin, cycle: 1 }, ...populations].flatMap(({ series, cycle = 1 }, rank) =>
    series?.values
      ? [{ ...series, cycle, table: series.values, firstColumn: context.seriesColumnOf(rank - 1) }]
      : [],
  );
  const swarm = {
    skin: {
      ...new CompartmentBuilder(context, undefined).build(skin),
      parameters: played.flatMap(({ path, columns }) =>
        columns.map(({ text }) => `${text} of ${basename(path)}`),
      ),
    },
    populations: populations.map((section, population) => ({
      ...new CompartmentBuilder(context, population).build(section),
      name: section.name.text,
      count: context.names.counts[population],
      countPlace: section.count?.place,
    })),
    series: played,
    stop: stop && problems.attempt(() => observed(context, stop, 'stop')),
  };
  return {
    ...swarm,
    record: record && buildRecording(context, swarm.populations, record),
    view: view && buildView(context, swarm, view),
  };
}
