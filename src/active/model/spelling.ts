// Rules and multisets of active membranes, as P-Lingua writes them.
import { CHARGE_SIGNS, type ActiveSystem, type Charge, type Rule } from './system.js';

type Names = Pick<ActiveSystem, 'objects' | 'labels'>;

/** In the order given. */
export function formatMultiset(entries: Iterable<readonly [number, number]>, { objects }: Names): string {
  const terms = Array.from(entries, ([object, count]) => objects[object] + (count === 1 ? '' : `*${count}`));
  return terms.length > 0 ? terms.join(', ') : '#';
}

/** Without the `;` that ends a statement. */
export function formatRule({ type, label, charge, object, outcomes }: Rule, system: Names): string {
  const membrane = (sign: Charge, inside = ''): string =>
    `${CHARGE_SIGNS[sign]}[${inside}]'${system.labels[label]}`;
  const left = system.objects[object];
  const products = outcomes.map((outcome) => formatMultiset(outcome.products, system));
  const filled = outcomes.map((outcome, rank) => membrane(outcome.charge, products[rank])).join(' ');
  switch (type) {
    case 'evolution':
      return outcomes[0].charge === charge
        ? membrane(charge, `${left} --> ${products[0]}`)
        : `${membrane(charge, left)} --> ${filled}`;
    case 'sendIn':
      return `${left} ${membrane(charge)} --> ${filled}`;
    case 'sendOut':
      return `${membrane(charge, left)} --> ${membrane(outcomes[0].charge)} ${products[0]}`;
    case 'dissolution':
      return `${membrane(charge, left)} --> ${products[0]}`;
    case 'division':
      return `${membrane(charge, left)} --> ${filled}`;
  }
}
