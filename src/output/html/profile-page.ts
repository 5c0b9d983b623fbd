// The profile of a model, as a page.
import { basename } from 'node:path';
import type { Profile, Row } from '../../../coordinator/profile/findings.js';
import { byPart } from '../../base/timing/breakdown.js';
import { counted } from '../../base/words.js';
import {
  agentTable,
  bulkTable,
  haloTable,
  headingOf,
  phaseTable,
  predictionTable,
  rowName,
  sharingNotes,
  stepTable,
  transfersOf,
  verdictOf,
} from '../profile-text.js';
import type { Axis, Line } from './chart-data.js';
import { CODEC_COLOURS, lineChart, phaseChart } from './charts.js';
import type { Markup } from './markup.js';
import { foldedTable, lead, note, page, section, table } from './page.js';

const nodeAxis = (name: string, ticks: readonly number[]): Axis => ({
  name,
  base: 2,
  format: 'count',
  isTight: true,
  ticks,
});

function scalingChart({ rows }: Profile): Markup | undefined {
  const counts = [...new Set(rows.map(({ agents }) => agents))];
  if (counts.length < 2) return undefined;
  const pointsOf = (some: readonly Row[]): Line['points'] =>
    some.map(({ agents, speedUp }) => [agents, speedUp]);
  const measured = [...new Set(rows.map(({ codec }) => codec))].flatMap((codec) =>
    [false, true].map((isShared): Line => ({
      name: isShared ? `${codec}*` : codec,
      points: pointsOf(rows.filter((row) => row.codec === codec && row.shared.length > 0 === isShared)),
      colour: CODEC_COLOURS[codec],
      marks: isShared ? 'hollow' : 'filled',
    })),
  );
  const lines: Line[] = [
    ...measured,
    {
      name: 'ideal',
      points: counts.map((agents) => [agents, agents / counts[0]]),
      colour: 'grey',
      style: 'dashed',
    },
  ];
  return lineChart(
    lines.filter(({ points }) => points.length > 0),
    nodeAxis('agents', counts),
    { name: `speed-up against ${counted(counts[0], 'agent')}, measured`, base: 2, format: 'ratio' },
  );
}

function predictionChart({ rows, predicted: { predictions, codec, baseline } }: Profile): Markup {
  const ticks = [1, ...predictions.map(({ nodes }) => nodes)];
  const measured = rows.filter((row) => row.codec === codec && row.shared.length === 0);
  const lines: Line[] = [
    {
      name: 'predicted',
      points: predictions.map((each) => [each.nodes, each.stepSeconds]),
      colour: 'green',
      style: 'dotted',
    },
    {
      name: 'measured here',
      points: measured.map((row) => [row.agents, row.stepSeconds.median]),
      colour: CODEC_COLOURS[codec],
      marks: 'filled',
    },
    {
      name: 'ideal, from one node without a network',
      points: ticks.map((nodes) => [nodes, baseline.stepSeconds / nodes]),
      colour: 'grey',
      style: 'dashed',
    },
  ];
  return lineChart(lines, nodeAxis('nodes', ticks), {
    name: 'time of a step',
    base: 10,
    format: 'seconds',
  });
}

function messageChart({ messages }: Profile): Markup {
  const lines = [...new Set(messages.map(({ codec }) => codec))].map((codec): Line => {
    const points = messages.flatMap((each): Line['points'] =>
      each.codec === codec ? [[each.bytes, each.seconds]] : [],
    );
    return { name: codec, points, colour: CODEC_COLOURS[codec], marks: 'filled' };
  });
  return lineChart(
    lines,
    { name: 'size of the array', base: 8, format: 'size', isTight: true },
    { name: 'time, one way', base: 10, format: 'seconds' },
  );
}

function bulkSection(profile: Profile): Markup | undefined {
  const bars = transfersOf(profile).map(({ name, transfer }) => ({
    name,
    phases: byPart((part) => transfer.phases[part] / transfer.values),
  }));
  if (bars.length === 0) return undefined;
  const { notes = [], ...numbers } = bulkTable(profile);
  return section(
    'Bulk data',
    notes.map(note),
    phaseChart(bars, 'time for each number', { skin: 'other' }),
    foldedTable(numbers),
  );
}

export function profilePage(profile: Profile): string {
  const bars = profile.rows.map((row) => ({
    name: rowName(row),
    phases: byPart((part) => row.phases[part] / row.steps),
  }));
  const [scaling, predictions] = [scalingChart(profile), predictionTable(profile)];
  return page(`Profile of ${basename(profile.file)}`, [
    note(headingOf(profile)),
    lead(verdictOf(profile)),
    section(
      'Where a step goes',
      phaseChart(bars, 'time of a step, as the mean over the agents'),
      table(stepTable(profile)),
      profile.rows.some(({ halo }) => halo) ? table(haloTable(profile)) : undefined,
      foldedTable(phaseTable(profile)),
      foldedTable(agentTable(profile)),
    ),
    scaling && section('Scaling against the ideal', scaling, sharingNotes(profile.rows).map(note)),
    section(
      'A cluster, predicted',
      note(`${predictions.title}.`),
      predictionChart(profile),
      table(predictions),
    ),
    bulkSection(profile),
    section(
      'Cost against message size',
      note('An array of f64, from the coordinator to the first agent: serialized, sent and deserialized.'),
      messageChart(profile),
    ),
  ]);
}
