// Random flat files: a skin whose children are copies of a few designs, each with numbers of its own.
import fc from 'fast-check';
import { ci, cn, membrane, op, rule, system } from './xml.js';

const OWN = ['a', 'b', 'e'];

/** Each 'number' is drawn anew for every copy. */
function productions(names) {
  const leaf = fc.constantFrom(...names, ...names, 'number');
  const above = (inner) =>
    fc.oneof(
      inner,
      fc.tuple(fc.constantFrom('add', 'minus', 'times', 'min'), inner, inner),
      fc.tuple(
        fc.constant('pow'),
        fc.tuple(fc.constant('abs'), inner),
        fc.constantFrom(2, 'fraction', 'whole'),
      ),
      fc.tuple(fc.constant('sin'), inner),
    );
  return above(above(leaf));
}

const programs = (names, enzymes, targets) =>
  fc.array(
    fc.record({
      production: productions(names),
      enzyme: fc.option(fc.constantFrom(...enzymes), { freq: 2, nil: undefined }),
      targets: fc.array(fc.constantFrom(...targets), { minLength: 1, maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 3 },
  );

export const flatModels = (feedsSkin) =>
  fc.record({
    seed: fc.integer({ min: 1, max: 2 ** 30 }),
    steps: fc.integer({ min: 1, max: 5 }),
    skin: programs(['s', 't'], ['s', 't'], ['s', 't', 'every a', 'every b', 'first a']),
    // The skin has a copy of these for each child.
    perChild: fc.oneof(fc.constant([]), programs(['s', 't'], ['s', 't'], ['a', 'b'])),
    designs: fc.array(
      fc.record({
        copies: fc.constantFrom(1, 2, 5, 70, 300),
        programs: programs(OWN, [...OWN, 't'], [...OWN, 'c', ...(feedsSkin ? ['s', 't'] : [])]),
        inner: programs(['c'], ['c'], ['c', 'a']),
      }),
      { minLength: 1, maxLength: 3 },
    ),
  });

export function flatXml({ seed, skin, perChild, designs }) {
  let state = seed;
  const draw = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const number = () => Math.round(draw() * 3000 - 1000) / 1000;
  const leaves = { number, fraction: () => 0.1 + 0.8 * draw(), whole: () => Math.floor(draw() * 2.1) };
  // The designs' copies are shuffled together.
  const copies = designs.flatMap((design) =>
    Array.from({ length: design.copies }, () => ({ design, at: draw() })),
  );
  copies.sort((a, b) => a.at - b.at);

  const rulesOf = (list, copy) => {
    const named = (name) => (name.length > 1 || 'st'.includes(name) ? name : `${name}${copy}`);
    const math = (tree) =>
      Array.isArray(tree)
        ? op(tree[0], ...tree.slice(1).map(math))
        : typeof tree === 'number' || tree in leaves
          ? cn(leaves[tree]?.() ?? tree)
          : ci(named(tree));
    const targetsOf = (target) => {
      const [which, name] = target.split(' ');
      return name
        ? copies.slice(0, which === 'first' ? 1 : Infinity).map((_, rank) => name + rank)
        : [named(target)];
    };
    return list.map(({ production, enzyme, targets }) =>
      rule(
        math(production),
        targets.flatMap(targetsOf).map((name) => [1 + Math.floor(draw() * 4), name]),
        enzyme && named(enzyme),
      ),
    );
  };
  const children = copies.map(({ design }, copy) => {
    const inner = membrane(`inner${copy}`, { [`c${copy}`]: number() }, rulesOf(design.inner, copy));
    const variables = Object.fromEntries(OWN.map((name) => [name + copy, number()]));
    return membrane(`cell${copy}`, variables, rulesOf(design.programs, copy), [inner]);
  });
  const rules = [...rulesOf(skin), ...copies.flatMap((_, copy) => rulesOf(perChild, copy))];
  return system(membrane('skin', { s: number(), t: number() }, rules, children));
}
