// The membranes of a PeP file: in the order of H, in which they run, and as the tree of `structure`.
import { InputError } from '../../../base/errors.js';
import { LEAVES_GAP, type Problems } from '../../../base/problems.js';
import { suggest } from '../../../base/suggest.js';
import { quote } from '../../../base/text.js';
import type { Membrane } from '../../../numerical/model/swarm.js';
import type { MembraneStatement, Statements } from './statements.js';
import type { Token } from './tokens.js';

function byLabel<Item>(
  items: readonly Item[],
  labelOf: (item: Item) => Token,
  what: string,
  problems: Problems,
): Map<string, Item> {
  const map = new Map<string, Item>();
  for (const item of items) {
    const { text, at } = labelOf(item);
    if (map.has(text)) problems.add(new InputError(`the membrane ${quote(text)} is ${what} twice`, at()));
    else map.set(text, item);
  }
  return map;
}

/** In the order of H. */
export function listedMembranes(
  { name, labels, membranes }: Statements,
  problems: Problems,
): MembraneStatement[] {
  if (!labels?.length) throw new InputError('the system needs "H", the list of its membranes', name.at());
  const listed = byLabel(labels, (label) => label, 'listed', problems);
  const defined = byLabel(membranes, ({ label }) => label, 'defined', problems);
  for (const [text, { label }] of defined) {
    if (!listed.has(text))
      problems.add(
        new InputError(
          `the membrane ${quote(text)} is not listed in H`,
          label.at(),
          suggest(text, listed.keys()),
        ),
      );
  }
  return [...listed].map(([text, label]) => {
    const found = defined.get(text);
    if (found) return found;
    const error = new InputError(
      `the membrane ${quote(text)} is not defined`,
      label.at(),
      `Add ${text} = {}; if it is empty.`,
    );
    problems.add(error, LEAVES_GAP);
    return { label, variables: { names: [], values: [] }, enzymes: { names: [], values: [] }, programs: [] };
  });
}

/** Parents first. A membrane that `structure` leaves out is a child of the outermost. */
export function treeOf(
  { structure }: Statements,
  listed: readonly MembraneStatement[],
  problems: Problems,
): Membrane[] {
  const names = new Set(listed.map(({ label }) => label.text));
  const indices = new Map<string, number>();
  const membranes: Membrane[] = [];
  const add = (name: string, parent = ''): void => {
    indices.set(
      name,
      membranes.push({ name, parent: membranes.length === 0 ? -1 : (indices.get(parent) ?? 0) }) - 1,
    );
  };
  for (const { label, parent } of structure) {
    const warn = (what: string): void =>
      problems.warn({ message: `${quote(label.text)} ${what}`, place: label.at() });
    if (!names.has(label.text)) warn('is not listed in H, and is left out');
    else if (indices.has(label.text)) warn('stands in the structure twice');
    else add(label.text, parent?.label.text);
  }
  for (const name of names) if (!indices.has(name)) add(name);
  return membranes;
}
