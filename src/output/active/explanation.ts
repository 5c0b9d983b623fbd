// What `explain` prints of a system with active membranes.
import { formatRule } from '../../active/model/spelling.js';
import {
  CHARGE_SIGNS,
  kindOf,
  preorder,
  RULE_TYPES,
  type ActiveSystem,
  type Membrane,
} from '../../active/model/system.js';
import { wrapped } from '../../base/tables.js';
import { counted, formatCount, formatTable } from '../../base/words.js';

const MOST_LINES = 40;

const TYPE_NAMES = ['evolution', 'send-in', 'send-out', 'dissolution', 'division'];

const cut = <T>(lines: readonly T[], more: (count: string) => T): T[] =>
  lines.length > MOST_LINES
    ? [...lines.slice(0, MOST_LINES), more(formatCount(lines.length - MOST_LINES))]
    : [...lines];

function* structureLines(membrane: Membrane, labels: readonly string[], indent: string): Generator<string> {
  const { label, charge, objects, children } = membrane;
  yield `${indent}${CHARGE_SIGNS[charge]}[]'${labels[label]} with ${counted(objects.size, 'distinct object')}`;
  for (const child of children) yield* structureLines(child, labels, `${indent}  `);
}

function ruleTable({ rules, labels }: ActiveSystem): string[] {
  const rows = new Map<number, { name: string; counts: number[] }>();
  for (const rule of rules) {
    const row = rows.get(kindOf(rule)) ?? {
      name: `${CHARGE_SIGNS[rule.charge]}[]'${labels[rule.label]}`,
      counts: RULE_TYPES.map(() => 0),
    };
    row.counts[RULE_TYPES.indexOf(rule.type)]++;
    rows.set(kindOf(rule), row);
  }
  const cells = [...rows]
    .sort(([a], [b]) => a - b)
    .map(([, { name, counts }]) => [name, ...counts.map(formatCount)]);
  return cut(formatTable([['membrane', ...TYPE_NAMES], ...cells]), (more) => `  and ${more} more`);
}

/** `engines` are sentences. */
export function formatActiveExplanation(system: ActiveSystem, engines: readonly string[]): string {
  const { skin, labels, objects, rules } = system;
  const sendIns = rules.filter(({ type }) => type === 'sendIn');
  const inner = new Set(skin.children.map(({ label }) => label));
  const offered = new Set(sendIns.filter(({ label }) => inner.has(label)).map(({ object }) => object));
  const exchange =
    offered.size === 0
      ? 'No child takes anything from the skin, so each step is one exchange.'
      : `The children can take ${counted(offered.size, 'object')} from the skin. A step is one exchange, and more only where the skin has fewer copies of one than children that might take it.`;
  return [
    `Membranes at step 0: ${formatCount([...preorder([skin])].length)}`,
    ...cut([...structureLines(skin, labels, '  ')], (more) => `  and ${more} more`),
    '',
    `Rules: ${formatCount(rules.length)}, on ${counted(objects.length, 'object')}`,
    ...(rules.length > 0 ? ruleTable(system) : []),
    '',
    'Across agents',
    ...wrapped(`The skin's children are split, each with all that is inside it. ${exchange}`, '  '),
    '',
    'Engines',
    ...engines.flatMap((sentence) => wrapped(sentence, '  ')),
    '',
  ].join('\n');
}

export const formatRules = (system: ActiveSystem): string =>
  system.rules.map((rule) => `${formatRule(rule, system)};\n`).join('');
