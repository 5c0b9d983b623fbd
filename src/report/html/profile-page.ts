// The profile of a model, as a page.
import type { Profile } from '../../profile/profile.js';
import { byPart } from '../../timing/breakdown.js';
import { formatCount, formatRatio, formatSeconds, formatSize } from '../format.js';
import {
  agentTable,
  bulkTable,
  headingOf,
  phaseTable,
  predictionTable,
  rowName,
  stepTable,
  transfersOf,
  verdictOf,
} from '../profile-text.js';
import { CODEC_COLOURS, COLOURS, lineChart, phaseChart, type Line } from './charts.js';
import { foldedTable, lead, note, page, section, table, type Markup } from './page.js';

function scalingChart({ rows, predicted: { predictions } }: Profile): Markup {
  const [fewest, most] = [rows[0].agents, predictions[predictions.length - 1].nodes];
  const measured = [...new Set(rows.map(({ codec }) => codec))].flatMap((codec): Line[] => {
    const pointsOf = (isShared: boolean): Line['points'] =>
      rows.flatMap((row) =>
        row.codec === codec && row.shared.length > 0 === isShared
          ? [[row.agents, rows[0].stepSeconds.median / row.stepSeconds.median]]
          : [],
      );
    const colour = CODEC_COLOURS[codec];
    return [
      { name: codec, points: pointsOf(false), colour, marks: 'filled' },
      { name: `${codec}, shared hardware`, points: pointsOf(true), colour, marks: 'hollow' },
    ];
  });
  const lines: Line[] = [
    {
      name: 'ideal',
      points: [
        [fewest, 1],
        [most, most / fewest],
      ],
      colour: COLOURS.grey,
      style: 'dashed',
    },
    {
      name: 'predicted',
      points: predictions.map(({ nodes, stepSeconds }) => [nodes, rows[0].stepSeconds.median / stepSeconds]),
      colour: COLOURS.green,
      style: 'dotted',
    },
    ...measured.filter(({ points }) => points.length > 0),
  ];
  return lineChart(
    lines,
    { name: 'agents or nodes', base: 2, format: formatCount, isTight: true },
    { name: `speed-up against ${rowName(rows[0])}`, base: 4, format: formatRatio },
  );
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
    { name: 'size of the array', base: 8, format: formatSize, isTight: true },
    { name: 'time, one way', base: 10, format: formatSeconds },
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
  const predictions = predictionTable(profile);
  return page(
    `Profile of ${profile.file}`,
    note(headingOf(profile)),
    lead(verdictOf(profile)),
    section(
      'Where a step goes',
      phaseChart(bars, 'time of a step, as the mean over the agents'),
      table(stepTable(profile)),
      foldedTable(phaseTable(profile)),
      foldedTable(agentTable(profile)),
    ),
    section('Scaling', scalingChart(profile), note(`${predictions.title}.`), table(predictions)),
    bulkSection(profile),
    section(
      'Cost against message size',
      note('An array of f64, from the coordinator to the first agent: serialized, sent and deserialized.'),
      messageChart(profile),
    ),
  );
}
