// The final state of a numerical system, on the run's page.
import type { SwarmReader } from '../../../coordinator/numerical/reader.js';
import type { SwarmResult } from '../../../coordinator/numerical/result.js';
import { counted, formatCount } from '../../base/words.js';
import { binsOf } from '../html/bins.js';
import { histogramChart } from '../html/charts.js';
import type { Content, Markup } from '../html/markup.js';
import { figure, foldedTable, grid, note, section, table } from '../html/page.js';
import { shortened, tableSection } from '../html/run-page.js';
import { MOST_ROWS } from '../text.js';
import { populationTable, valueTable } from './tables.js';

/** A few values are read sooner than a chart of them. */
const FEW_VALUES = 20;
const MOST = { populations: 16, histograms: 48 };

function histogram(
  name: string,
  values: Float64Array,
  nonFinite: number,
  noun: string,
  caption = name,
): Markup[] {
  const [bins, remark] = [binsOf(values), `${formatCount(nonFinite)} not finite, and not drawn`];
  return bins.length > 0
    ? [figure(caption, histogramChart(bins, name, noun), nonFinite > 0 ? remark : undefined)]
    : [];
}

function valuesSection(result: SwarmResult): Content {
  const [{ values, populations }, content] = [result, shortened(valueTable(result))];
  if (values.size === 0) return undefined;
  if (values.size <= FEW_VALUES) return tableSection(valueTable(result));
  const all = Float64Array.from(values.values());
  const nonFinite = all.length - all.filter(Number.isFinite).length;
  return section(
    content.title,
    populations.length === 0
      ? grid(histogram('value', all, nonFinite, 'variable', `All ${counted(all.length, 'variable')}`))
      : undefined,
    foldedTable({ ...content, title: 'The values' }),
  );
}

async function populationSection(reader: SwarmReader, population: number): Promise<Content> {
  const own = reader.result.populations[population];
  const [{ title, notes }, { count }] = [populationTable(own), own];
  if (count === 0) return section(`Final state of ${title}`, notes?.map(note));
  const ofSites = reader.swarm.populations[population].grid?.position ?? [];
  const all = [...own.variables].flatMap(([name, statistics], index) =>
    ofSites.includes(index) ? [] : { name, index, ...statistics },
  );
  const spread = all.filter(({ min, max }) => min < max);
  const [drawn, lost] = [
    spread.slice(0, MOST.histograms),
    all.slice(0, MOST_ROWS).filter(({ nonFinite }) => nonFinite === count),
  ];
  const samples = await reader.sample(
    population,
    [...drawn, ...lost].map(({ index }) => index),
  );
  const charts = drawn.flatMap(({ name, nonFinite }, rank) =>
    histogram(name, samples[rank], nonFinite, 'replica'),
  );
  const kinds = new Map(
    lost.map(({ name }, rank) => [name, [...new Set(samples[drawn.length + rank])].join(' or ')]),
  );
  const sampled = samples.at(0)?.length ?? count;
  const sentences = [
    sampled < count &&
      charts.length > 0 &&
      `The histograms count a sample of ${counted(sampled, 'replica')}, from all over the ids.`,
    charts.length < Math.min(all.length, MOST.histograms) &&
      `A variable has no histogram if its finite values are all alike${sampled < count ? ' in the sample' : ''}.`,
    spread.length > drawn.length &&
      `Only the first ${drawn.length} of ${formatCount(spread.length)} are drawn.`,
    lost.length > 0 &&
      `${lost[0].name} is ${kinds.get(lost[0].name)} in every replica${sampled < count ? ' of the sample, and finite in none of the others' : ''}.`,
  ].filter(Boolean);
  const statistics = {
    ...shortened(populationTable(own, kinds)),
    title: 'Least, mean and greatest, over all replicas',
  };
  return section(
    `Final state of ${title}`,
    sentences.length > 0 ? note(sentences.join(' ')) : undefined,
    charts.length > 0 ? [grid(charts), foldedTable(statistics)] : table(statistics),
  );
}

export async function swarmSections(reader: SwarmReader): Promise<Content> {
  const [sections, { length }] = [[valuesSection(reader.result)], reader.result.populations];
  for (let population = 0; population < Math.min(length, MOST.populations); population++)
    sections.push(await populationSection(reader, population));
  return [
    sections,
    length > MOST.populations
      ? note(`run.json has the other ${counted(length - MOST.populations, 'population')}.`)
      : undefined,
  ];
}
