// The rules as one array of words, which the kernels of the CPU and of the GPU read alike.
import type { RuleBook } from '../../model/rule-book.js';
import { kindOf, RULE_TYPES, type Rule } from '../../model/system.js';
import { NONE, type ActiveSetup } from '../engine.js';
import { MOST_COUNT_BITS } from './machine.js';

/** The words of a rule. Its products are pairs of object and count, and a second daughter's follow the first's. */
export const RULE = {
  type: 0,
  object: 1,
  kind: 2,
  secondKind: 3,
  products: 4,
  end: 5,
  secondEnd: 6,
  words: 7,
};

/**
 * The words of a group: all rules of one kind on one object. Its evolution rules follow, and then the others.
 * `first` is the other rule that comes before all its evolutions, and `growth` the most entries that these can add.
 */
export const GROUP = { first: 0, growth: 1, evolutions: 2, others: 3, words: 4 };

/**
 * A cell is 0 for no rule, and twice the start of a group for most others. An evolution into one object, the most
 * common by far, is odd. It has its product from bit `product` on, and two bits for each charge from `productClass` on:
 * the class of the product's own cell under that charge. So a step looks up only one cell for such an entry.
 */
export const CELL = { productClass: 1, product: 7 };

/** An object has no rule, a plain evolution, or a group. */
export const CELL_CLASS = { inert: 0, plain: 1, group: 2 };

/** The largest rule table, in cells of 4 bytes. */
export const MOST_CELLS = 2 ** 24;

/**
 * It begins with the rules. Then each kind has the start of its row, and a row has a cell for each object.
 */
export interface RuleTable {
  readonly words: Uint32Array<SharedArrayBuffer>;
  readonly rows: number;
  readonly objectCount: number;
  readonly ruleCount: number;
  /** The bits of a narrow entry that hold its count. The others hold its object. */
  readonly countBits: number;
  /** The largest count that is sure to leave an entry narrow after a step. Below 1, none is. */
  readonly narrowCount: number;
  /** The most products of a send-in. */
  readonly spare: number;
  readonly isRandom: boolean;
  /** Copies are dealt among rules, so each object must be one entry. */
  readonly isDealt: boolean;
}

/** All kinds without rules share a row. */
export const cellsOf = (rules: readonly Rule[], objectCount: number): number =>
  (new Set(rules.filter(({ type }) => type !== 'sendIn').map(kindOf)).size + 1) * objectCount;

/** What a kernel counts: objects for the skin, then the rules other than evolution, then each kind's new charges. */
export const tallyStarts = ({ objectCount, ruleCount }: RuleTable): { rules: number; charges: number } => ({
  rules: objectCount,
  charges: objectCount + ruleCount,
});

function addProductClasses(words: Uint32Array, rows: number, book: RuleBook): void {
  for (const [kind, byObject] of book.own) {
    for (const object of byObject.keys()) {
      const at = words[rows + kind] + object;
      for (let charge = 0; charge < 3 && words[at] & 1; charge++) {
        const cell = words[words[rows + kind - (kind % 3) + charge] + (words[at] >> CELL.product)];
        const productClass = cell === 0 ? CELL_CLASS.inert : cell & 1 ? CELL_CLASS.plain : CELL_CLASS.group;
        words[at] |= productClass << (CELL.productClass + 2 * charge);
      }
    }
  }
}

export function ruleTableOf(
  { rules, labelCount, objectCount, isRandom }: ActiveSetup,
  book: RuleBook,
): RuleTable {
  const rows = rules.length * RULE.words;
  const emptyRow = rows + 3 * labelCount;
  const head = new Uint32Array(emptyRow + cellsOf(rules, objectCount)).fill(emptyRow, rows, emptyRow);
  const tail: number[] = [];
  const next = (): number => head.length + tail.length;

  let [largest, anywhere, spare] = [2, 1, 0];
  rules.forEach(({ type, object, label, outcomes }, index) => {
    const at = index * RULE.words;
    head.set([RULE_TYPES.indexOf(type), object], at);
    head[at + RULE.products] = next();
    outcomes.forEach(({ charge, products }, rank) => {
      for (const [product, count] of products) {
        tail.push(product, count);
        if (type === 'evolution') largest = Math.max(largest, count);
        anywhere = Math.max(anywhere, count);
      }
      head[at + RULE.kind + rank] = kindOf({ label, charge });
      head[at + RULE.end + rank] = next();
    });
    if (type === 'sendIn') spare = Math.max(spare, outcomes[0].products.length);
  });

  let isDealt = false;
  function cellOf(all: readonly number[]): number {
    const rivals = all.filter((rule) => rules[rule].type === 'evolution');
    const evolutions = isRandom ? rivals : rivals.slice(0, 1);
    const first = all[0] === rivals[0] ? NONE : all[0];
    const others = isRandom ? all.filter((rule) => rules[rule].type !== 'evolution') : [];
    const [{ charge, outcomes }, start] = [rules[all[0]], next()];
    const { products } = outcomes[0];
    const isAlone = first === NONE && evolutions.length + others.length === 1;
    if (isAlone && outcomes[0].charge === charge && products.length === 1 && products[0][1] === 1)
      return (products[0][0] << CELL.product) | 1;
    const made = evolutions.reduce((sum, rule) => sum + rules[rule].outcomes[0].products.length, 0);
    tail.push(first, Math.max(0, made - 1), evolutions.length, others.length);
    for (const rule of evolutions.concat(others)) tail.push(rule);
    isDealt ||= evolutions.length > 1;
    return 2 * start;
  }
  [...book.own].forEach(([kind, byObject], rank) => {
    const row = (head[rows + kind] = emptyRow + (rank + 1) * objectCount);
    for (const [object, all] of byObject) head[row + object] = cellOf(all);
  });
  addProductClasses(head, rows, book);

  const words = new Uint32Array(new SharedArrayBuffer(4 * Math.max(1, next())));
  words.set(head);
  words.set(tail, head.length);
  // The top bit stays clear, so that an entry is a small integer to JavaScript.
  const countBits = Math.min(MOST_COUNT_BITS, Math.clz32(Math.max(1, objectCount - 1)) - 1);
  const most = 2 ** countBits - 1;
  const narrowCount = anywhere > most ? 0 : Math.floor(most / largest);
  return {
    words,
    rows,
    objectCount,
    ruleCount: rules.length,
    countBits,
    narrowCount,
    spare,
    isRandom,
    isDealt,
  };
}
